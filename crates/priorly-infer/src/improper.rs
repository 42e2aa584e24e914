//! Looks for unknowns whose posterior has no finite total.

use priorly_graph::Failure;

use crate::chain::Chain;
use crate::steps::Plan;

/// Nearer to 0 than this, an unconstrained number has not run away.
const FAR: f64 = 30.0;
const MOST_PROBES: usize = 50;
/// Where e^x overflows, which is the only thing that stops a positive unknown with a flat density.
const OVERFLOW: std::ops::Range<f64> = 650.0..711.0;

/// The coordinates along which a chain has gone far, and the density is no lower very much further on.
pub(crate) fn runaway_coordinates(plan: &Plan, chains: &[&Chain]) -> Result<Vec<usize>, Failure> {
    let furthest = |i: usize| {
        chains
            .iter()
            .max_by(|a, b| a.whole_point()[i].abs().total_cmp(&b.whole_point()[i].abs()))
            .map(|chain| (i, chain))
    };
    let suspects =
        plan.unbounded().filter_map(furthest).filter(|(i, chain)| chain.whole_point()[*i].abs() > FAR);
    let mut found = Vec::new();
    for (i, chain) in suspects.take(MOST_PROBES) {
        let mut point = chain.whole_point().to_vec();
        let mut density_at = |value: f64| {
            point[i] = value;
            plan.whole.at(&point).map(|(log_density, _)| log_density)
        };
        let here = chain.whole_point()[i];
        let is_flat = density_at(here * 1e30)? >= chain.log_density - 1.0;
        let rises_to_overflow = OVERFLOW.contains(&here)
            && density_at(here - 100.0)? <= chain.log_density
            && density_at(712.0)?.is_infinite();
        found.extend((is_flat || rises_to_overflow).then_some(i));
    }
    Ok(found)
}
