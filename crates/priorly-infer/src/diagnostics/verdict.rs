//! Decides whether a sample can be trusted, and says what to try when it can't.

use priorly_math::normal;
use priorly_model::Role;

use super::{Summary, Undefined, VariableSummary, median};

const GOOD_RHAT: f64 = 1.01;
pub(crate) const TOLERABLE_RHAT: f64 = 1.05;
const FEWEST_EFFECTIVE: f64 = 400.0;
/// With more parameters than this, some would pass `GOOD_RHAT` by chance.
const MANY_PARAMETERS: usize = 1000;
/// The share of draws that may be made in stalls.
const MOST_STALLED: f64 = 0.005;
const LOW_E_BFMI: f64 = 0.3;
/// How many variables a message names.
const MOST_NAMED: usize = 5;

/// How a sample is judged.
#[derive(Clone, Copy)]
pub(crate) struct Standard {
    /// Whether the run chose its own length, so that it is held to `GOOD_RHAT`.
    pub is_strict: bool,
    pub was_restarted: bool,
    pub most_depth: u32,
    pub interval: f64,
}

impl Standard {
    /// For draws whose number was fixed in advance, by a run of which nothing more is known.
    pub(crate) fn plain() -> Standard {
        let crate::Settings { most_depth, interval, .. } = Default::default();
        Standard { is_strict: false, was_restarted: false, most_depth, interval }
    }
}

/// Whether more than 0.1% of the draws diverged.
pub(crate) fn too_many_divergences(divergences: usize, draws: usize) -> bool {
    divergences * 1000 > draws
}

/// The first few of `items`, and how many more there are.
pub(crate) fn some_of(items: &[String]) -> String {
    let named = items[..items.len().min(MOST_NAMED)].join(", ");
    if items.len() > MOST_NAMED { format!("{named} and {} more", items.len() - MOST_NAMED) } else { named }
}

fn least_ess(variable: &VariableSummary) -> f64 {
    variable.ess_bulk.min(variable.ess_tail)
}

/// The variables whose R-hat is above `limit`, worst first.
fn unmixed(variables: &[&VariableSummary], limit: f64) -> Option<String> {
    let mut over: Vec<_> = variables.iter().filter(|variable| variable.rhat > limit).collect();
    over.sort_by(|a, b| b.rhat.total_cmp(&a.rhat));
    let named: Vec<String> =
        over.iter().map(|variable| format!("{} ({:.3})", variable.name, variable.rhat)).collect();
    (!named.is_empty())
        .then(|| format!("R-hat is above {} for {}", (limit * 1e4).round() / 1e4, some_of(&named)))
}

/// The variables with too few effective draws, worst first.
fn scarce(variables: &[&VariableSummary]) -> Option<String> {
    let mut under: Vec<_> =
        variables.iter().filter(|variable| least_ess(variable) < FEWEST_EFFECTIVE).collect();
    under.sort_by(|a, b| least_ess(a).total_cmp(&least_ess(b)));
    let named: Vec<String> =
        under.iter().map(|variable| format!("{} ({})", variable.name, least_ess(variable).floor())).collect();
    (!named.is_empty())
        .then(|| format!("there are fewer than {FEWEST_EFFECTIVE} effective draws of {}", some_of(&named)))
}

fn undefined(variables: &[&VariableSummary], reason: Undefined) -> Option<String> {
    let named: Vec<String> = variables
        .iter()
        .filter(|variable| variable.undefined == Some(reason))
        .map(|variable| variable.name.clone())
        .collect();
    (!named.is_empty()).then(|| format!("{} can't be judged: {reason}", some_of(&named)))
}

/// Where the draws that diverged or stalled gather, if they do.
fn troubled_place(parameters: &[&VariableSummary]) -> String {
    let lean = |variable: &VariableSummary| (variable.troubled_rank - 0.5).abs();
    let mut leaning: Vec<_> = parameters.iter().filter(|variable| lean(variable) > 0.25).collect();
    leaning.sort_by(|a, b| lean(b).total_cmp(&lean(a)));
    let place = |own: &VariableSummary| {
        format!("{} is {}", own.name, if own.troubled_rank < 0.5 { "low" } else { "high" })
    };
    let places: Vec<String> = leaning.into_iter().take(2).map(|own| place(own)).collect();
    if places.is_empty() { String::new() } else { format!(", mostly where {}", places.join(" and ")) }
}

/// The R-hat that the worst of many well-mixed parameters stays under 95 times in 100.
///
/// For m split chains, R-hat² − 1 is at most about m / ESS times a χ² variable over its m − 1
/// degrees of freedom. The χ² quantile is by Wilson and Hilferty's approximation.
fn rhat_by_chance(parameters: &[&VariableSummary], chains: usize) -> f64 {
    let (split, typical_ess) =
        (2.0 * chains as f64, median(&parameters.iter().map(|own| own.rhat_ess).collect::<Vec<_>>()));
    let (z, spread) =
        (-normal::quantile(0.05 / (2.0 * parameters.len() as f64)), 2.0 / (9.0 * (split - 1.0)));
    let limit = (1.0 + split / typical_ess * (1.0 - spread + z * spread.sqrt()).powi(3)).sqrt();
    if limit > GOOD_RHAT { limit.min(TOLERABLE_RHAT) } else { GOOD_RHAT }
}

