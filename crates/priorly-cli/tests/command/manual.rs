//! The commands that the manual and `--help` show.

use std::path::Path;

use crate::Folder;

/// Runs the lines that start with `priorly`, but for patterns with a placeholder, and returns how many there were.
fn run_lines(text: &str) -> usize {
    let folder = Folder::new();
    let lines = text
        .lines()
        .map(str::trim)
        .filter_map(|line| line.strip_prefix("priorly ").or(line.strip_prefix("cargo run --release -- ")));
    let lines = lines.filter_map(shlex::split).filter(|words| {
        !words
            .iter()
            .any(|own| ["MODEL", "FILE", "github-counts", ">"].iter().any(|sign| own.starts_with(sign)))
    });
    let run = |words: Vec<String>| {
        let done = folder
            .command("--threads 2")
            .args(words.iter().map(|own| own.replace("examples/", "")))
            .output()
            .unwrap();
        assert!(done.status.success(), "{words:?}: {}", String::from_utf8_lossy(&done.stderr));
    };
    let is_seeded = |words: &[String]| words.iter().any(|own| own == "--seed");
    lines
        .map(|words| if is_seeded(&words) { words } else { [words, vec!["--seed=1".to_owned()]].concat() })
        .map(run)
        .count()
}

#[test]
fn the_manual_s_commands_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages =
        root.join("docs").read_dir().unwrap().map(|own| own.unwrap().path()).chain([root.join("README.md")]);
    let texts = pages.filter(|own| own.is_file()).map(|own| std::fs::read_to_string(own).unwrap());
    let blocks = |text: &str| {
        text.split("```sh\n").skip(1).filter_map(|own| own.split("```").next()).collect::<String>()
    };
    assert!(texts.map(|text| run_lines(&blocks(&text))).sum::<usize>() >= 20);
}

#[test]
fn the_examples_in_the_help_run() {
    let folder = Folder::new();
    let commands = [
        "sample",
        "grid",
        "optimize",
        "predict",
        "check",
        "rate",
        "tail",
        "summary",
        "compare",
        "completions",
    ];
    let examples = commands
        .map(|own| folder.run(&format!("{own} --help")).output.split_once("Examples:").unwrap().1.to_owned());
    assert!(run_lines(&examples.concat()) >= 15);
    assert!(folder.run("completions zsh").output.contains("--calibrate"));
}
