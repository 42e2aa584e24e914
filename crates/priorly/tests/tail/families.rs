//! Every family on every kind of data, against `tools/tail_references.py`.

use priorly::tail::{Family, Question, Sizes};
use serde_json::Value;

use crate::{assert_near, power_law_from};

const EDGES: [f64; 9] = [3.0, 5.0, 8.0, 13.0, 21.0, 34.0, 55.0, 89.0, 144.0];

fn references() -> (Value, Vec<f64>) {
    let references: Value = serde_json::from_str(include_str!("families.json")).unwrap();
    let values = serde_json::from_value(references["values"].clone()).unwrap();
    (references, values)
}

fn check(kind: &str, sizes: impl Fn(Vec<f64>, f64) -> Sizes) {
    let (references, values) = references();
    for xmax in [None, Some(144.0)] {
        let limit = xmax.unwrap_or(f64::INFINITY);
        let question = Question { xmax, families: Vec::new(), ..power_law_from(3.0) };
        let answer = question.answer(&sizes(values.clone(), limit)).unwrap();
        assert!(answer.is_trusted() && answer.tail.fits.len() == 5 + usize::from(kind != "continuous"));
        for fit in &answer.tail.fits {
            let key = format!("{kind} {limit:?} {}", fit.family.name());
            println!("{key}");
            let expected = &references[key];
            assert_near(fit.log_evidence, expected["log_evidence"].as_f64().unwrap(), 1e-5);
            assert_near(fit.log_evidence_wide, expected["log_evidence_wide"].as_f64().unwrap(), 1e-5);
            for own in fit.parameters.iter().filter(|own| own.name != "beta") {
                let [mean, sd, mle]: [f64; 3] = serde_json::from_value(expected[own.name].clone()).unwrap();
                assert_near(own.mle, mle, 1e-5 * mle.abs());
                // Below an xmax, a Weibull's scale has no finite mean.
                if own.name != "scale" || xmax.is_none() {
                    assert_near(own.mean, mean, 1e-4 * sd);
                    assert_near(own.sd, sd, 1e-4 * sd);
                }
            }
        }
    }
}

#[test]
fn continuous_values() {
    check("continuous", |values, _| Sizes::from_values(values).unwrap());
}

#[test]
fn whole_numbers() {
    check("discrete", |values, _| {
        Sizes::from_values(values.into_iter().map(f64::floor).collect::<Vec<_>>()).unwrap()
    });
}

#[test]
fn bins() {
    check("bins", |values, xmax| {
        let thresholds = EDGES.into_iter().filter(|&edge| edge < 144.0 || edge == xmax);
        let reaching = |edge: f64| (edge, values.iter().filter(|&&value| value >= edge).count() as f64);
        Sizes::from_at_least(thresholds.map(reaching)).unwrap()
    });
}

#[test]
fn units_change_no_bayes_factor() {
    let answer = |unit: f64| {
        let sizes = Sizes::from_values(references().1.iter().map(|value| value * unit).collect::<Vec<_>>());
        let question = Question { families: Vec::new(), ..power_law_from(3.0 * unit) };
        question.answer(&sizes.unwrap().continuous()).unwrap().tail
    };
    let (plain, scaled) = (answer(1.0), answer(1e9));
    for (plain_fit, scaled_fit) in plain.fits.iter().zip(&scaled.fits) {
        assert_near(scaled_fit.log_evidence + plain.count as f64 * 1e9f64.ln(), plain_fit.log_evidence, 1e-5);
    }
    assert_eq!(scaled.winner(), Some(Family::Lognormal));
}
