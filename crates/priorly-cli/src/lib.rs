//! The `priorly` command, as a library, so that other programs can carry it.

mod arguments;
mod commands;
mod inputs;
mod pictures;
mod progress;

use std::ffi::OsString;
use std::io::Write;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
pub use commands::results;
use priorly::Error;

/// A small fit spends a fifth of its time on the system allocator's page faults. The Python package shares this.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command ended. The numbers are its exit codes.
#[derive(Clone, Copy)]
enum Outcome {
    Success = 0,
    Failed = 1,
    BadInput = 2,
    Untrusted = 3,
    Interrupted = 130,
}

/// Runs the command whose name and arguments are `args`, and returns its exit code.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let words: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let mut arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => {
            let printed = error.print();
            return if error.use_stderr() {
                Outcome::BadInput
            } else {
                printed.map_or(Outcome::Failed, |()| Outcome::Success)
            } as u8;
        }
    };
    arguments.shared.words = words.into_iter().skip(1).collect();
    let outcome = match &arguments.command {
        Command::Sample(sample) => commands::sample(sample, &arguments.shared),
        Command::Predict(predict) => commands::predict(predict, &arguments.shared),
        Command::Compare(compare) => commands::compare(compare, &arguments.shared),
        Command::Completions { shell } => complete(*shell),
        Command::Check(check) => commands::check(check, &arguments.shared),
        Command::Grid(grid) => commands::grid(grid, &arguments.shared),
        Command::Optimize(optimize) => commands::optimize(optimize, &arguments.shared),
        Command::Rate(rate) => commands::rate(rate, &arguments.shared),
        Command::Tail(tail) => commands::tail(tail, &arguments.shared),
        Command::GithubCounts(counts) => commands::github_counts(counts, &arguments.shared),
        Command::LogProb(log_prob) => commands::log_prob(log_prob, &arguments.shared),
        Command::Summary(summary) => commands::summary(summary, &arguments.shared),
    };
    outcome.unwrap_or_else(|error| {
        tell("error", &error.to_string());
        match error {
            Error::Input(_) => Outcome::BadInput,
            Error::Interrupted => Outcome::Interrupted,
            Error::Failed(_) => Outcome::Failed,
        }
    }) as u8
}

fn complete(shell: clap_complete::Shell) -> Result<Outcome, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "priorly", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
}

/// Writes to standard error. If that is closed, there is nobody left to tell.
fn tell(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {message}");
}

/// Writes a result to standard output.
fn print(result: &str) -> Result<(), Error> {
    let mut output = std::io::stdout().lock();
    writeln!(output, "{result}")
        .and_then(|()| output.flush())
        .map_err(|error| Error::Failed(format!("can't write the result: {error}").into()))
}
