//! What the analysis finds.

use std::collections::BTreeMap;

use super::band::Posterior;
use super::family::Family;

/// A family fits if its p-value is at least this.
pub(super) const LEAST_P_VALUE: f64 = 0.1;
/// With fewer items than this, almost anything fits.
pub(super) const FEWEST_ITEMS: f64 = 50.0;
/// The log Bayes factor by which one family beats another.
const DECISIVE: f64 = 3.0;

/// The answer to a [`Question`](super::Question).
#[derive(Clone, Debug)]
pub struct Answer {
    /// Every family, on the tail from xmin up.
    pub tail: Comparison,
    /// The longer tails that rivals fit or nearly fit, longest first, with the power law beside them.
    pub lower: Vec<Comparison>,
    /// The lowest size from which each family fits, if any does. It is empty if xmin was given.
    pub fits_from: BTreeMap<Family, f64>,
    /// The 5% and 95% quantiles of the power law's α when the items are resampled and xmin is chosen again.
    pub alpha_with_xmin: Option<[f64; 2]>,
    /// The likeliest power law from xmin, and from some others.
    pub scan: Vec<ScanRow>,
    /// How many items were left out because they are beyond xmax.
    pub above_xmax: u64,
    /// The gist of the verdict.
    pub conclusion: Conclusion,
    /// What it all comes to, in plain words.
    pub verdict: String,
    /// The seed of the replicates.
    pub seed: u64,
    /// What to know, though the results can still be used.
    pub warnings: Vec<String>,
    /// Why the results can't be trusted.
    pub failures: Vec<String>,
}

/// The gist of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// A power law fits, and no rival does better.
    PowerLaw,
    /// This family fits from lower down than the power law, or beats it on its own tail.
    Rival(Family),
    /// The power law doesn't fit.
    NoPowerLaw,
    /// The tail is too short to tell.
    TooFew,
    /// The power law's fit was not tested.
    Untested,
}

/// Some families, fitted to the same tail.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Where the tail starts.
    pub xmin: f64,
    /// How many items it has.
    pub count: u64,
    /// Each family's fit.
    pub fits: Vec<FamilyFit>,
}

/// One family's fit to a tail, given its xmin.
#[derive(Clone, Debug)]
pub struct FamilyFit {
    /// The family.
    pub family: Family,
    /// Its parameters.
    pub parameters: Vec<Estimate>,
    /// The logarithm of the tail's probability, or density, under the stated priors.
    pub log_evidence: f64,
    /// The same under priors ten times wider.
    pub log_evidence_wide: f64,
    /// The chance that data from this family would fit it as badly, if that was tested.
    pub p_value: Option<f64>,
    /// The test that gave the p-value, unless that was the bootstrap.
    pub g_test: Option<GTest>,
    /// The chances of reaching the size that was asked about, allowing for the parameters' uncertainty.
    pub exceed: Option<Chances>,
    /// The same at the maximum likelihood estimate, which is too sure of itself.
    pub exceed_at_mle: Option<Chances>,
    pub(super) posterior: Posterior,
}

/// A parameter's posterior, and its maximum likelihood estimate.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Its name, such as `alpha`.
    pub name: &'static str,
    /// The posterior mean.
    pub mean: f64,
    /// The posterior standard deviation.
    pub sd: f64,
    /// The posterior's 5% quantile.
    pub q5: f64,
    /// The posterior's 95% quantile.
    pub q95: f64,
    /// There is none if the likelihood is highest in a limit, as when a lognormal becomes a power law.
    pub mle: Option<f64>,
}

/// A likelihood-ratio test of a family against some bins.
#[derive(Clone, Copy, Debug)]
pub struct GTest {
    /// Twice the log likelihood by which its best member falls short of a perfect fit.
    pub g_squared: f64,
    /// The bins, less one and less the parameters.
    pub degrees_of_freedom: usize,
    /// The chance of as large a G².
    pub p_value: f64,
    /// Whether that was simulated, because some counts are too small for χ².
    pub is_simulated: bool,
}

