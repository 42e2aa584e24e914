//! Faults that users of other power-law packages have met.

use priorly::tail::{Conclusion, Family, Question, Sizes};

use crate::{assert_near, power_law_from};

fn likeliest_alpha(question: &Question, sizes: &Sizes) -> Option<f64> {
    let answer = question.answer(sizes).unwrap();
    let mle = answer.tail[Family::PowerLaw]["alpha"].mle;
    // The search for xmin has a fit of its own, which must agree.
    assert_near(mle, answer.scan.iter().find(|row| row.xmin == answer.tail.xmin).unwrap().alpha, 1e-8);
    mle
}

/// Evenly spread quantiles of a power law from 1 up.
fn quantiles(alpha: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |rank| ((f64::from(rank) + 0.5) / f64::from(count)).powf(1.0 / (1.0 - alpha)))
}

#[test]
fn whole_numbers_get_the_zeta_likelihood_and_no_shortcut() {
    let rows = [(1, 70), (2, 15), (3, 6), (4, 3), (5, 2), (7, 1), (9, 1), (14, 1), (30, 1)];
    let sizes = Sizes::from_frequencies(rows.map(|(value, count)| (f64::from(value), f64::from(count))));
    assert_near(likeliest_alpha(&power_law_from(1.0), &sizes.unwrap()), 2.3562399099, 1e-9);
}

#[test]
fn xmax_is_in_the_normaliser() {
    let question = Question { xmax: Some(10.0), ..power_law_from(2.0) };
    let sizes = Sizes::from_values([2.0, 2.5, 3.0, 4.0, 6.0, 9.0]).unwrap();
    assert_near(likeliest_alpha(&question, &sizes), 1.7130669340, 1e-9);
}

#[test]
fn xmin_scales_with_the_data_and_alpha_stays() {
    let values: Vec<f64> = quantiles(2.5, 2000).map(|value| value + 2.0).collect();
    let [plain, scaled] = [1.0, 1e6].map(|unit| {
        let sizes = Sizes::from_values(values.iter().map(|value| value * unit).collect::<Vec<_>>()).unwrap();
        power_law_from(None).answer(&sizes).unwrap().tail
    });
    assert!(plain.xmin > 4.0 && scaled.xmin == plain.xmin * 1e6);
    assert_near(scaled[Family::PowerLaw]["alpha"].mean, plain[Family::PowerLaw]["alpha"].mean, 1e-9);
}

#[test]
fn alpha_has_no_cap() {
    for alpha in [1.1, 3.5, 12.0] {
        let sizes = Sizes::from_values(quantiles(alpha, 5000).collect::<Vec<_>>()).unwrap();
        assert_near(likeliest_alpha(&power_law_from(None), &sizes), alpha, 1e-3 * alpha);
    }
}

#[test]
fn the_ks_distance_looks_at_both_sides_of_a_tie() {
    let sizes = Sizes::from_values([1.0, 1.0, 1.0, 2.0, 2.0, 4.0]).unwrap().continuous();
    let answer = power_law_from(1.0).answer(&sizes).unwrap();
    assert_eq!((answer.scan[0].xmin, answer.scan[0].distance), (1.0, 0.5));
    assert_eq!(answer.conclusion, Conclusion::TooFew);
}

#[test]
fn zeros_and_negative_values_are_set_aside_and_counted() {
    let sizes = Sizes::from_values([0.0, 1.5, -3.0, 3.0, 0.0, 6.0]).unwrap();
    assert_eq!((sizes.count(), sizes.not_positive()), (6, 3));
    assert_near(likeliest_alpha(&power_law_from(1.5), &sizes), 1.0 + 1.0 / 2f64.ln(), 1e-9);
}

#[test]
fn a_rival_whose_best_member_is_the_power_law_has_no_finite_estimate() {
    // Two exponents together bend the tail upwards, as none of these rivals can.
    let sizes =
        Sizes::from_values(quantiles(2.2, 200).chain(quantiles(6.0, 200)).collect::<Vec<_>>()).unwrap();
    let answer = Question { families: Vec::new(), ..power_law_from(1.0) }.answer(&sizes).unwrap();
    for fit in &answer.tail.fits {
        let has_limit = ![Family::PowerLaw, Family::Exponential].contains(&fit.family);
        assert!(
            fit.parameters.iter().all(|own| own.mle.is_none() == has_limit && own.q5 <= own.q95),
            "{fit:?}"
        );
    }
}

#[test]
fn huge_whole_numbers_fit_as_continuous_ones_do() {
    let values: Vec<f64> = quantiles(2.0, 300).map(|value| (1e12 * value.ln_1p()).round()).collect();
    let sizes = Sizes::from_values(values).unwrap();
    let question = Question { families: Vec::new(), ..power_law_from(7e11) };
    let [whole, continuous] =
        [sizes.clone(), sizes.continuous()].map(|own| question.answer(&own).unwrap().tail);
    for fit in &continuous.fits {
        assert_near(whole[fit.family].log_evidence, fit.log_evidence, 1e-4);
    }
}
