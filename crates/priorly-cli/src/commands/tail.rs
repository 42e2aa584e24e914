//! `tail`.

pub(super) mod json;

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use priorly::Error;
use priorly::files::{Layout, read_sizes};
use priorly::plot::{TailView, View};
use priorly::tail::{Family, Question};

use super::conclude;
use super::interrupt::exiting_on_interrupt;
use crate::Outcome;
use crate::arguments::Shared;
use crate::pictures::{Pictures, Story};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct TailArguments {
    /// A table with one item's size in each row, unless an option says otherwise
    file: PathBuf,
    /// The column that holds the sizes; for a table of counts, give it again for theirs
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    /// Each row is a size, and how many items have it
    #[arg(long, group = "layout")]
    frequencies: bool,
    /// Each row is the lower edge of a bin, and how many items are in it
    #[arg(long, group = "layout")]
    bins: bool,
    /// Each row is a threshold, and how many items reach it
    #[arg(long, group = "layout")]
    at_least: bool,
    /// Take the sizes as continuous, even if all are whole numbers
    #[arg(long)]
    continuous: bool,
    /// Where the tail starts [default: chosen from the data]
    #[arg(long, value_name = "X")]
    xmin: Option<f64>,
    /// The largest size that could have been recorded; larger ones are left out
    #[arg(long, value_name = "X")]
    xmax: Option<f64>,
    /// power_law, yule_simon, cutoff_power_law, lognormal, weibull or exponential; can be repeated [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<Family>,
    /// The replicates of each simulation, or 0 for none
    #[arg(long, value_name = "N", default_value_t = Question::default().bootstrap)]
    bootstrap: usize,
    /// Give the chances that a new item, and that any among as many again, reaches this size
    #[arg(long, value_name = "X")]
    exceed: Option<f64>,
    #[command(flatten)]
    pictures: Pictures,
}

pub(crate) fn tail(arguments: &TailArguments, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check([&arguments.file])?;
    let TailArguments { frequencies, bins, at_least, xmin, xmax, bootstrap, exceed, .. } = *arguments;
    let layouts = [(frequencies, Layout::Frequencies), (bins, Layout::Bins), (at_least, Layout::AtLeast)];
    let layout = layouts.into_iter().find(|own| own.0).map_or(Layout::Values, |own| own.1);
    let columns: Vec<&str> = arguments.column.iter().map(String::as_str).collect();
    let (families, threads) = (arguments.family.clone(), shared.threads.map(usize::from));
    let question = Question { xmin, xmax, families, bootstrap, exceed, seed: shared.seed, threads };

    let (sizes, answer) = exiting_on_interrupt(|| {
        let sizes = read_sizes(&arguments.file, layout, &columns)?;
        let sizes = if arguments.continuous { sizes.continuous() } else { sizes };
        let style = ProgressStyle::with_template("{prefix:10} {wide_bar} {percent:>3}% {elapsed}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        let answer = question.answer_watched(&sizes, &|task, done, planned| {
            if done == 0 {
                bar.set_prefix(task.to_owned());
                bar.set_length(planned as u64);
            }
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        Ok((sizes, answer?))
    })?;
    let view = TailView::new(&question, &sizes, &answer);
    let result = match shared.json {
        true => json::as_json(&question, &sizes, &answer).to_string(),
        false => view.text().to_string(),
    };
    let story =
        Story { files: std::slice::from_ref(&arguments.file), seed: Some(answer.seed), ..Story::default() };
    arguments.pictures.write(conclude(&result, &answer.warnings, &answer.failures), &view, &story, shared)
}
