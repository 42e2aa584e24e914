//! The command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand};
use priorly::{GridRange, StepKind};

use crate::pictures::Pictures;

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
    /// The arguments as they were given, without the program's name
    #[arg(skip)]
    pub words: Vec<OsString>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Draw from a model's posterior, and say whether the draws can be trusted
    #[command(after_help = examples(&["sample world_cup.stan --data world_cup.json --output draws.csv", "sample teams.stan --data teams.csv --report teams.html", "sample ab_test.stan --data ab_test.json --derive 'better=b>a' --interval 0.95", "sample sales.stan --data sales.csv --by shop --output shops.csv"]))]
    Sample(Sample),
    /// Work out the posterior of a model with up to four unknowns exactly, on a grid
    #[command(after_help = examples(&["grid world_cup.stan --data world_cup.json", "grid ab_test.stan --data ab_test.json --derive 'loss=fmax(a-b,0)'"]))]
    Grid(Grid),
    /// Find a model's posterior mode
    #[command(after_help = examples(&["optimize world_cup.stan --data world_cup.json --laplace"]))]
    Optimize(Optimize),
    /// Give a model's generated quantities, or simulate its data, from saved draws or from the prior
    #[command(after_help = examples(&["predict world_cup.stan --data world_cup.json --from draws.csv --set minutes_left=90", "predict world_cup.stan --data world_cup.json --prior"]))]
    Predict(Predict),
    /// Look for mistakes in a model's densities, and test that its fits recover simulated truths
    #[command(after_help = examples(&["check yule_simon.stan --data yule_simon.json", "check world_cup.stan --data world_cup.json --calibrate 200 --plot ranks.png"]))]
    Check(Check),
    /// Estimate the rate of a stream of events, and forecast those to come
    #[command(after_help = examples(&["rate --events 11,23 --now 23 --period 90 --prior 1.3,1 --versus 5"]))]
    Rate(Rate),
    /// Fit a power law and its rivals to the tail of some data, and say which fit
    #[command(after_help = examples(&["tail github_stars.csv --at-least --exceed 72000"]))]
    Tail(crate::commands::TailArguments),
    /// Count GitHub's repositories by their stars or forks, for `tail --at-least`
    GithubCounts(crate::commands::GithubCountsArguments),
    /// Give a model's log density and its gradient at one unconstrained point
    LogProb(LogProb),
    /// Summarise and judge saved draws
    #[command(after_help = examples(&["summary draws.csv --derive 'fast=rate>3'"]))]
    Summary(Summary),
    /// Rank fits to the same data by how well they predict, from the draws of `sample --log-lik`
    #[command(after_help = examples(&["sample sales.stan --data sales.csv --log-lik --no-summary --output by_discount.csv", "sample sales.stan --data sales.csv --log-lik --no-summary --output by_rain.csv --column discount=rainfall", "compare by_discount.csv by_rain.csv"]))]
    Compare(Compare),
    /// Print the script that completes these commands in a shell
    #[command(after_help = examples(&["completions bash"]))]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".to_owned(), |text, line| format!("{text}\n  priorly {line}"))
}

#[derive(Args)]
pub(crate) struct Estimates {
    /// Report an expression of the variables too, such as 'better=b>a'; can be repeated
    #[arg(long, value_name = "NAME=EXPR", value_parser = parse_quantity)]
    pub derive: Vec<(String, String)>,
    /// The probability of each variable's central interval
    #[arg(long, value_name = "P", default_value_t = priorly::Settings::default().interval)]
    pub interval: f64,
}

#[derive(Args)]
pub(crate) struct Compare {
    /// A file or a folder of draws for each model, with the log likelihood of each observation
    #[arg(required = true)]
    pub draws: Vec<PathBuf>,
    #[command(flatten)]
    pub pictures: Pictures,
}

#[derive(Args)]
#[command(mut_arg("plot", |own| own.requires("calibrate")), mut_arg("report", |own| own.requires("calibrate")))]
pub(crate) struct Check {
    #[command(flatten)]
    pub input: ModelInput,
    /// Also fit so many data sets that are simulated from the prior, and test the ranks of the true values
    #[arg(long, value_name = "N")]
    pub calibrate: Option<usize>,
    #[command(flatten)]
    pub pictures: Pictures,
}

