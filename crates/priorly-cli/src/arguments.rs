//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

#[derive(Parser)]
#[command(name = "priorly", version, about = "Bayesian inference for models in the Stan language")]
#[command(
    after_help = "Exit codes: 0 success, 2 bad input, 3 results that can't be trusted, 130 interrupted, 1 anything else."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Shared {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Fix the result on this machine [default: chosen at random, and reported]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Use this many threads, which doesn't change the result [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Draw from a model's posterior, and say whether the draws can be trusted
    Sample(Sample),
    /// Give a model's log density and its gradient at one unconstrained point
    LogProb(LogProb),
    /// Summarise and judge saved draws
    Summary(Summary),
}

#[derive(Args)]
pub(crate) struct ModelInput {
    /// A file in the Stan language
    pub model: PathBuf,
    /// A file of data in Stan's JSON; can be repeated
    #[arg(long, value_name = "FILE")]
    pub data: Vec<PathBuf>,
    /// One value in JSON, such as N=3 or y=[1,0,1], which replaces any in the files; can be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    pub input: ModelInput,
    /// The number of chains
    #[arg(long, value_name = "N", default_value_t = priorly::Settings::default().chains)]
    pub chains: usize,
    /// The draws of each chain [default: 500, doubled up to four times until they can be trusted]
    #[arg(long, value_name = "N")]
    pub draws: Option<usize>,
    /// The warm-up iterations of each chain [default: until the chains have settled]
    #[arg(long, value_name = "N")]
    pub warmup: Option<usize>,
    /// Save the draws as CSV
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Leave out the table of variables; the draws are still judged
    #[arg(long)]
    pub no_summary: bool,
}

#[derive(Args)]
pub(crate) struct LogProb {
    #[command(flatten)]
    pub input: ModelInput,
    /// A JSON array: one unconstrained point, in Stan's order and transforms
    #[arg(long, value_name = "FILE")]
    pub at: PathBuf,
}

#[derive(Args)]
pub(crate) struct Summary {
    /// CSV files from `sample --output`, with the same columns
    #[arg(required = true)]
    pub draws: Vec<PathBuf>,
}
