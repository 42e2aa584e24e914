//! Reports, as Chromium shows them.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Folder;
use crate::pictures::COMMANDS;

/// What a reader would see of a page.
const SURVEY: &str = "({
    title: document.title,
    text: document.body.innerText,
    scripts: document.querySelectorAll('script, img').length,
    figures: [...document.querySelectorAll('figure > svg')].map(svg => {
        const [labels, marks] = ['text', 'path, circle'].map(kind => [...svg.querySelectorAll(kind)]);
        const boxes = labels.map(label => label.getBoundingClientRect());
        const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
        return {
            width: svg.getBoundingClientRect().width,
            height: svg.getBoundingClientRect().height,
            marks: marks.filter(mark => mark.getBoundingClientRect().width > 0).length,
            labels: labels.filter((_, place) => boxes[place].width > 0).map(label => label.textContent),
            overlaps: labels.filter((_, i) => boxes.some((box, j) => i != j && overlap(box, boxes[i]))).map(label => label.textContent),
        };
    }),
})";

/// Headless Chromium, spoken to in its DevTools protocol over a pipe.
struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    events: Vec<Value>,
}

struct Page {
    seen: Value,
    requests: Vec<String>,
    complaints: Vec<Value>,
}

impl Browser {
    fn start(folder: &Folder) -> Browser {
        let runs = |name: &String| Command::new(name).arg("--version").output().is_ok();
        let usual = ["chromium", "chromium-browser", "google-chrome"].map(str::to_owned);
        let program = std::env::var("CHROMIUM").into_iter().chain(usual).find(runs);
        let is_root = folder.0.path().metadata().unwrap().uid() == 0;
        // It reads from descriptor 3, and writes to 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .arg(program.expect("install Chromium, or set CHROMIUM to its path"))
            .args([
                "--headless",
                "--remote-debugging-pipe",
                "--disable-gpu",
                "--no-first-run",
                "--disable-sync",
                "--disable-quic",
            ])
            .args(["--disable-background-networking", "--disable-component-update", "--window-size=1100,900"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", folder.path("profile").display()))
            .args(is_root.then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, replies, session: "".into(), events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        browser.session = browser
            .call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"]
            .take();
        for domain in ["Page", "Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn until(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let message: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has stopped")).unwrap();
            assert_ne!(message["method"], "Page.javascriptDialogOpening", "a script ran");
            self.events.push(message.clone());
            if is_awaited(&message) {
                return message;
            }
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "id": 1, "method": method, "params": params, "sessionId": self.session });
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        let mut reply = self.until(|message| message["id"] == 1);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn open(&mut self, folder: &Folder, name: &str) -> Page {
        let url = format!("file://{}", folder.path(name).display());
        self.events.clear();
        self.call("Page.navigate", json!({ "url": url }));
        let is_loaded = |message: &Value| message["method"] == "Page.loadEventFired";
        if !self.events.iter().any(is_loaded) {
            self.until(is_loaded);
        }
        let seen = self.call("Runtime.evaluate", json!({ "expression": SURVEY, "returnByValue": true }))["result"]["value"].take();
        let of = |methods: &'static [&str]| {
            self.events.iter().filter(|own| methods.iter().any(|method| own["method"] == *method))
        };
        let requests = of(&["Network.requestWillBeSent"])
            .map(|own| own["params"]["request"]["url"].as_str().unwrap().to_owned());
        Page {
            seen,
            requests: requests.filter(|own| *own != url).collect(),
            complaints: of(&["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"])
                .cloned()
                .collect(),
        }
    }

    /// Opens a report, which must have `figures` that are drawn, and must ask for nothing and do nothing.
    fn open_report(&mut self, folder: &Folder, name: &str, figures: usize) -> Value {
        let Page { seen, requests, complaints } = self.open(folder, name);
        assert!(requests.is_empty() && complaints.is_empty(), "{name}: {requests:?} {complaints:?}");
        assert_eq!(
            (seen["figures"].as_array().unwrap().len(), &seen["scripts"]),
            (figures, &json!(0)),
            "{name}"
        );
        for figure in seen["figures"].as_array().unwrap() {
            let is_drawn = [("width", 400.0), ("height", 100.0), ("marks", 3.0)]
                .map(|(own, least)| figure[own].as_f64() >= Some(least));
            assert!(
                is_drawn == [true; 3] && figure["labels"].as_array().unwrap().len() > 4,
                "{name}: {figure}"
            );
            assert_eq!(figure["overlaps"], json!([]), "{name}");
        }
        seen
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, upon which it ends.
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn reports_are_drawn_offline_and_their_text_stays_text() {
    let folder = Folder::new();
    let mut browser = Browser::start(&folder);

    // A page that is at fault is seen to be.
    folder.write("control.html", r#"<img src="absent.png"><svg><path d="M NaN"/></svg>"#);
    let Page { requests, complaints, .. } = browser.open(&folder, "control.html");
    assert!(requests.len() == 1 && complaints.len() == 2, "{requests:?} {complaints:?}");

    for (place, (command, figures, _)) in COMMANDS.iter().enumerate() {
        assert_eq!(folder.run(&format!("{command} --report {place}.html")).code, 0, "{command}");
        browser.open_report(&folder, &format!("{place}.html"), *figures);
    }

    let (label, file) = ("<script>alert(1)</script>", "<script>alert(2);<img>.csv");
    let rows: String =
        (0..200).map(|draw| format!("{},{},{}\n", 1 + draw / 100, f64::from(draw).sin(), draw % 7)).collect();
    folder.write(file, format!(".chain,{label},</text></svg><img>\n{rows}"));
    assert_eq!(folder.run(&format!("summary {file} --report labels.html")).code, 3);
    let seen = browser.open_report(&folder, "labels.html", 3);
    let (title, text) = (seen["title"].as_str().unwrap(), seen["text"].as_str().unwrap());
    assert!(
        title.starts_with(file) && text.starts_with(file) && text.contains(&format!("\n{label}\t")),
        "{seen}"
    );
    assert!(seen["figures"][0]["labels"].as_array().unwrap().contains(&json!(label)), "{seen}");

    let model = format!("// </pre>{label}\nparameters {{ real x; }} model {{ x ~ normal(0, 1); }}");
    assert_eq!(folder.write("<script>.stan", &model).run("grid <script>.stan --report model.html").code, 0);
    let seen = browser.open_report(&folder, "model.html", 1);
    assert!(
        [&model, "priorly grid '<script>.stan'"]
            .iter()
            .all(|own| seen["text"].as_str().unwrap().contains(own)),
        "{seen}"
    );
}
