//! The `priorly` command.

fn main() -> std::process::ExitCode {
    priorly_cli::run(std::env::args_os()).into()
}
