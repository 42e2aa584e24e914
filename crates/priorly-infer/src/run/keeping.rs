//! Keeps a run's draws and its progress in its journal, and takes them back.

use std::time::{Duration, Instant};

use priorly_graph::Failure;
use priorly_model::Error;

use super::Run;
use crate::draws::{Draws, Extent, MOST_HELD, Shelf};
use crate::error::InferError;
use crate::journal::Progress;

/// Chains wait for each other at the end of a stride, which would waste their lanes if it were shorter.
const SHORTEST_STRIDE: usize = 8;
/// Saving takes at most one part in so many of the run's time.
const SAVING_SHARE: u32 = 20;

/// When to save. The clock only divides the iterations into strides, and so changes no draw.
pub(super) struct Pace {
    interval: Option<Duration>,
    due: Instant,
    stride_began: Instant,
    /// The most iterations to make before the clock is next looked at.
    pub stride: usize,
}

impl Pace {
    pub(super) fn new(interval: Option<Duration>) -> Pace {
        let (now, stride) = (Instant::now(), interval.map_or(usize::MAX, |_| SHORTEST_STRIDE));
        Pace { interval, due: now + interval.unwrap_or_default(), stride_began: now, stride }
    }
}

fn failure(error: std::io::Error) -> Failure {
    format!("can't keep the draws on disk: {error}").into()
}

impl Run<'_, '_> {
    fn open_shelf(&mut self, extent: Extent) -> Result<(), Failure> {
        if let Some(journal) = self.journal.as_mut().filter(|_| self.draws.shelf.is_none()) {
            self.draws.shelf = Some(Shelf::new(journal.draws_file()?, extent).map_err(failure)?);
        }
        Ok(())
    }

    /// After a stride of so many `iterations`, saves what is due.
    pub(super) fn keep(&mut self, iterations: usize) -> Result<(), Failure> {
        let (now, Pace { interval, due, stride_began, .. }) = (Instant::now(), &self.pace);
        let (interval, is_due) = (*interval, interval.is_some() && now >= *due);
        if let Some(interval) = interval {
            let stride = interval.div_duration_f64(now - *stride_began) * iterations as f64;
            self.pace.stride = (stride as usize).max(SHORTEST_STRIDE);
        }
        if is_due
            || (self.draws.len() - self.draws.shelved()) * self.draws.chains() * self.draws.width()
                > MOST_HELD
        {
            self.open_shelf(Extent::default())?;
            self.draws.shelve().map_err(failure)?;
        }
        if let Some(interval) = interval.filter(|_| is_due) {
            let began = Instant::now();
            self.save(self.draws.shelf.as_ref().map(|shelf| shelf.extent))?;
            self.pace.due = Instant::now()
                + if interval.is_zero() { interval } else { interval.max(SAVING_SHARE * began.elapsed()) };
        }
        self.pace.stride_began = Instant::now();
        Ok(())
    }

    /// Without the `extent` of the draws, the run has ended.
    pub(super) fn save(&mut self, extent: Option<Extent>) -> Result<(), Failure> {
        match self.journal.as_mut().filter(|own| own.interval().is_some()) {
            Some(journal) => journal.save(Progress::new(&self.course, &self.team, self.draws.len(), extent)),
            None => Ok(()),
        }
    }

    /// Takes up the journal's run, and says whether it had one.
    pub(super) fn resume(&mut self) -> Result<bool, InferError> {
        let Some((progress, finished)) = self.journal.as_mut().and_then(|own| own.resume()) else {
            return Ok(false);
        };
        if let Some(asked) = self.settings.draws.filter(|&asked| asked < progress.draws) {
            return Err(Error::new(format!(
                "the run has {} draws in each chain already, so it can't end at {asked}",
                progress.draws
            ))
            .into());
        }
        match (progress.extent, finished) {
            (Some(extent), _) => self.open_shelf(extent)?,
            (None, Some(finished))
                if progress.follows(&finished) && names(&finished).eq(names(&self.draws)) =>
            {
                let len = progress.draws * finished.width();
                self.draws
                    .tables()
                    .iter_mut()
                    .zip(finished.rows().iter())
                    .for_each(|(own, rows)| *own = rows[..len].to_vec());
            }
            _ => {
                return Err(Error::new(
                    "the file of draws has changed since the run ended, so it can't be added to",
                )
                .into());
            }
        }
        self.course = progress.restore(&mut self.team);
        self.course.goal = self.settings.draws.unwrap_or(self.course.goal);
        Ok(true)
    }
}

fn names(draws: &Draws) -> impl Iterator<Item = &String> {
    draws.statistics().iter().chain(draws.variables().iter().map(|own| &own.name))
}
