//! Checks a model for mistakes, at points where its density is finite.

use priorly_graph::Failure;
use priorly_model::{Error, Findings, Model};

use crate::error::InferError;
use crate::settings::Settings;
use crate::start::{first_tries, start_all};
use crate::steps::Plan;
use crate::streams::Stream;
use crate::team::{Team, on_threads};
use crate::warmup::{Schedule, Warmup};

const POINTS: usize = 8;
/// The counted work that may go on probing coordinates, and the fewest that are probed.
const PROBING: (f64, usize) = (3e9, 50);
/// Two places far out: for a plain unknown, and for the logarithm of one that has a bound.
const FAR: [[f64; 2]; 2] = [[1e30, 1e60], [100.0, 200.0]];

pub(crate) fn check(model: &Model, seed: u64, threads: Option<usize>) -> Result<Findings, InferError> {
    on_threads(threads, || {
        let (plan, outputs) = (Plan::new(model, &[])?, Model::new().outputs());
        let settings = Settings { chains: POINTS, ..Settings::default() };
        let mut team = Team::new(&plan, &outputs, &settings, seed);
        match start_all(&mut team, &[], seed) {
            Err(InferError::Input(error)) => {
                let mut problems = model.impossible_data(&first_tries(&plan, seed)?);
                problems.extend(problems.is_empty().then_some(error));
                return Ok(Findings { problems, ..Findings::default() });
            }
            other => other?,
        }
        let points =
            |team: &Team<'_>| team.chains().iter().map(|own| own.whole_point().to_vec()).collect::<Vec<_>>();
        let dispersed = points(&team);
        let unconstrained = unconstrained(&plan, &dispersed[0])?;
        if model.dimension() > 0 && unconstrained.is_empty() && model.has_bounded_data() {
            let mut warmup = Warmup::new(Schedule::Adaptive, Stream::Metric.rng(seed), settings.target(0));
            while warmup.advance(&mut team, usize::MAX)? > 0 {}
        }
        let typical = if unconstrained.is_empty() { points(&team) } else { Vec::new() };
        let mut findings = model.audit(&dispersed, &typical, seed);
        findings.problems.extend(unconstrained);
        findings.problems.sort_by_key(|problem| problem.origin().map(|origin| origin.line));
        Ok(findings)
    })?
}

/// A problem for each unknown along one of whose elements the density has no finite total.
fn unconstrained(plan: &Plan<'_>, point: &[f64]) -> Result<Vec<Error>, Failure> {
    let (model, density) = (&*plan.model, plan.model.without_jacobian().density());
    let (slopes, mut coordinates) = (density.at(point)?.1, plan.unbounded().collect::<Vec<_>>());
    // If there are too many to probe, those with no slope go first, and then each variable's first.
    let firsts: Vec<usize> = model.places().iter().map(|place| place.coordinates.start).collect();
    coordinates.sort_by_key(|own| (slopes[*own] != 0.0, !firsts.contains(own)));
    coordinates.truncate(((PROBING.0 / (4.0 * plan.whole.program().cost())) as usize).max(PROBING.1));
    coordinates.sort_unstable();

    let (mut evaluator, mut gradient) = (plan.whole.evaluator(1), vec![0.0; plan.whole.dimension()]);
    let (mut problems, mut moved): (Vec<Error>, _) = (Vec::new(), point.to_vec());
    for (coordinate, sign) in coordinates.into_iter().flat_map(|own| [(own, 1.0), (own, -1.0)]) {
        let (origin, is_logarithm) = (model.coordinate_origin(coordinate), model.is_constrained(coordinate));
        if problems.last().is_some_and(|last| last.origin() == Some(origin)) {
            continue;
        }
        // The mass near each place, on a logarithmic scale.
        let [near, far] = FAR[usize::from(is_logarithm)].map(|distance| {
            moved[coordinate] = sign * distance;
            let reading = plan.whole.read_at(&mut evaluator, &moved, &mut gradient);
            reading.map(|own| own.log_density + if is_logarithm { 0.0 } else { distance.ln() })
        });
        moved[coordinate] = point[coordinate];
        let (near, far) = (near?, far?);
        if near.abs() < 1e12 && far >= near - 1e-6 {
            let name = model.coordinate_name(coordinate);
            let error = Error::new(format!(
                "nothing constrains `{name}`: the density doesn't fall away as it moves, so the posterior is improper"
            ));
            problems.push(error.at(origin).help("give it a proper prior, or both bounds".to_owned()));
        }
    }
    Ok(problems)
}
