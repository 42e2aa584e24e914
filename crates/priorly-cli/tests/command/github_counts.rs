//! `github-counts`, against a server on the loopback address that answers as GitHub documents.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Folder, Run};

const TOKEN: &str = "ghp_notARealToken";
const TABLE: &str = "threshold,at_least\n0,90\n1,40\n2,15\n4,3\n8,0\n";

struct Request {
    threshold: u64,
    /// The request's line and its headers.
    head: String,
    time: SystemTime,
}

/// A status, any further headers, and a body.
type Reply = (u16, String, String);

fn counted(repositories: u64, is_incomplete: bool) -> Reply {
    (
        200,
        String::new(),
        format!(r#"{{"total_count": {repositories}, "incomplete_results": {is_incomplete}, "items": []}}"#),
    )
}

fn refused(status: u16, headers: &str, message: &str) -> Reply {
    (status, headers.to_owned(), format!(r#"{{"message": "{message}"}}"#))
}

fn usual(threshold: u64) -> Reply {
    counted([90, 40, 15, 0, 3].get(threshold as usize).copied().unwrap_or(0), false)
}

struct Server {
    url: String,
    requests: Receiver<Request>,
}

impl Server {
    /// `reply` is given each threshold, and how often it was asked for before.
    fn new(reply: impl Fn(u64, usize) -> Reply + Send + 'static) -> Server {
        let (listener, (log, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let mut asked = Vec::new();
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                let threshold = head.split_once("%3D").unwrap().1.split('&').next().unwrap().parse().unwrap();
                let (status, headers, body) =
                    reply(threshold, asked.iter().filter(|&&own| own == threshold).count());
                asked.push(threshold);
                let _ = log.send(Request { threshold, head, time: SystemTime::now() });
                let length = body.len();
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
                );
            }
        });
        Server { url, requests }
    }

    fn command(&self, folder: &Folder, measure: &str) -> Command {
        let mut command =
            folder.command(&format!("github-counts {measure} --output counts.csv --api-url {}", self.url));
        command.env("GITHUB_TOKEN", TOKEN).env_remove("GH_TOKEN");
        command
    }

    fn pull(&self, folder: &Folder) -> Run {
        finish(&mut self.command(folder, "stars"))
    }

    fn thresholds(&self) -> Vec<u64> {
        self.requests.try_iter().map(|request| request.threshold).collect()
    }
}

/// Runs a command, which must not show the token.
fn finish(command: &mut Command) -> Run {
    let done = command.output().unwrap();
    let [output, errors] =
        [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!output.contains(TOKEN) && !errors.contains(TOKEN), "{errors}");
    Run { code: done.status.code().unwrap(), output, errors }
}

#[test]
fn it_writes_the_table_that_tail_reads() {
    let (folder, server) = (Folder::new(), Server::new(|threshold, _| usual(threshold)));
    assert_eq!(finish(server.command(&folder, "forks").arg("--json")).json(0)["counts"][2]["at_least"], 15);
    assert_eq!(folder.read("counts.csv"), TABLE);
    assert!(!folder.path("counts.csv.partial").exists());
    let head = server.requests.recv().unwrap().head;
    assert!(head.starts_with("GET /search/repositories?q=forks%3A%3E%3D0&per_page=1 "), "{head}");
    assert!(head.contains(&format!("Bearer {TOKEN}")) && head.contains("priorly/"), "{head}");
    assert_eq!(folder.run("tail counts.csv --at-least --family power_law --json").json(0)["n"], 90);

    server.thresholds();
    finish(server.command(&folder, "forks").env_remove("GITHUB_TOKEN")).fails(0, "");
    assert!(!server.requests.recv().unwrap().head.to_lowercase().contains("authorization"));
}

#[test]
fn it_waits_out_rate_limits() {
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 3;
    let server = Server::new(move |threshold, before| match (threshold, before) {
        (0, 0) => refused(403, "Retry-After: 1\r\n", "You have exceeded a secondary rate limit."),
        (1, 0) => (200, format!("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: {reset}\r\n"), usual(1).2),
        (4, 0) => refused(429, "Retry-After: 0\r\n", "Too many requests"),
        _ => usual(threshold),
    });
    let folder = Folder::new();
    server.pull(&folder).fails(0, "waiting 1 s, because of the rate limit");
    let times: Vec<SystemTime> = server.requests.try_iter().map(|request| request.time).collect();
    assert!(times[1].duration_since(times[0]).unwrap().as_secs() >= 1);
    assert!(times[3].duration_since(UNIX_EPOCH).unwrap().as_secs() >= reset);
    assert_eq!(folder.read("counts.csv"), TABLE);

    Server::new(|_, _| refused(429, "Retry-After: 0\r\n", "No")).pull(&folder).fails(1, "keeps refusing");
    Server::new(|_, _| refused(403, "Retry-After: 90000\r\n", "No")).pull(&folder).fails(1, "too long");
}

#[test]
fn incomplete_results_are_asked_for_again_and_never_trusted() {
    let server = Server::new(|threshold, before| match (threshold, before) {
        (0, 0) => refused(502, "", "Bad gateway"),
        (1, 0) => counted(7, true),
        (2, 0..4) => counted([9, 12, 0, 11][before], true),
        _ => usual(threshold),
    });
    let folder = Folder::new();
    server.pull(&folder).fails(3, "incomplete results at 2,");
    assert_eq!(folder.read("counts.csv"), TABLE.replace("2,15", "2,12"));
    server.thresholds();
    server.pull(&folder).fails(0, "resuming");
    assert_eq!((folder.read("counts.csv").as_str(), server.thresholds()), (TABLE, vec![2]));
}

#[test]
fn counts_that_move_still_never_rise_with_the_threshold() {
    let folder = Folder::new();
    let grown = Server::new(
        |threshold, before| if (threshold, before) == (2, 0) { counted(2, false) } else { usual(threshold) },
    );
    assert_eq!((grown.pull(&folder).errors.as_str(), folder.read("counts.csv").as_str()), ("", TABLE));

    let stuck = Server::new(|threshold, _| if threshold == 2 { counted(2, false) } else { usual(threshold) });
    stuck.pull(&folder).fails(0, "that at 2 was raised from 2 to the 3");
    assert_eq!(folder.read("counts.csv"), TABLE.replace("2,15", "2,3"));
}

#[test]
#[cfg(unix)]
fn an_interrupted_pull_keeps_the_old_file_and_resumes() {
    let server = Server::new(|threshold, before| match (threshold, before) {
        (2, 0) => refused(403, "Retry-After: 600\r\n", "Slow down"),
        _ => usual(threshold),
    });
    let folder = Folder::new();
    let mut pull =
        server.command(folder.write("counts.csv", "older"), "stars").stderr(Stdio::null()).spawn().unwrap();
    server.requests.iter().find(|request| request.threshold == 2).unwrap();
    Command::new("kill").args(["-INT", &pull.id().to_string()]).status().unwrap();
    assert_eq!((pull.wait().unwrap().code(), folder.read("counts.csv").as_str()), (Some(130), "older"));

    finish(&mut server.command(&folder, "forks")).fails(2, "is not a pull of forks");
    server.pull(&folder).fails(0, "resuming with the 2 counts");
    assert_eq!((folder.read("counts.csv").as_str(), server.thresholds()), (TABLE, vec![2, 4, 8]));
}

#[test]
fn the_token_is_never_shown_or_passed_on() {
    let folder = Folder::new();
    let echo = Server::new(|_, _| refused(401, "", &format!("Bad credentials: {TOKEN}")));
    echo.pull(&folder).fails(2, "Bad credentials: [token]");
    finish(echo.command(&folder, "stars").env("GITHUB_TOKEN", format!("{TOKEN}\nx")))
        .fails(2, "characters that no token has");

    let elsewhere = Server::new(|threshold, _| usual(threshold));
    let location =
        format!("Location: {}/search/repositories?q=stars%3A%3E%3D0&per_page=1\r\n", elsewhere.url);
    Server::new(move |_, _| refused(302, &location, "Moved"))
        .pull(&folder)
        .fails(2, "redirects are not followed");
    assert!(elsewhere.thresholds().is_empty() && !folder.path("counts.csv").exists());
}

#[test]
fn a_bad_output_costs_no_request() {
    let (folder, server) = (Folder::new(), Server::new(|threshold, _| usual(threshold)));
    std::fs::create_dir(folder.path("counts.csv")).unwrap();
    server.pull(&folder).fails(2, "can't write counts.csv");
    assert!(server.thresholds().is_empty());
}