#[derive(Args)]
pub(crate) struct ModelInput {
    /// A file in the Stan language
    pub model: PathBuf,
    /// A table in CSV, TSV or Parquet, or a file in Stan's JSON; can be repeated
    #[arg(long, value_name = "FILE")]
    pub data: Vec<PathBuf>,
    /// One value in JSON, such as N=3 or y=[1,0,1], which replaces any in the files; can be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Take a variable from a column of another name, or a matrix from several; can be repeated
    #[arg(long, value_name = "NAME=COLUMN[,COLUMN]", value_parser = parse_list)]
    pub column: Vec<(String, Vec<String>)>,
    /// The labels that a bound counts, in order; can be repeated [default: alphabetical]
    #[arg(long, value_name = "BOUND=LABEL,LABEL", value_parser = parse_list)]
    pub labels: Vec<(String, Vec<String>)>,
    /// Folders in which to look for the files that the model includes
    #[arg(long, value_name = "FOLDERS", value_delimiter = ',')]
    pub include_paths: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    pub input: ModelInput,
    #[command(flatten)]
    pub estimates: Estimates,
    /// Fit each group of the table's rows by itself; --output then saves the table of results
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["resume", "stan_csv", "init", "log_lik"])]
    pub by: Option<String>,
    /// Report each observation's log likelihood too, for `compare`
    #[arg(long)]
    pub log_lik: bool,
    /// The number of chains
    #[arg(long, value_name = "N", default_value_t = priorly::Settings::default().chains)]
    pub chains: usize,
    /// The draws of each chain [default: 500, doubled up to four times until they can be trusted]
    #[arg(long, value_name = "N")]
    pub draws: Option<usize>,
    /// The warm-up iterations of each chain [default: until the chains have settled]
    #[arg(long, value_name = "N")]
    pub warmup: Option<usize>,
    /// Move these unknowns together by nuts, metropolis, slice or gibbs; can be repeated [default: Hamiltonian paths for reals, gibbs for integers]
    #[arg(long, value_name = "NAME[,NAME]=KIND", value_parser = parse_step)]
    pub step: Vec<(Vec<String>, StepKind)>,
    /// Start some or all of the unknowns at the values in a JSON file; give it once, or once for each chain
    #[arg(long, value_name = "FILE")]
    pub init: Vec<PathBuf>,
    /// The acceptance rate at which the step size aims
    #[arg(long, value_name = "RATE", visible_alias = "adapt-delta", default_value_t = priorly::Settings::default().target_acceptance)]
    pub target_accept: f64,
    /// The most times that a trajectory may double
    #[arg(long, value_name = "N", visible_alias = "max-treedepth", default_value_t = priorly::Settings::default().most_depth)]
    pub max_depth: u32,
    /// Make this many iterations for each draw that is kept
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub thin: usize,
    /// Save the draws as CSV, or as Parquet if FILE ends in .parquet, with a checkpoint beside them
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Carry on from the checkpoint of --output; with more --draws, add to a run that has ended
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// Save the draws in CmdStan's format, a file for each chain
    #[arg(long, value_name = "FOLDER")]
    pub stan_csv: Option<PathBuf>,
    /// Leave out the table of variables; the draws are still judged
    #[arg(long)]
    pub no_summary: bool,
    #[command(flatten)]
    pub pictures: Pictures,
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
    /// CSV files from `sample --output` or CmdStan, or folders of them, with the same columns
    #[arg(required = true)]
    pub draws: Vec<PathBuf>,
    #[command(flatten)]
    pub estimates: Estimates,
    #[command(flatten)]
    pub pictures: Pictures,
}

#[derive(Args)]
pub(crate) struct Grid {
    #[command(flatten)]
    pub input: ModelInput,
    /// Use exactly these evenly spaced values of an unknown; can be repeated [default: a grid chosen for the model]
    #[arg(long, value_name = "NAME=LOW:HIGH:POINTS", value_parser = parse_range)]
    pub range: Vec<GridRange>,
    #[command(flatten)]
    pub estimates: Estimates,
    #[command(flatten)]
    pub pictures: Pictures,
}

#[derive(Args)]
pub(crate) struct Optimize {
    #[command(flatten)]
    pub input: ModelInput,
    /// Include the Jacobian, which gives the mode on the unconstrained scale
    #[arg(long)]
    pub jacobian: bool,
    /// Add standard deviations from the normal approximation at the mode
    #[arg(long)]
    pub laplace: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("unknowns").required(true).args(["from", "prior"]))]
