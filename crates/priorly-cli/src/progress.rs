//! Shows a run's progress on a terminal, and lets Ctrl-C stop it.

use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use priorly::{Failure, Monitor, Phase};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::Outcome;

/// A run that ends sooner than this never shows a bar.
const TICK: Duration = Duration::from_millis(100);

/// Runs `work`, which reports to `monitor`. The first Ctrl-C asks it to stop, and a second ends the process.
pub(crate) fn watch<T>(monitor: &Monitor, work: impl FnOnce() -> T) -> Result<T, Failure> {
    let handlers = [
        flag::register_conditional_shutdown(SIGINT, Outcome::Interrupted as i32, monitor.stop.clone())?,
        flag::register(SIGINT, monitor.stop.clone())?,
    ];
    let result = std::thread::scope(|scope| {
        let (_running, ended) = channel();
        if std::io::stderr().is_terminal() {
            scope.spawn(move || show(monitor, &ended));
        }
        work()
    });
    for handler in handlers {
        signal_hook::low_level::unregister(handler);
    }
    Ok(result)
}

fn show(monitor: &Monitor, ended: &Receiver<()>) {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {percent:>3}% {elapsed}")
        .expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let (phase, done, planned) = monitor.progress();
        bar.set_length(planned.max(1) as u64);
        bar.set_position(done as u64);
        bar.set_message(if phase == Phase::WarmingUp { "warming up" } else { "sampling" });
    }
    bar.finish_and_clear();
}
