//! Puts the findings in plain words.

use priorly_model::readable;

use super::answer::{Comparison, Conclusion, FEWEST_ITEMS, FamilyFit};
use super::family::Family;

/// A phrase that starts with "a" or "an", to start a sentence.
fn capitalised(phrase: &str) -> String {
    phrase.replacen('a', "A", 1)
}

/// As in "a lognormal, a Weibull or an exponential".
fn listed(mut names: Vec<String>, conjunction: &str) -> String {
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} {conjunction} {last}", names.join(", ")) }
}

/// Its xmin, to seven digits unless it is whole.
fn start_of(&Comparison { xmin, .. }: &Comparison) -> String {
    readable(format!("{xmin:.6e}").parse().ok().filter(|_| xmin.fract() != 0.0).unwrap_or(xmin))
}

/// As in "(872 items, p = 0.47)".
fn support(tail: &Comparison, fit: &FamilyFit) -> String {
    let p_value = match fit.p_value {
        None => String::new(),
        Some(p_value) if p_value < 0.001 => ", p < 0.001".to_owned(),
        Some(p_value) => format!(", p = {p_value:.*}", if p_value < 0.1 { 3 } else { 2 }),
    };
    format!("({} items{p_value})", tail.count)
}

fn exponent(power_law: &FamilyFit) -> String {
    let alpha = power_law["alpha"];
    let places = (-alpha.sd.log10().floor()).clamp(2.0, 8.0) as usize;
    format!("α = {:.places$} ± {:.places$} (β = {:.places$})", alpha.mean, alpha.sd, 1.0 - alpha.mean)
}

/// The rivals that fit a tail, with the best evidence first.
fn fitting_rivals(tail: &Comparison) -> Vec<&FamilyFit> {
    let mut rivals: Vec<_> =
        tail.fits.iter().filter(|fit| fit.family != Family::PowerLaw && fit.fits()).collect();
    rivals.sort_by(|a, b| b.log_evidence.total_cmp(&a.log_evidence));
    rivals
}

/// A rival, on a tail that it fits.
#[derive(Clone, Copy)]
struct Lead<'a> {
    tail: &'a Comparison,
    fit: &'a FamilyFit,
}