pub(crate) struct Predict {
    #[command(flatten)]
    pub input: ModelInput,
    /// Take the unknowns from a CSV file of `sample --output`; can be repeated
    #[arg(long, value_name = "DRAWS")]
    pub from: Vec<PathBuf>,
    /// Draw the unknowns from their prior
    #[arg(long)]
    pub prior: bool,
    /// The number of chains of draws from the prior
    #[arg(long, value_name = "N", default_value_t = 8, conflicts_with = "from")]
    pub chains: usize,
    /// The draws from the prior in each chain
    #[arg(long, value_name = "N", default_value_t = 500, conflicts_with = "from")]
    pub draws: usize,
    /// Simulate the observed variables even if the model has generated quantities
    #[arg(long)]
    pub simulate: bool,
    /// Give the log likelihood of each observation, as NAME_log_lik
    #[arg(long)]
    pub log_lik: bool,
    /// Draw the effects of groups that the fit has not seen from their population
    #[arg(long, conflicts_with = "prior")]
    pub new_groups: bool,
    /// Save the predictions as CSV
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Leave out the table of variables
    #[arg(long)]
    pub no_summary: bool,
    #[command(flatten)]
    pub pictures: Pictures,
}

fn parse_quantity(text: &str) -> Result<(String, String), &'static str> {
    let (name, expression) = text
        .split_once('=')
        .filter(|own| !own.1.trim().is_empty())
        .ok_or("write it as NAME=EXPR, such as 'better=b>a', with the quotes")?;
    Ok((name.trim().to_owned(), expression.to_owned()))
}

fn parse_step(text: &str) -> Result<(Vec<String>, StepKind), String> {
    let (names, kind) = text.split_once('=').ok_or("write it as NAME=KIND, such as beta=slice")?;
    Ok((names.split(',').map(|name| name.trim().to_owned()).collect(), kind.trim().parse()?))
}

fn parse_range(text: &str) -> Result<GridRange, &'static str> {
    let parsed = text.split_once('=').and_then(|(name, rest)| {
        let [low, high, points] = rest.split(':').map(str::trim).collect::<Vec<_>>()[..] else { return None };
        Some(GridRange {
            name: name.trim().to_owned(),
            low: low.parse().ok()?,
            high: high.parse().ok()?,
            points: points.parse().ok()?,
        })
    });
    parsed.ok_or("write it as NAME=LOW:HIGH:POINTS, such as rate=0:8:101")
}

#[derive(Args)]
#[command(allow_negative_numbers = true, group = ArgGroup::new("belief").required(true).args(["prior", "history"]))]
pub(crate) struct Rate {
    /// The times of the events so far, such as 11,23 [default: none]
    #[arg(long, value_name = "TIMES", allow_hyphen_values = true)]
    pub events: Option<Numbers>,
    /// How many events there have been, in place of their times
    #[arg(long, value_name = "N", conflicts_with = "events")]
    pub count: Option<u64>,
    /// The present time, which counts the quiet since the last event
    #[arg(long, value_name = "T")]
    pub now: f64,
    /// The length of the period that rates refer to, such as 90 minutes
    #[arg(long, value_name = "T")]
    pub period: f64,
    /// Forecast this far ahead [default: to the end of the period]
    #[arg(long, value_name = "T")]
    pub horizon: Option<f64>,
    /// A gamma prior on the events per period
    #[arg(long, value_name = "SHAPE,RATE", allow_hyphen_values = true)]
    pub prior: Option<Numbers>,
    /// Learn the prior from a CSV file of past counts, one for each whole period; can be repeated
    #[arg(long, value_name = "FILE")]
    pub history: Vec<PathBuf>,
    /// A column of the history that holds counts; can be repeated
    #[arg(long, value_name = "NAME", conflicts_with = "prior")]
    pub column: Vec<String>,
    /// The times of an opponent's events, or '' for none yet
    #[arg(long, value_name = "TIMES", allow_hyphen_values = true)]
    pub versus: Option<Numbers>,
    #[command(flatten)]
    pub pictures: Pictures,
}

/// Numbers with commas between them. There may be none.
#[derive(Clone)]
pub(crate) struct Numbers(pub Vec<f64>);

impl std::str::FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Numbers, String> {
        let fields = text.split(',').map(str::trim).filter(|_| !text.trim().is_empty());
        fields
            .map(|field| field.parse().map_err(|_| format!("{field:?} is not a number")))
            .collect::<Result<_, _>>()
            .map(Numbers)
    }
}

/// `NAME=` and then a row of CSV, in which an item that holds a comma is quoted.
fn parse_list(text: &str) -> Result<(String, Vec<String>), String> {
    let (name, items) = text.split_once('=').ok_or("it must have the form NAME=ITEM,ITEM")?;
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(items.as_bytes());
    let items: Vec<String> =
        reader.headers().map_err(|error| error.to_string())?.iter().map(str::to_owned).collect();
    match (0..items.len()).find(|&at| items[at].is_empty() || items[..at].contains(&items[at])) {
        None if !items.is_empty() => Ok((name.trim().to_owned(), items)),
        _ => Err("its items must be there, and must differ".to_owned()),
    }
}
