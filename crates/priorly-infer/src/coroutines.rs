//! Runs several chains as coroutines, so that the points they are waiting for are evaluated together.
//!
//! No chain waits for another's trajectory: each round serves whatever point each one wants next.

use std::cell::{Cell, RefCell};
use std::future::{Future, poll_fn};
use std::task::{Context, Poll, Waker};

use priorly_graph::{Failure, MOST_LANES};
use priorly_model::{Density, DensityEvaluator, Reading};

use crate::error::InferError;
use crate::settings::Monitor;

const WIDTHS: usize = MOST_LANES.ilog2() as usize + 1;

/// The density, as a coroutine sees it.
pub(crate) struct Lanes<'a> {
    pub density: &'a Density,
    /// One for each power of two, made when first needed. As chains finish, the rest move to a
    /// narrower one, which changes no bit of their results.
    evaluators: RefCell<[Option<DensityEvaluator>; WIDTHS]>,
    /// This round's evaluator, and its next free lane.
    next: Cell<(usize, usize)>,
    /// The coroutine that is running.
    current: Cell<usize>,
    /// What each coroutine's density is given, and whose numbers each lane of each evaluator holds.
    given: RefCell<Vec<Vec<f64>>>,
    holders: RefCell<[[Option<usize>; MOST_LANES]; WIDTHS]>,
    failure: Cell<Option<Failure>>,
}

impl<'a> Lanes<'a> {
    pub(crate) fn new(density: &'a Density) -> Self {
        let (evaluators, next, current, given, holders, failure) = Default::default();
        Lanes { density, evaluators, next, current, given, holders, failure }
    }

    /// Gives the running coroutine's density the numbers of `point` that don't move.
    pub(crate) fn condition_on(&self, point: &[f64]) {
        let (mut given, current) = (self.given.borrow_mut(), self.current.get());
        given.resize(MOST_LANES, Vec::new());
        self.density.copy_given(point, &mut given[current]);
        for holder in self.holders.borrow_mut().as_flattened_mut() {
            *holder = holder.filter(|&own| own != current);
        }
    }

    /// Ends the run, as soon as the running coroutine has.
    pub(crate) fn fail(&self, failure: Failure) {
        self.failure.set(Some(failure));
    }

    #[inline(always)]
    fn with_evaluator<T>(&self, width: usize, work: impl FnOnce(&mut DensityEvaluator) -> T) -> T {
        work(self.evaluators.borrow_mut()[width].get_or_insert_with(|| self.density.evaluator(1 << width)))
    }

    /// The density at `point`, whose gradient is written to `gradient`.
    pub(crate) async fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> Reading {
        let (width, lane) = self.next.get();
        self.next.set((width, lane + 1));
        self.with_evaluator(width, |evaluator| {
            evaluator.set_point(lane, point);
            let current = self.current.get();
            if self.density.has_given()
                && self.holders.borrow_mut()[width][lane].replace(current) != Some(current)
            {
                evaluator.set_given(lane, &self.given.borrow()[current]);
            }
        });
        let mut has_waited = false;
        poll_fn(|_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending })
            .await;
        self.with_evaluator(width, |evaluator| evaluator.read(lane, gradient))
    }

    /// Runs at most [`MOST_LANES`] coroutines to their ends.
    pub(crate) fn drive<F: Future<Output = ()>>(
        &self,
        tasks: impl Iterator<Item = F>,
        monitor: Option<&Monitor>,
    ) -> Result<(), InferError> {
        let mut tasks: Vec<_> = tasks.map(Box::pin).enumerate().collect();
        let mut context = Context::from_waker(Waker::noop());
        loop {
            let width = tasks.len().next_power_of_two().ilog2() as usize;
            self.next.set((width, 0));
            tasks.retain_mut(|(index, task)| {
                self.current.set(*index);
                task.as_mut().poll(&mut context).is_pending()
            });
            if tasks.is_empty() {
                return self.failure.take().map_or(Ok(()), |failure| Err(failure.into()));
            }
            if monitor.is_some_and(Monitor::is_stopped) {
                return Err(InferError::Interrupted);
            }
            self.with_evaluator(width, DensityEvaluator::run)?;
        }
    }
}
