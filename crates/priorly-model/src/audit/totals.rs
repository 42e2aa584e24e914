//! Whether a density's total over its variate's declared bounds is 1, or at least constant.

use super::{Findings, Instance, number, short, when};
use crate::domain::Domain;
use crate::error::Error;

/// Logarithms of totals that differ by less than this are the same.
pub(super) const TOLERANCE: f64 = 2e-5;
/// Bounds on data are often only a safeguard, and do no harm while they cut off less than this share.
const HARMLESS: f64 = 0.01;

impl Instance {
    fn log_total(&self, is_summed: bool) -> f64 {
        let [low, high] = self.declared.clone().unwrap_or_else(|| Domain::real().ends());
        let (own, low) = (&self.distribution, self.distribution.just_below(&low));
        number(if is_summed { own.summed_mass(&low, &high) } else { own.log_mass(&low, &high) })
    }

    fn describe(&self, log_total: f64) -> String {
        format!("{}{}", short(log_total.exp()), when(&self.distribution))
    }
}

/// The least and the greatest of the totals that are finite, if they differ, as an error.
fn movement(instances: &[Instance], logs: &[f64]) -> Option<Error> {
    let finite = instances.iter().zip(logs.iter().copied()).filter(|pair| pair.1.is_finite());
    let (least, most) =
        (finite.clone().min_by(|a, b| a.1.total_cmp(&b.1))?, finite.max_by(|a, b| a.1.total_cmp(&b.1))?);
    (most.1 - least.1 > TOLERANCE).then(|| {
        Error::new(format!(
            "the total of {} over its variate's bounds moves with the parameters, so the posterior is wrong: it is {}, but {}",
            least.0.distribution.family.name(),
            least.0.describe(least.1),
            most.0.describe(most.1)
        ))
    })
}

/// For a built-in distribution whose variate is declared within narrower bounds than its support.
pub(super) fn of_cut(instances: &[Instance], is_data: bool) -> Option<Error> {
    let logs: Vec<f64> = instances.iter().map(|instance| instance.log_total(false)).collect();
    let matters = !is_data || 2 * logs.iter().filter(|&&log| log < -HARMLESS).count() > logs.len();
    let error = movement(instances, &logs).filter(|_| matters)?;
    Some(error.help(
        "truncate it with `T[low, high]`, or drop the bounds if values beyond them are possible".to_owned(),
    ))
}

/// A constant total other than 1 is worth a warning if it `should_be_one`, or if no bound explains it.
pub(super) fn of_custom(instances: &[Instance], should_be_one: bool, findings: &mut Findings) {
    let Some(first) = instances.first().filter(|first| first.distribution.is_custom()) else { return };
    let (own, name) = (&first.distribution, first.distribution.family.name());
    if !own.family.has_tails() || own.law().has_atoms() {
        let parts = own.law().parts(own);
        if parts.is_empty() {
            findings.unchecked.push(Error::new(format!(
                "the total of {name} was not checked: its variate is more than one number"
            )));
        }
        for position in 0..parts.len() {
            let part = |own: &Instance| Instance {
                distribution: own.distribution.law().parts(&own.distribution).swap_remove(position),
                declared: Some(Domain::real().ends()),
            };
            of_custom(&instances.iter().map(part).collect::<Vec<_>>(), should_be_one, findings);
        }
        return;
    }

    let logs: Vec<f64> = instances.iter().map(|instance| instance.log_total(true)).collect();
    let found: Vec<f64> = logs.iter().copied().filter(|log| log.is_finite()).collect();
    let problem = movement(instances, &logs).map(|error| error.help(
        "add the terms of its normalising constant that hold parameters, or declare the bounds of its support".to_owned(),
    ));
    let problem = problem.or_else(|| {
        let error = Error::new(format!(
            "{name} has no finite total over its variate's bounds, so it is not a distribution"
        ));
        let error =
            error.help("check its signs, and declare the bounds of its support on the variate".to_owned());
        logs.iter().all(|&log| log == f64::INFINITY).then_some(error)
    });
    let is_bounded = first.declared.iter().flatten().any(|end| number(Ok(end.clone())).is_finite());
    match problem {
        Some(_) if first.declared.is_none() => findings.unchecked.push(Error::new(format!(
            "the total of {name} was not checked: its variate is not a variable, so its bounds are not known"
        ))),
        Some(problem) => findings.problems.push(problem),
        None => {
            if let Some(lost) = logs.iter().position(|log| !log.is_finite()) {
                let place =
                    if found.is_empty() { String::new() } else { when(&instances[lost].distribution) };
                findings.unchecked.push(Error::new(format!(
                    "the total of {name} was not checked: its tail is too heavy to sum{place}"
                )));
            }
            if found.len() > 1 && found[0].abs() > TOLERANCE && (should_be_one || !is_bounded) {
                findings.warnings.push(Error::new(format!(
                    "the total of {name} is not 1: it is {}, which leaves the posterior right, but not the evidence or the log likelihoods",
                    short(found[0].exp())
                )));
            }
        }
    }
}
