//! A run that saves its draws, and checkpoints from which it can be carried on.
//!
//! A checkpoint is a line with the format's version, a checksum of the rest, and then CBOR.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use priorly_graph::Failure;
use priorly_infer::{Draws, Fit, Infer, Journal, Progress, Settings, on_threads};
use priorly_model::{Model, Tensor};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{DrawsFile, read_bytes, read_draws};
use crate::error::Error;

const TITLE: &str = "priorly checkpoint ";
const VERSION: u32 = 1;

/// What must stay the same for a run to be carried on.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Identity {
    model: u64,
    data: u64,
    /// Each setting's name and value.
    settings: Vec<(String, String)>,
    seed: u64,
}

fn digest<'a>(values: impl IntoIterator<Item = &'a (String, Tensor)>, mut hash: Xxh3) -> u64 {
    for (name, value) in values {
        hash.update(format!("{name}{:?}", value.shape()).as_bytes());
        value
            .flat()
            .iter()
            .filter_map(|own| own.known())
            .for_each(|own| hash.update(bytemuck::cast_slice(&own)));
    }
    hash.digest()
}

impl Identity {
    fn of(model: &Model, text: &str, settings: &Settings, seed: u64) -> Identity {
        let mut labels = Xxh3::new();
        model.labels().iter().for_each(|own| labels.update(own.names.join("\n").as_bytes()));
        let settings = [
            ("seed", seed.to_string()),
            ("number of chains", settings.chains.to_string()),
            ("warm-up", settings.warmup.map_or("adaptive".to_owned(), |own| own.to_string())),
            ("thinning", settings.thinning.to_string()),
            ("target acceptance rate", settings.target_acceptance.to_string()),
            ("depth limit", settings.most_depth.to_string()),
            ("choice of steps", format!("{:?}", settings.steps)),
            (
                "checksum of the initial values",
                digest(settings.starts.iter().flatten(), Xxh3::new()).to_string(),
            ),
        ];
        let settings = settings.map(|(name, value)| (name.to_owned(), value)).into();
        Identity { model: xxh3_64(text.as_bytes()), data: digest(model.data(), labels), settings, seed }
    }

    fn change_from(&self, saved: &Identity) -> Option<String> {
        let mut settings = self.settings.iter().zip(&saved.settings).filter(|(own, saved)| own != saved);
        match (self.model == saved.model, self.data == saved.data) {
            (false, _) => Some("the model has changed".to_owned()),
            (_, false) => Some("the data have changed".to_owned()),
            _ => settings
                .next()
                .map(|((name, own), saved)| format!("the {name} was {}, but is {own} now", saved.1)),
        }
    }
}

/// A run whose draws go to a file. Its checkpoints stand beside that, under the same name with `.checkpoint` added.
///
/// However long it is, few of its draws are in memory at a time.
pub struct SavedRun {
    /// About how often a checkpoint is made.
    pub interval: Duration,
    output: Option<PathBuf>,
    /// A pipe or a device, which is opened once and has no checkpoints.
    stream: Option<DrawsFile>,
    identity: Identity,
    is_resumed: bool,
    /// The progress to carry on from, and then that with which the run ends.
    progress: Option<Progress>,
    finished_draws: Option<Draws>,
    draws_file: Option<File>,
}

impl SavedRun {
    /// A new run, which checks that `output` can be written. With none, its draws last only as long as its fit.
    pub fn new(output: Option<&Path>) -> Result<SavedRun, Error> {
        let file = output.map(DrawsFile::create).transpose()?;
        let stream = file.filter(|_| output.is_some_and(|own| own.exists() && !own.is_file()));
        let output = output.filter(|_| stream.is_none()).map(Path::to_owned);
        let (identity, is_resumed, progress, finished_draws, draws_file) = Default::default();
        Ok(SavedRun {
            interval: Duration::from_secs(1),
            output,
            stream,
            identity,
            is_resumed,
            progress,
            finished_draws,
            draws_file,
        })
    }

    /// The run that last wrote a checkpoint for `output`, or a new one if none has or its draws are deleted.
    pub fn resume(output: &Path) -> Result<SavedRun, Error> {
        let mut run = SavedRun::new(Some(output))?;
        let Some(path) = run.beside(".checkpoint").filter(|own| own.exists()) else { return Ok(run) };
        let (identity, progress) = decode(&read_bytes(&path)?)
            .map_err(|reason| Error::input(format!("{} {reason}", path.display())))?;
        if progress.has_ended() && !output.exists() {
            return Ok(run);
        }
        run.finished_draws = progress.has_ended().then(|| read_draws(&[output])).transpose()?;
        Ok(SavedRun { identity, is_resumed: true, progress: Some(progress), ..run })
    }

    /// The seed of the run that it carries on, if it does.
    pub fn seed(&self) -> Option<u64> {
        self.is_resumed.then_some(self.identity.seed)
    }

