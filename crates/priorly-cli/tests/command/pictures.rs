//! `--plot`, `--report`, and the pictures in the terminal.

use crate::{Folder, WORLD_CUP};

/// Each command, the number of figures in its report, and a label in its main figure.
pub(crate) const COMMANDS: [(&str, usize, &str); 7] = [
    ("sample change_point.stan --data change_point.json --seed 1 --output draws.csv", 5, "autocorrelation"),
    ("summary draws.csv", 4, "last_early_day"),
    ("predict change_point.stan --data change_point.json --from draws.csv --seed 1", 2, "90% of predictions"),
    ("grid change_point.stan --data change_point.json --seed 1", 2, "95% of the mass"),
    (WORLD_CUP, 5, "five_or_more"),
    ("rate --events 11,23 --now 23 --period 90 --prior 1.3,1", 2, "plug-in forecast"),
    ("tail github_stars.csv --at-least --bootstrap 0 --family power_law,lognormal --seed 1", 2, "90% band"),
];

#[test]
fn every_command_draws_without_changing_its_result() {
    let folder = Folder::new();
    for (command, figures, label) in COMMANDS {
        let (plain, drawn) =
            (folder.run(command), folder.run(&format!("{command} --plot a.svg --report a.html")));
        assert_eq!((drawn.code, drawn.output, drawn.errors), (0, plain.output, plain.errors));
        let (svg, html) = (folder.read("a.svg"), folder.read("a.html"));
        assert!(svg.contains(&format!(">{label}</text>")) && !svg.contains("NaN"), "{command}");
        assert_eq!(html.matches("<figure>").count(), figures, "{command}");
        let order = ["class=\"verdict trusted", "<table>", "<figure>", "To repeat the run"]
            .map(|part| html.rfind(part).unwrap());
        assert!(order[0] < order[1].min(order[2]) && order[2] < order[3], "{command}");
    }
    assert_eq!(folder.run(&format!("{WORLD_CUP} --json --plot a.PNG")).json(0)["trusted"], true);
    assert!(std::fs::read(folder.path("a.PNG")).unwrap().starts_with(b"\x89PNG\r\n"));
}

#[test]
fn a_report_s_own_command_repeats_it() {
    let folder = Folder::new();
    folder.run("sample world_cup.stan --data world_cup.json --report a.html");
    let report = folder.read("a.html");
    assert!(report.contains("rate ~ gamma(1.3, 1);") && report.contains("<td>11 to 12</td>"));
    let command = report.split("<pre>priorly ").nth(1).unwrap().split("</pre>").next().unwrap();
    folder.write("a.html", "").run(&format!("{command} --threads 1"));
    assert!(folder.read("a.html").replace(" --threads 1", "") == report, "{command}");
}

#[test]
fn a_fit_that_fails_is_still_drawn_and_says_so() {
    let folder = Folder::new();
    folder.run(&format!("{WORLD_CUP} --draws 10 --report a.html")).fails(3, "effective draws");
    let report = folder.read("a.html");
    assert!(
        report.contains("verdict untrusted")
            && report.contains("<b>Not trusted:</b>")
            && report.contains("<figure>")
    );

    folder
        .write("flat.stan", "parameters { real x; }")
        .run("grid flat.stan --plot a.svg --report a.html")
        .fails(3, "improper");
    assert!(
        folder.read("a.html").contains("improper")
            && folder.read("a.svg").contains("No posterior was found.")
    );
}

#[test]
fn a_bad_name_is_refused_before_the_run() {
    let folder = Folder::new();
    folder.write("data.html", folder.read("world_cup.json")).write("old.svg", "old");
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    for (options, message) in [
        ("--plot a.pdf", "can't write a.pdf: the name must end in .svg or .png"),
        ("--plot old.svg --report a", "can't write a: the name must end in .html"),
        ("--plot absent/a.svg", "can't write absent/a.svg"),
        ("--plot folder.png", "can't write folder.png"),
        ("--report ./data.html", "would replace data.html"),
        ("--plot a.svg --output a.svg", "would replace a.svg"),
        ("--plot old.svg --set N=-1", "N"),
    ] {
        let run = folder.run(&format!("sample world_cup.stan --data data.html {options}"));
        run.fails(2, message);
        assert_eq!(run.output, "");
    }
    assert_eq!(
        [folder.read("old.svg"), folder.read("data.html")],
        ["old".to_owned(), folder.read("world_cup.json")]
    );
    assert!(!folder.path("a.svg").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_loses_nothing() {
    let folder = Folder::new();
    // No file may pass 16 blocks, as if the disk were full.
    let rate = folder
        .write("a.html", "old")
        .command("rate --now 23 --period 90 --prior 1.3,1 --plot a.png --report a.html");
    let limited = std::process::Command::new("sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f 16; exec "$@""#, "sh"])
        .arg(rate.get_program())
        .args(rate.get_args())
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let [output, errors] = [limited.stdout, limited.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(errors.contains("can't write a.png") && errors.contains("can't write a.html"), "{errors}");
    assert!(limited.status.code() == Some(1) && output.contains("posterior"));
    assert!(folder.read("a.html") == "old" && !folder.path("a.png").exists());
}

#[test]
fn the_terminal_has_histograms_and_bars() {
    let folder = Folder::new();
    // Of 36 draws, 1 is 1, 2 are 2, and so on up to 8.
    let rows: String = (1..=8).flat_map(|value| vec![format!("1,{value}\n"); value]).collect();
    let table = folder.write("steps.csv", format!(".chain,k\n{rows}")).run("summary steps.csv").output;
    assert!(table.lines().nth(1).unwrap().ends_with("  ▁▂▃▄▅▆▇█"), "{table}");

    // With a shape of 1 and even odds, each count is half as likely as the last.
    let table = folder.run("rate --now 0 --period 1 --prior 1,1").output;
    let bars: Vec<&str> = table
        .lines()
        .filter_map(|line| line.split(' ').next_back().filter(|own| own.contains('█')))
        .collect();
    assert_eq!(bars, ["█".repeat(20), "█".repeat(10), "█".repeat(5), "██▌".to_owned(), "█▎".to_owned()]);

    // This density rises in a straight line.
    folder.write("ramp.stan", "parameters { real<lower=0, upper=1> p; } model { p ~ beta(2, 1); }");
    let table = folder.run("grid ramp.stan").output;
    let heights: Vec<char> = table.lines().nth(1).unwrap().split(' ').next_back().unwrap().chars().collect();
    assert!(heights.len() == 12 && heights.is_sorted() && heights[0] == '▁' && heights[11] == '█', "{table}");
}
