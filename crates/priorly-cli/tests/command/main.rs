//! The command, run as a user runs it.

#[cfg(unix)]
mod browser;
mod calibrate;
mod compare;
mod derive;
mod files;
mod github_counts;
mod grid;
mod groups;
mod log_prob;
mod manual;
mod optimize;
mod pictures;
mod predict;
mod rate;
mod resume;
mod sample;
mod stan_users;
mod tables;
mod tail;

use std::path::PathBuf;

use assert_cmd::cargo::cargo_bin;
use serde_json::Value;
use tempfile::TempDir;

/// A folder to run in, which starts with the bundled examples.
struct Folder(TempDir);

struct Run {
    code: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for example in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples"))
            .unwrap()
            .map(Result::unwrap)
        {
            std::fs::copy(example.path(), folder.0.path().join(example.file_name())).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(cargo_bin!("priorly"));
        command.current_dir(self.0.path()).args(line.split(' ').map(|word| word.trim_matches('\'')));
        command
    }

    fn run(&self, line: &str) -> Run {
        let done = self.command(line).output().unwrap();
        let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: done.status.code().unwrap(), output, errors }
    }
}

impl Run {
    #[track_caller]
    fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{}", self.errors);
        serde_json::from_str(&self.output).unwrap()
    }

    #[track_caller]
    fn fails(&self, code: i32, message: &str) {
        assert!(self.code == code && self.errors.contains(message), "exit {}: {}", self.code, self.errors);
    }
}

const WORLD_CUP: &str = "sample world_cup.stan --data world_cup.json --seed 1";

/// Each JSON pointer must lead to a number within a relative `tolerance` of its value.
#[track_caller]
fn assert_figures(result: &Value, tolerance: f64, expected: &[(&str, f64)]) {
    for &(pointer, exact) in expected {
        let value = result.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN);
        assert!((value - exact).abs() <= tolerance * exact.abs(), "{pointer} is {value}, not {exact}");
    }
}
