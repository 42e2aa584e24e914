//! `--plot` and `--report`.

use std::path::{Path, PathBuf};

use clap::Args;
use priorly::plot::{Figure, Report, Save, Text, View, data_table};
use priorly::{Error, StanProgram, Tensor};

use crate::arguments::{ModelInput, Shared};
use crate::{Outcome, tell};

#[derive(Args)]
pub(crate) struct Pictures {
    /// Save the main figure, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Save the answer and all its figures as one web page that works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

/// What a report says of a run, beyond its result.
#[derive(Default)]
pub(crate) struct Story<'a> {
    /// The files that it is about.
    pub files: &'a [PathBuf],
    pub program: Option<&'a StanProgram>,
    pub data: &'a [(String, Tensor)],
    /// The seed, if the result depends on one.
    pub seed: Option<u64>,
}

impl ModelInput {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.data.iter().chain([&self.model])
    }

    pub(crate) fn story<'a>(
        &'a self,
        program: &'a StanProgram,
        data: &'a [(String, Tensor)],
        seed: u64,
    ) -> Story<'a> {
        Story { files: std::slice::from_ref(&self.model), program: Some(program), data, seed: Some(seed) }
    }
}

/// The command as a shell would take it, with the seed that was chosen if none was given.
fn command_line(shared: &Shared, seed: Option<u64>) -> String {
    let mut words: Vec<String> =
        shared.words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let seed = seed.filter(|_| shared.seed.is_none());
    words.splice(end..end, seed.into_iter().flat_map(|seed| ["--seed".to_owned(), seed.to_string()]));
    let quoted = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str));
    format!("priorly {}", quoted.unwrap_or_default())
}

impl Story<'_> {
    fn told(&self, mut report: Report, shared: &Shared) -> Report {
        if let [first, rest @ ..] = self.files {
            let name = first.file_name().map_or(first.as_path(), Path::new).display();
            report = report.subject(&if rest.is_empty() {
                name.to_string()
            } else {
                format!("{name} and {} more", rest.len())
            });
        }
        if let Some(program) = self.program {
            let data = Text::default().tables((!self.data.is_empty()).then(|| data_table(self.data)));
            report = report.heading("The model").code(program.text()).text(&data);
        }
        let version = format!("This was made by priorly {}.", env!("CARGO_PKG_VERSION"));
        report.heading("To repeat the run").code(&command_line(shared, self.seed)).paragraph(&version)
    }
}

impl Pictures {
    /// Before any work is done, refuses a name that can't be written, or that one of the command's `other` files has.
    pub(crate) fn check<'a>(&self, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Error> {
        self.plot.as_deref().map(Figure::check_path).transpose()?;
        self.report.as_deref().map(Report::check_path).transpose()?;
        let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let is_taken =
            |other: &&PathBuf| self.plot.iter().chain(&self.report).any(|own| place(own) == place(other));
        others.into_iter().find(is_taken).map_or(Ok(()), |other| {
            Err(Error::input(format!(
                "a plot or a report would replace {}, which the command also uses",
                other.display()
            )))
        })
    }

    /// Writes those that were asked for, once the result has been printed with this `outcome`. No failure stops the rest.
    pub(crate) fn write(
        &self,
        outcome: Result<Outcome, Error>,
        view: &dyn View,
        story: &Story<'_>,
        shared: &Shared,
    ) -> Result<Outcome, Error> {
        let plot = self.plot.iter().map(|path| view.figure()?.save(path));
        let report = self.report.iter().map(|path| story.told(view.report()?, shared).save(path));
        plot.chain(report).filter_map(Result::err).fold(outcome, |earlier, error| {
            earlier.err().inspect(|earlier| tell("error", &earlier.to_string()));
            Err(error)
        })
    }
}