impl<'a> Lead<'a> {
    fn best_on(tail: &'a Comparison) -> Option<Lead<'a>> {
        fitting_rivals(tail).first().map(|fit| Lead { tail, fit })
    }

    fn winner_on(tail: &'a Comparison) -> Option<Lead<'a>> {
        tail.winner()
            .filter(|&family| family != Family::PowerLaw)
            .map(|family| Lead { tail, fit: &tail[family] })
    }

    fn beats_power_law(&self) -> bool {
        self.tail.get(Family::PowerLaw).is_none_or(|own| self.fit.beats(own))
    }

    /// One bin more or less is often luck. So a rival from higher up takes the lead if it has the better
    /// evidence there, unless the leader beats it lower down.
    fn or_later(self, later: Lead<'a>) -> Lead<'a> {
        let there = self.tail.get(later.fit.family);
        if there.is_some_and(|there| !there.fits() && !self.fit.beats(there)) { later } else { self }
    }

    /// That it fits, how it compares with the power law, and which others fit any of these `tails`.
    fn describe<'b>(self, tails: impl IntoIterator<Item = &'b Comparison>) -> String {
        let Lead { tail, fit } = self;
        let beaten = tail.get(Family::PowerLaw).filter(|own| fit.beats(own)).map_or(String::new(), |own| {
            format!(
                ", and beats a power law there by {:.1} in log evidence",
                fit.log_evidence - own.log_evidence
            )
        });
        let (mut named, mut others) = (vec![fit.family], Vec::new());
        for (tail, other) in
            tails.into_iter().flat_map(|tail| fitting_rivals(tail).into_iter().map(move |own| (tail, own)))
        {
            if !named.contains(&other.family) {
                named.push(other.family);
                others.push(format!("{} from {}", other.family, start_of(tail)));
            }
        }
        let others = match others.len() {
            0 => String::new(),
            count => format!(
                " {} {} too.",
                capitalised(&listed(others, "and")),
                if count == 1 { "fits" } else { "fit" }
            ),
        };
        let (name, from) = (capitalised(&fit.family.to_string()), start_of(tail));
        let fits = if fit.fits() { "fits" } else { "nearly fits" };
        format!("{name} {fits} from {from} up {}{beaten}.{others}", support(tail, fit))
    }
}

/// What the power law's own test shows, with no rival to lead.
fn of_power_law(tail: &Comparison, own: &FamilyFit) -> (Conclusion, String) {
    let (from, support, exponent) = (start_of(tail), support(tail, own), exponent(own));
    if (tail.count as f64) < FEWEST_ITEMS {
        let text =
            format!("There are too few values to tell whether a power law fits from {from} up {support}.");
        return (Conclusion::TooFew, text);
    }
    if own.p_value.is_none() {
        let text = format!(
            "If a power law holds from {from} up {support}, then {exponent}. Its fit was not tested."
        );
        return (Conclusion::Untested, text);
    }
    if own.is_ruled_out() {
        return (
            Conclusion::NoPowerLaw,
            format!("There is no power law: it doesn't fit from {from} up {support}."),
        );
    }
    let better = tail.fits.iter().filter(|rival| rival.beats(own));
    if let Some(rival) =
        better.max_by(|a, b| a.log_evidence.total_cmp(&b.log_evidence)).filter(|rival| !rival.fits())
    {
        let name = rival.family;
        let text = format!(
            "There is probably no power law. It passes its test from {from} up {support}, with {exponent}, but {name} beats it there, though that doesn't fit either."
        );
        return (Conclusion::NoPowerLaw, text);
    }
    let alike: Vec<_> = fitting_rivals(tail)
        .into_iter()
        .filter(|rival| !own.beats(rival))
        .map(|rival| rival.family.to_string())
        .collect();
    let rivals = match tail.winner() {
        Some(Family::PowerLaw) => " It beats every rival.".to_owned(),
        _ if alike.is_empty() => String::new(),
        _ => format!(" These values can't tell it from {}.", listed(alike, "or")),
    };
    (Conclusion::PowerLaw, format!("A power law fits from {from} up {support}, with {exponent}.{rivals}"))
}

/// The verdict on the main `tail`, given those from `lower` down that rivals fit.
pub(super) fn verdict(tail: &Comparison, lower: &[Comparison], is_binned: bool) -> (Conclusion, String) {
    let (here, from) = (Lead::best_on(tail), start_of(tail));
    let is_short = (tail.count as f64) < FEWEST_ITEMS;
    // The KS distance often puts xmin above where a true power law starts, and a rival that mimics one then
    // fits from lower down. So for raw values it must also beat the power law there.
    let further = lower
        .iter()
        .filter_map(|own| Lead::best_on(own).or(Lead::winner_on(own)))
        .filter(|own| is_binned || own.beats_power_law());
    let lead = match further.reduce(Lead::or_later) {
        Some(own) => Some((own.fit.family, own.describe(lower))),
        None => here
            .filter(|own| !is_short && own.beats_power_law())
            .map(|own| (own.fit.family, own.describe([tail]))),
    };

    let Some(power_law) = tail.get(Family::PowerLaw) else {
        return match lead {
            Some((family, text)) => (Conclusion::Rival(family), text),
            None if is_short || tail.fits.iter().all(|fit| fit.p_value.is_none()) => {
                (Conclusion::TooFew, format!("There are too few values to tell what fits from {from} up."))
            }
            None => (Conclusion::Untested, format!("No family that was tried fits from {from} up.")),
        };
    };
    match (lead, of_power_law(tail, power_law), here) {
        (Some((family, lead)), (Conclusion::PowerLaw, _), _) => {
            let (support, exponent) = (support(tail, power_law), exponent(power_law));
            let text =
                format!("{lead} A power law is only not ruled out above {from} {support}, where {exponent}.");
            (Conclusion::Rival(family), text)
        }
        (Some((family, lead)), (_, text), _) => (Conclusion::Rival(family), format!("{lead} {text}")),
        (None, (Conclusion::NoPowerLaw, text), Some(rival)) => {
            (Conclusion::NoPowerLaw, format!("{text} {}", rival.describe([tail])))
        }
        (None, alone, _) => alone,
    }
}