/// The chances of reaching a size.
#[derive(Clone, Copy, Debug)]
pub struct Chances {
    /// That one new item does, of all items and not only the tail's.
    pub one: f64,
    /// That any does, among as many items again.
    pub any: f64,
}

/// The likeliest power law from one xmin up.
#[derive(Clone, Copy, Debug)]
pub struct ScanRow {
    /// Where the tail starts.
    pub xmin: f64,
    /// How many items it has.
    pub count: u64,
    /// The maximum likelihood estimate of α.
    pub alpha: f64,
    /// Its standard error.
    pub standard_error: f64,
    /// The two-sided Kolmogorov-Smirnov distance.
    pub distance: f64,
    /// For bins, the G-test's p-value.
    pub p_value: Option<f64>,
}

impl Answer {
    /// Whether the results can be relied on.
    pub fn is_trusted(&self) -> bool {
        self.failures.is_empty()
    }

    /// Each family that is not ruled out, with the longest tail that it fits.
    pub fn fitting(&self) -> Vec<(&Comparison, &FamilyFit)> {
        let mut found: Vec<(&Comparison, &FamilyFit)> = Vec::new();
        for tail in self.lower.iter().chain([&self.tail]) {
            let is_main = std::ptr::eq(tail, &self.tail);
            for fit in tail.fits.iter().filter(|fit| if is_main { !fit.is_ruled_out() } else { fit.fits() }) {
                if found.iter().all(|own| own.1.family != fit.family) {
                    found.push((tail, fit));
                }
            }
        }
        found
    }

    /// The least and the greatest chances of reaching the size, among the families that are not ruled out.
    pub fn exceed_range(&self) -> Option<[Chances; 2]> {
        let all: Vec<Chances> = self.fitting().iter().filter_map(|own| own.1.exceed).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            all.iter().copied().reduce(|a, b| Chances { one: pick(a.one, b.one), any: pick(a.any, b.any) })
        };
        Some([extreme(f64::min)?, extreme(f64::max)?])
    }
}

impl Comparison {
    /// This family's fit, if it was among them.
    pub fn get(&self, family: Family) -> Option<&FamilyFit> {
        self.fits.iter().find(|fit| fit.family == family)
    }

    /// The family that beats every other, if one does.
    pub fn winner(&self) -> Option<Family> {
        let beats_all =
            |fit: &&FamilyFit| self.fits.iter().all(|other| other.family == fit.family || fit.beats(other));
        self.fits.iter().filter(|_| self.fits.len() > 1).find(beats_all).map(|fit| fit.family)
    }
}

impl FamilyFit {
    /// Whether it passed its test, with a p-value of 0.1 or more.
    pub fn fits(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value >= LEAST_P_VALUE)
    }

    /// Whether it was tested, and failed.
    pub fn is_ruled_out(&self) -> bool {
        self.p_value.is_some() && !self.fits()
    }

    /// Whether its log Bayes factor over another family on the same tail exceeds 3, under the wider priors too.
    pub fn beats(&self, other: &FamilyFit) -> bool {
        self.log_evidence - other.log_evidence > DECISIVE
            && self.log_evidence_wide - other.log_evidence_wide > DECISIVE
    }
}

impl std::ops::Index<Family> for Comparison {
    type Output = FamilyFit;

    fn index(&self, family: Family) -> &FamilyFit {
        self.get(family).unwrap_or_else(|| panic!("{family} was not fitted from {} up", self.xmin))
    }
}

impl std::ops::Index<&str> for FamilyFit {
    type Output = Estimate;

    fn index(&self, name: &str) -> &Estimate {
        let found = self.parameters.iter().find(|own| own.name == name);
        found.unwrap_or_else(|| panic!("{} has no parameter called `{name}`", self.family))
    }
}
