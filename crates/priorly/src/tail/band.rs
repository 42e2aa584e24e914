//! A fitted tail as a curve, with its uncertainty.

use priorly_graph::Expr;
use priorly_infer::GridFit;
use priorly_model::{Pmf, Role, linspace};

use super::answer::FamilyFit;
use super::family::Span;
use super::scoring::Scoring;
use super::tally::sums_onward;
use crate::error::Error;

const DRAWS: usize = 1000;
const SIZES: usize = 48;

/// What a fit keeps, in case its band is wanted.
#[derive(Clone, Debug)]
pub(super) struct Posterior {
    pub span: Span,
    pub tilt: f64,
    pub grid: GridFit,
}

impl FamilyFit {
    /// For some sizes from xmin to `highest`: the size, and the 5%, 50% and 95% posterior quantiles of the share of
    /// the tail that reaches it. There are none if no posterior was found.
    pub fn band(&self, highest: f64) -> Result<Vec<(f64, [f64; 3])>, Error> {
        let Posterior { span, tilt, grid } = &self.posterior;
        // The slope is declared last.
        let unknowns = grid.variables.iter().rev().filter(|own| own.role == Role::Parameter);
        let names: Vec<&str> = unknowns.map(|own| own.name.as_str()).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut draws = grid.draws(&names, DRAWS)?.into_iter().map(Expr::from);
        let point = self.family.point(*tilt, [(); 2].map(|()| draws.next().unwrap_or(0.0.into())));

        let end = span.high + span.step();
        let logs =
            linspace(0.0, (highest.min(end).min(f64::MAX) / span.low).ln().max(0.0), SIZES).into_iter();
        let sizes =
            logs.map(|log| span.low * log.exp()).map(|own| if span.is_discrete { own.round() } else { own });
        let mut edges: Vec<f64> = sizes.filter(|&size| size < end * (1.0 - 1e-9)).chain([end]).collect();
        edges.dedup();
        if edges.len() < 3 {
            return Ok(vec![(span.low, [1.0; 3])]);
        }

        let mut evaluator = Scoring::new(self.family, *span, &edges, 0.0)?.evaluator();
        let points: Vec<[f64; 2]> = (0..point[0].len())
            .map(|draw| [0, 1].map(|k| point[k].at(draw % point[k].len()).number().unwrap_or(f64::NAN)))
            .collect();
        let mut curves = Vec::new();
        for group in points.chunks(evaluator.lanes()) {
            group.iter().enumerate().for_each(|(lane, point)| evaluator.set_point(lane, point));
            evaluator.run()?;
            // Far out, a chance that underflows can be NaN.
            let chances =
                |lane| evaluator.output(0, lane).map(|log| log.exp().clamp(0.0, 1.0).max(0.0)).collect();
            curves.extend((0..group.len()).map(chances).map(sums_onward));
        }
        let slice = |(place, &size): (usize, &f64)| {
            let shares = Pmf::from_sample(curves.iter().map(|curve| curve[place]))?.cdf();
            Ok((size, [0.05, 0.5, 0.95].map(|probability| *shares.quantile(probability))))
        };
        edges[..edges.len() - 1].iter().enumerate().map(slice).collect()
    }
}
