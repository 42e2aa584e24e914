//! GitHub in February 2013, against figures from closed forms and quadrature.

use std::path::Path;

use priorly::distributions::{exponential, lognormal, normal, pareto, uniform};
use priorly::files::{Layout, read_sizes};
use priorly::tail::{Conclusion, Family, Question, Sizes};
use priorly::{GridSettings, Infer, Model, OptimizeSettings};

use crate::{assert_near, power_law_from};

fn github(measure: &str) -> Sizes {
    let path = format!("{}/../../examples/github_{measure}.csv", env!("CARGO_MANIFEST_DIR"));
    read_sizes(Path::new(&path), Layout::AtLeast, &[]).unwrap()
}

#[test]
fn posteriors_evidence_and_fit_from_given_edges() {
    use Family::{PowerLaw, YuleSimon};
    let rows = [
        ("stars", 1.0, YuleSimon, 1.6003319203, 0.0017344515, -1739195.685806, 139371.8, 14),
        ("stars", 8.0, YuleSimon, 0.8919492796, 0.0028422376, -159844.046015, 625.5, 11),
        ("stars", 1024.0, YuleSimon, 1.6719907719, 0.0598709589, -792.853702, 3.6, 4),
        ("forks", 1.0, YuleSimon, 1.0906659951, 0.0024224524, -441334.946427, 334.6, 14),
        ("stars", 1.0, PowerLaw, 2.4952031099, 0.0011971039, -1718145.454651, 97270.8, 14),
        ("stars", 512.0, PowerLaw, 2.4284949225, 0.0320817365, -2259.548139, 32.8, 5),
        ("stars", 1024.0, PowerLaw, 2.6716452076, 0.0598293628, -792.857374, 3.6, 4),
    ];
    for (measure, xmin, family, mean, sd, log_evidence, g_squared, freedom) in rows {
        let answer =
            Question { families: vec![family], ..power_law_from(xmin) }.answer(&github(measure)).unwrap();
        let (fit, test) = (&answer.tail[family], answer.tail[family].g_test.unwrap());
        assert_near(fit.parameters[0].mean, mean, 1e-9);
        assert_near(fit.parameters[0].sd, sd, 1e-9);
        assert_near(fit.log_evidence, log_evidence, 1e-6);
        assert_near(test.g_squared, g_squared, 0.05);
        assert_eq!(test.degrees_of_freedom, freedom);
    }
}

#[test]
fn the_stars_are_lognormal_from_lower_down_than_they_are_a_power_law() {
    let question = Question { exceed: Some(72_000.0), seed: Some(1), ..Question::default() };
    let answer = question.answer(&github("stars")).unwrap();
    assert_eq!((answer.tail.xmin, answer.tail.count, answer.tail.winner()), (1024.0, 872, None));
    assert_eq!(answer.conclusion, Conclusion::Rival(Family::Lognormal));
    assert!(answer.verdict.starts_with("A lognormal fits from 256 up"), "{}", answer.verdict);
    assert!(
        answer.verdict.contains("not ruled out above 1024") && answer.verdict.contains("α = 2.67 ± 0.06")
    );
    assert_near(answer.tail[Family::PowerLaw].exceed.unwrap().any, 0.513, 5e-4);

    let tail = answer.lower.iter().find(|tail| tail.xmin == 256.0).unwrap();
    let lognormal = &tail[Family::Lognormal];
    assert_near(lognormal["mu"].mle, 3.8338929, 1e-6);
    assert_near(lognormal["sigma"].mle, 1.6093762, 1e-6);
    assert_near(lognormal.g_test.unwrap().g_squared, 1.1, 0.05);
    assert_near(lognormal.log_evidence - tail[Family::PowerLaw].log_evidence, 50.0, 2.0);
    assert_near(lognormal.exceed_at_mle.unwrap().any, 0.076, 5e-4);
    assert!((0.076..0.1).contains(&lognormal.exceed.unwrap().any));

    let [least, most] = answer.exceed_range().unwrap();
    assert!(
        least.any < 0.1
            && most.any > 0.5
            && answer.fitting().iter().all(|own| own.1.family != Family::Exponential)
    );
    let nearest = answer.scan.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap();
    assert_eq!(nearest.count, 22);
}

#[test]
fn between_8_and_128_stars_the_tail_is_far_flatter() {
    let answer = Question { xmax: Some(128.0), ..power_law_from(8.0) }.answer(&github("stars")).unwrap();
    assert_eq!((answer.tail.count, answer.above_xmax), (106_973 - 9239, 9239));
    assert_near(answer.tail[Family::PowerLaw]["beta"].mean, -0.9, 0.05);
}

/// P(X ≥ k) = k^β for 50,000 draws of a Pareto, with and without the one that is above 99.
#[test]
fn the_survival_model_of_a_pareto_sample() {
    let at_least: Vec<f64> = serde_json::from_str(include_str!("pareto_sample.json")).unwrap();
    let edges: Vec<f64> = (1..100).map(f64::from).chain([f64::INFINITY]).collect();
    let cases = [
        (0.0, -2.5143827482, 0.0125073831, -2.5143077513, -33987.503943),
        (1.0, -2.5136641600, 0.0125030745, -2.5135892001, -33999.056182),
    ];
    for (above, mean, sd, mode, log_evidence) in cases {
        let counts: Vec<f64> = at_least.windows(2).map(|pair| pair[0] - pair[1]).chain([above]).collect();
        let mut model = Model::new();
        let beta = model.param("beta", uniform(-100, 100)).unwrap();
        model.observe("counts", pareto(1, -beta).binned(edges.clone()), counts).unwrap();
        let fit = model.grid(&GridSettings::default()).unwrap();
        assert_near(fit["beta"].mean, mean, 1e-9);
        assert_near(fit["beta"].sd, sd, 1e-9);
        assert_near(fit.log_evidence.ok(), log_evidence, 1e-6);
        let settings = OptimizeSettings { seed: Some(1), ..OptimizeSettings::default() };
        assert_near(model.optimize(&settings).unwrap()["beta"].mode, mode, 1e-7);
    }
    let sizes = Sizes::from_at_least(edges.into_iter().zip(at_least)).unwrap();
    let answer = Question { bootstrap: 200, ..power_law_from(None) }.answer(&sizes).unwrap();
    assert_eq!((answer.tail.xmin, answer.conclusion), (1.0, Conclusion::PowerLaw));
    assert_near(answer.tail[Family::PowerLaw]["beta"].mle, -2.5135892001, 1e-7);
}

/// The grid's climbs from far starts stretch their frames by many powers of ten, and must still agree.
#[test]
fn the_grid_finds_one_peak_for_a_lognormal_tail() {
    let edges: Vec<f64> = (8..16).map(|power| 2f64.powi(power)).chain([f64::INFINITY]).collect();
    let mut model = Model::new();
    let spread = model.param("spread", exponential(0.5)).unwrap();
    let slope = model.param("slope", normal(0, 5.0 / &spread)).unwrap();
    let bend = spread.square().recip();
    let tail = lognormal(256f64.ln() - slope / &bend, bend.sqrt().recip()).truncated(256, f64::INFINITY);
    model.observe("counts", tail.binned(edges), [2428, 1278, 586, 202, 62, 17, 4, 1]).unwrap();
    let fit = model.grid(&GridSettings::default()).unwrap();
    assert!(fit.is_trusted() && fit.warnings.is_empty(), "{:?} {:?}", fit.failures, fit.warnings);
}
