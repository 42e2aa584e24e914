//! The posterior's mode: L-BFGS from several starts, and Newton's method from the best of them.

mod inspect;
mod lbfgs;
mod newton;

use inspect::Inspector;
use newton::Summit;
use priorly_graph::{Evaluator, Failure};
use priorly_model::{Density, Error, Model};

use crate::chain::Chain;
use crate::error::InferError;
use crate::settings::Settings;
use crate::start::start_all;
use crate::steps::{Plan, StepKind};
use crate::team::{Team, on_threads};

const STARTS: usize = 8;
/// The most coordinates in a Hessian. With more, Newton's method checks those with the steepest slopes.
const MOST_CURVED: usize = 1000;
/// Climbs that end further apart than this in log density may have found different modes.
const DISTINCT: f64 = 1e-3;

/// How to look for a mode.
#[derive(Clone, Debug, Default)]
pub struct OptimizeSettings {
    /// Whether to include the Jacobian, and so find the mode on the unconstrained scale.
    pub jacobian: bool,
    /// Whether to add the standard deviations of the normal approximation at the mode.
    pub laplace: bool,
    /// Fixes the starts. Without it, one is chosen.
    pub seed: Option<u64>,
    /// The number of threads. Without it, one for each core.
    pub threads: Option<usize>,
}

/// The highest point that was found, and whether it is a mode.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The unknowns, and the derived and generated quantities that are not random.
    pub variables: Vec<ModeVariable>,
    /// The log density there, with every constant.
    pub log_density: f64,
    /// Whether that density includes the Jacobian.
    pub jacobian: bool,
    /// The seed of the starts.
    pub seed: u64,
    /// What to know, though the results can still be used.
    pub warnings: Vec<String>,
    /// Why the point is not a mode.
    pub failures: Vec<String>,
}

/// One variable at the mode.
#[derive(Clone, Debug)]
pub struct ModeVariable {
    /// Its name, such as `z[1,2]`.
    pub name: String,
    /// Its value.
    pub mode: f64,
    /// Its standard deviation under the normal approximation, by the delta method.
    pub sd: Option<f64>,
}

impl Optimum {
    /// Whether the point is a finite mode.
    pub fn has_converged(&self) -> bool {
        self.failures.is_empty()
    }

    /// The variable of this name.
    pub fn get(&self, name: &str) -> Option<&ModeVariable> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

impl std::ops::Index<&str> for Optimum {
    type Output = ModeVariable;

    fn index(&self, name: &str) -> &ModeVariable {
        self.get(name).unwrap_or_else(|| panic!("there is no variable called `{name}`"))
    }
}

pub(crate) fn optimize(model: &Model, settings: &OptimizeSettings) -> Result<Optimum, InferError> {
    if let Some(integer) = model.places().iter().find(|place| place.limits.is_some()) {
        let error = Error::new(format!("`{}` is an integer, so there is no slope to climb", integer.name));
        return Err(error.help("use `grid` or `sample`".to_owned()).into());
    }
    match model.dimension() {
        0 => return Err(Error::new("the model has no parameters, so it has no mode").into()),
        many if settings.laplace && many > MOST_CURVED => {
            return Err(Error::new(format!(
                "the model has {many} unknowns, but the normal approximation takes at most {MOST_CURVED}"
            ))
            .into());
        }
        _ => {}
    }
    let seed = settings.seed.map_or_else(Settings::random_seed, Ok)?;
    let model = &if settings.jacobian { model.clone() } else { model.without_jacobian() };
    on_threads(settings.threads, || {
        let all = [(model.places().into_iter().map(|place| place.name).collect(), StepKind::Nuts)];
        let (plan, outputs) = rayon::join(|| Plan::new(model, &all), || model.outputs());
        let (plan, starts) = (plan?, Settings { chains: STARTS, ..Settings::default() });
        let (density, mut team) = (&plan.whole, Team::new(&plan, &outputs, &starts, seed));
        start_all(&mut team, &[], seed)?;
        team.each(async |member, lanes| lbfgs::climb(&mut member.chain, lanes).await)?;
        let chains = team.chains();
        let best =
            chains.iter().max_by(|a, b| a.log_density.total_cmp(&b.log_density)).expect("there are starts");
        let summit = Summit {
            position: best.position.to_vec(),
            gradient: best.gradient.to_vec(),
            log_density: best.log_density,
        };

        let evaluator = Evaluator::new(outputs.program().clone(), 1);
        let mut optimum =
            Inspector { model, density, outputs: &outputs, evaluator, summit }.finish(settings, seed)?;
        let mut lower = 0;
        for chain in chains.iter().filter(|chain| chain.log_density < best.log_density - DISTINCT) {
            lower += usize::from(is_across_valley(density, chain, best)?);
        }
        if lower > 0 && optimum.has_converged() {
            optimum.warnings.push(format!(
                "{lower} of {STARTS} starts ended lower, so there may be other modes, even higher ones"
            ));
        }
        Ok(optimum)
    })?
}

/// A climb that only stopped short has no lower ground between it and the best.
fn is_across_valley(density: &Density, lower: &Chain, best: &Chain) -> Result<bool, Failure> {
    for share in [0.1, 0.3, 0.5] {
        let between: Vec<f64> = lower
            .position
            .iter()
            .zip(best.position.iter())
            .map(|(from, to)| from + share * (to - from))
            .collect();
        if density.at(&between)?.0 < lower.log_density {
            return Ok(true);
        }
    }
    Ok(false)
}
