//! Makes a run's draws in batches, and hands them to its sink.

use priorly_model::{Outputs, Printed};
use rayon::prelude::*;

use super::Run;
use crate::diagnostics::too_many_divergences;
use crate::draws::{Batch, MOST_HELD, SAMPLER_COLUMNS};
use crate::error::InferError;
use crate::settings::Phase;
use crate::streams::Stream;
use crate::team::Group;

/// A batch holds about this many numbers, and at least so many draws of each chain.
const BATCH: (usize, usize) = (500_000, 16);

impl Run<'_, '_> {
    /// Draws batches until each chain has enough or, if it `may_restart`, too many have diverged.
    pub(super) fn draw_until_goal(&mut self, may_restart: bool) -> Result<(), InferError> {
        let (chains, goal, thinning) = (self.settings.chains, self.course.goal, self.settings.thinning);
        if let Some(monitor) = self.team.monitor {
            let iterations = |draws: usize| (chains * draws).saturating_mul(thinning);
            monitor.plan(Phase::Sampling, iterations(self.draws.len()), iterations(goal));
        }
        let most = (BATCH.0 / (chains * self.draws.width())).max(BATCH.1);
        while let left @ 1.. = goal.saturating_sub(self.draws.len()) {
            if self.draws.len() >= self.course.batch_end {
                if may_restart && too_many_divergences(self.course.divergences, goal * chains) {
                    break;
                }
                self.course.batch_end = self.draws.len() + left.div_ceil(left.div_ceil(most));
            }
            let len =
                (self.course.batch_end - self.draws.len()).min(left).min(self.pace.stride.div_ceil(thinning));
            self.draw(len)?;
            self.keep(len.saturating_mul(thinning))?;
        }
        Ok(())
    }

    /// If it is interrupted, it still keeps as many draws as every chain has made.
    fn draw(&mut self, len: usize) -> Result<(), InferError> {
        let (shelved, width) = (self.draws.shelved(), self.draws.width());
        let first = self.draws.len() - shelved;
        self.exchange_tables();
        let most_held =
            if self.journal.is_some() { MOST_HELD / (self.settings.chains * width) } else { usize::MAX };
        let room = (self.course.goal - shelved).min(most_held).saturating_sub(first).max(len);
        self.team.members_mut().for_each(|member| member.rows.reserve_exact(room * width));
        let thinning = self.settings.thinning;
        let drawn = self.team.iterate(len.saturating_mul(thinning), None, |member, iteration, report| {
            member.has_diverged |= report.is_divergent;
            if iteration % thinning != 0 {
                return;
            }
            let (chain, end) = (&member.chain, member.rows.len() + width);
            let (depth, steps, is_divergent) =
                (report.depth.into(), report.steps.into(), std::mem::take(&mut member.has_diverged).into());
            let step_size = if report.steps > 0 { chain.step_size } else { 0.0 };
            member.rows.extend([
                chain.log_density,
                report.acceptance,
                step_size,
                depth,
                steps,
                is_divergent,
                report.energy,
            ]);
            member.rows.extend(&self.constants);
            // The point waits in the place of its variables, which are never fewer.
            member.rows.extend_from_slice(chain.whole_point());
            member.rows.resize(end, 0.0);
        });
        if matches!(drawn, Err(InferError::Failed(_))) {
            return drawn;
        }

        let end = self.team.members().map(|member| member.rows.len() / width).min().unwrap_or(first);
        let (outputs, seed) = (self.outputs, self.seed);
        let filled: Vec<_> = self
            .team
            .groups
            .par_iter_mut()
            .map(|group| fill_variables(group, outputs, seed, shelved, first..end, width))
            .collect::<Result<_, _>>()?;
        let mut all_printed = Printed(std::mem::take(&mut self.course.printed));
        for (failed, printed) in filled {
            failed.into_iter().for_each(|check| self.course.generated_failures[check] += 1);
            all_printed.extend(printed);
        }
        self.course.printed = all_printed.0;
        self.exchange_tables();

        let batch = Batch {
            first: shelved + first,
            width,
            chains: self.draws.tables().iter().map(|rows| &rows[first * width..]).collect(),
        };
        let column = SAMPLER_COLUMNS.iter().position(|&name| name == "divergent__").expect("it is listed");
        self.course.divergences +=
            batch.chains.iter().flat_map(|rows| rows.chunks(width)).filter(|row| row[column] != 0.0).count();
        self.sink.as_mut().map_or(Ok(()), |sink| sink.write(&batch))?;
        drawn
    }

    fn exchange_tables(&mut self) {
        let members = self.team.members_mut();
        members.zip(self.draws.tables()).for_each(|(member, table)| std::mem::swap(&mut member.rows, table));
    }
}

/// Computes the variables of a group's new `draws`, which come after those `shelved`, and returns the checks that failed in them and what they print.
fn fill_variables(
    group: &mut Group<'_>,
    outputs: &Outputs,
    seed: u64,
    shelved: usize,
    draws: std::ops::Range<usize>,
    width: usize,
) -> Result<(Vec<usize>, Printed), priorly_graph::Failure> {
    let (evaluator, statistics) = (&mut group.outputs, width - outputs.columns().len());
    let (mut failed, mut printed) = (Vec::new(), Printed::default());
    for member in &mut group.members {
        let dimension = member.chain.whole_point().len();
        member.rows.truncate(draws.end * width);
        for start in draws.clone().step_by(evaluator.lanes()) {
            let rows = start..draws.end.min(start + evaluator.lanes());
            for (lane, draw) in rows.clone().enumerate() {
                evaluator.set_point(lane, &member.rows[draw * width + statistics..][..dimension]);
                if outputs.is_random() {
                    *evaluator.rng(lane) =
                        Stream::Generated { chain: member.chain.index, draw: shelved + draw }.rng(seed);
                }
            }
            evaluator.run()?;
            for (lane, row) in rows.enumerate() {
                outputs.print(evaluator, lane, [member.chain.index, shelved + row], &mut printed);
                failed.extend(outputs.read(
                    evaluator,
                    lane,
                    &mut member.rows[row * width..][statistics..width],
                ));
            }
        }
    }
    Ok((failed, printed))
}