pub(super) fn judge(summary: &mut Summary, standard: Standard) {
    let with_role = |wanted: &[Role]| {
        summary.variables.iter().filter(|variable| wanted.contains(&variable.role)).collect::<Vec<_>>()
    };
    let (mut parameters, others) =
        (with_role(&[Role::Parameter, Role::Integer]), with_role(&[Role::Derived, Role::Generated]));
    parameters.retain(|own| own.role != Role::Integer || own.undefined != Some(Undefined::Constant));
    let (mut warnings, mut failures) = (Vec::new(), Vec::new());

    let limit = if parameters.len() > MANY_PARAMETERS {
        rhat_by_chance(&parameters, summary.chains)
    } else {
        GOOD_RHAT
    };
    if limit > GOOD_RHAT {
        warnings.push(format!(
            "with {} parameters, chance alone can give an R-hat of {limit:.4}, so that is the limit",
            parameters.len()
        ));
    }
    let longer = if standard.is_strict { "" } else { "Take more draws. If that doesn't help: " };
    let mixing_advice = format!(
        "{longer}The chains disagree, so look for several modes, for parameters that only matter in combination, or for priors that are too wide"
    );
    match unmixed(&parameters, if standard.is_strict { limit } else { TOLERABLE_RHAT }) {
        Some(problem) => failures.push(format!("{problem}. {mixing_advice}")),
        None => {
            warnings.extend(unmixed(&parameters, limit).map(|problem| format!("{problem}. Take more draws")))
        }
    }
    let scarcity_advice =
        format!("{longer}Centre and scale the predictors, or write hierarchical effects as `mu + tau * z`");
    failures.extend(scarce(&parameters).map(|problem| format!("{problem}. {scarcity_advice}")));
    if let Some(variable) = parameters.iter().find(|variable| !variable.frozen_chains.is_empty()) {
        let chains: Vec<String> =
            variable.frozen_chains.iter().map(|chain| format!("chain {chain}")).collect();
        failures.push(format!(
            "{} never moved in {}. Look for a wall or a spike in the density there",
            variable.name,
            some_of(&chains)
        ));
    }
    failures.extend(
        [Undefined::Constant, Undefined::NotFinite, Undefined::TooFewDraws]
            .map(|reason| undefined(&parameters, reason))
            .into_iter()
            .flatten(),
    );
    let has_mixed = failures.is_empty();
    let doubts = [unmixed(&others, limit), scarce(&others)].into_iter().flatten().filter(|_| has_mixed);
    warnings.extend(doubts.chain(undefined(&others, Undefined::NotFinite)));

    let (divergences, total) = (summary.divergences, summary.chains * summary.draws);
    let troubles = [
        (divergences, too_many_divergences(divergences, total), "diverged"),
        (summary.stalled_draws, summary.stalled_draws as f64 > MOST_STALLED * total as f64, "stalled"),
    ];
    // After a restart, one is too many, since a small step can hide a funnel.
    let trouble = troubles
        .into_iter()
        .find(|&(count, is_too_many, _)| is_too_many || standard.was_restarted && count > 0);
    if let Some((count, _, verb)) = trouble {
        let even = if standard.was_restarted { ", even with a smaller step" } else { "" };
        let place = troubled_place(&parameters);
        failures.push(format!("{count} of {total} draws {verb}{even}{place}, so part of the posterior may have been missed. \
             Write hierarchical effects as `mu + tau * z` with `z ~ std_normal()`, and declare the bounds that the model needs"
        ));
    } else if divergences > 0 {
        warnings.push(format!("{divergences} of {total} draws diverged"));
    }
    if summary.depth_limit_hits > 0 {
        warnings.push(format!(
            "{} of {total} trajectories reached the depth limit of {}, which slows mixing",
            summary.depth_limit_hits, standard.most_depth
        ));
    }
    let low: Vec<String> = (1..)
        .zip(&summary.e_bfmi)
        .filter(|pair| *pair.1 < LOW_E_BFMI)
        .map(|(chain, value)| format!("chain {chain} ({value:.2})"))
        .collect();
    if !low.is_empty() {
        // Together with a restart, it is the mark of a funnel whose neck the chains happened to miss.
        let is_funnel = standard.was_restarted && 2 * low.len() > summary.chains && failures.is_empty();
        if is_funnel { &mut failures } else { &mut warnings }.push(format!(
            "E-BFMI is below {LOW_E_BFMI} in {}, so the tails may be poorly explored. Write hierarchical effects as `mu + tau * z`",
            some_of(&low)
        ));
    }
    summary.is_scarce = scarce(&parameters).is_some();
    (summary.warnings, summary.failures) = (warnings, failures);
    (summary.needs_more_draws, summary.is_rough) = (!has_mixed && trouble.is_none(), trouble.is_some());
}