    /// Samples `model`, whose `text` is anything that tells it from other models, and writes the draws. If they are
    /// cut short they never replace an earlier file, but go to the path that is returned.
    pub fn sample(
        mut self,
        model: &Model,
        text: &str,
        settings: &Settings,
    ) -> Result<(Fit, Option<PathBuf>), Error> {
        let seed = settings.seed.or(self.seed()).map_or_else(Settings::random_seed, Ok)?;
        if let Some(output) = &self.output {
            let identity = Identity::of(model, text, settings, seed);
            if let Some(change) = identity.change_from(&self.identity).filter(|_| self.is_resumed) {
                return Err(Error::input(format!(
                    "the run for {} can't be resumed: {change}",
                    output.display()
                )));
            }
            self.identity = identity;
        }
        let (fit, aside) = on_threads(settings.threads, || -> Result<_, Error> {
            let fit = model.sample_with(&Settings { seed: Some(seed), ..settings.clone() }, &mut self)?;
            let file = self.output.as_deref().map(DrawsFile::create).transpose()?.or(self.stream.take());
            let aside =
                file.map_or(Ok(None), |file| file.save(&fit.draws, !fit.is_interrupted, settings.threads))?;
            Ok((fit, aside))
        })??;
        if let Some((progress, draws)) = self.progress.take().zip(self.beside(".checkpoint.draws")) {
            self.write(&progress)?;
            // A short run makes none, and one that is left behind does no harm.
            let _ = std::fs::remove_file(draws);
        }
        Ok((fit, aside))
    }

    fn beside(&self, ending: &str) -> Option<PathBuf> {
        let mut name = self.output.clone()?.into_os_string();
        name.push(ending);
        Some(name.into())
    }

    fn write(&self, progress: &Progress) -> Result<(), Failure> {
        let (path, mut body) =
            (self.beside(".checkpoint").expect("only a run with a file saves"), Vec::new());
        ciborium::into_writer(&(&self.identity, progress), &mut body)?;
        let mut place = || -> io::Result<()> {
            let unplaced = path.with_extension("checkpoint.new");
            let mut file = File::create(&unplaced)?;
            writeln!(file, "{TITLE}{VERSION}")?;
            file.write_all(&xxh3_64(&body).to_le_bytes())
                .and_then(|()| file.write_all(&std::mem::take(&mut body)))?;
            // A run that has ended has nothing left to lose in a power cut, and may have taken less time than this does.
            if let Some(draws) = self.draws_file.as_ref().filter(|_| !progress.has_ended()) {
                draws.sync_data().and_then(|()| file.sync_data())?;
            }
            std::fs::rename(unplaced, &path)
        };
        place().map_err(|error| format!("can't write {}: {error}", path.display()).into())
    }
}

/// An error is to follow the file's name.
fn decode(bytes: &[u8]) -> Result<(Identity, Progress), String> {
    let mut parts =
        bytes.strip_prefix(TITLE.as_bytes()).ok_or("is not a checkpoint")?.splitn(2, |&byte| byte == b'\n');
    let version = String::from_utf8_lossy(parts.next().unwrap_or_default());
    if version != VERSION.to_string() {
        return Err(format!("has format {version:.20}, but this priorly reads format {VERSION}"));
    }
    let body = parts
        .next()
        .and_then(<[u8]>::split_first_chunk)
        .filter(|(sum, body)| u64::from_le_bytes(**sum) == xxh3_64(body));
    body.and_then(|(_, body)| ciborium::from_reader(body).ok()).ok_or_else(|| "is damaged".to_owned())
}

impl Journal for SavedRun {
    fn draws_file(&mut self) -> Result<File, Failure> {
        let Some((path, checkpoint)) = self.beside(".checkpoint.draws").zip(self.beside(".checkpoint"))
        else {
            return tempfile::tempfile()
                .map_err(|error| format!("can't make a temporary file for the draws: {error}").into());
        };
        let failure = |error: io::Error| format!("can't write {}: {error}", path.display());
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(failure)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(format!("another run is writing to {}", path.display()).into());
        }
        // Another run's checkpoint must not outlive its draws.
        if !self.is_resumed && checkpoint.exists() {
            std::fs::remove_file(checkpoint).map_err(failure)?;
        }
        Ok(self.draws_file.insert(file).try_clone().map_err(failure)?)
    }

    fn interval(&self) -> Option<Duration> {
        self.output.as_ref().map(|_| self.interval)
    }

    fn save(&mut self, progress: Progress) -> Result<(), Failure> {
        if !progress.has_ended() {
            return self.write(&progress);
        }
        // It is true only once the draws are in their place.
        self.progress = Some(progress);
        Ok(())
    }

    fn resume(&mut self) -> Option<(Progress, Option<Draws>)> {
        Some((self.progress.take()?, self.finished_draws.take()))
    }
}
