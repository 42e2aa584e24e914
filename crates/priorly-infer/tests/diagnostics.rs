//! Diagnostics against ArviZ, and the verdict on draws that are made to order.

use priorly_infer::Draws;
use priorly_infer::diagnostics::{Summary, Undefined};
use priorly_model::{Column, Rng, Role};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// A summary of 4 chains of `len` draws, each of which `draw(chain, iteration)` gives: a divergence flag, and then the variables.
fn summary(roles: &[Role], len: usize, mut draw: impl FnMut(usize, usize) -> Vec<f64>) -> Summary {
    let columns = roles.iter().enumerate().map(|(i, &role)| Column { name: format!("x{i}"), role }).collect();
    let chains =
        (0..4).map(|chain| (0..len).flat_map(|iteration| draw(chain, iteration)).collect()).collect();
    Summary::of(&Draws::new(vec!["divergent__".to_owned()], columns, chains), Some(2)).unwrap()
}

/// A summary of `parameters` independent AR(1) series with this `correlation` between neighbouring draws.
fn autoregressive(parameters: usize, len: usize, correlation: f64) -> Summary {
    let (mut rng, mut state) = (Rng::seed_from_u64(1), vec![0.0; parameters]);
    summary(&vec![Role::Parameter; parameters], len, |_, _| {
        state
            .iter_mut()
            .for_each(|x| *x = correlation * *x + rng.sample::<f64, _>(rand_distr::StandardNormal));
        [&[0.0], state.as_slice()].concat()
    })
}

#[test]
fn diagnostics_match_arviz_at_any_scale() {
    let table: serde_json::Map<String, Value> =
        serde_json::from_str(include_str!("diagnostics.json")).unwrap();
    for (name, expected) in table {
        // Powers of two, near 1e-30 and 1e200, which keep ties as ties.
        for scale in [1.0, 2f64.powi(-100), 2f64.powi(660)] {
            let chains: Vec<Vec<f64>> = serde_json::from_value(expected["draws"].clone()).unwrap();
            let chains =
                chains.iter().map(|chain| chain.iter().flat_map(|&x| [x, x * scale]).collect()).collect();
            let column = Column { name: "x".to_owned(), role: Role::Parameter };
            let summary =
                Summary::of(&Draws::new(vec!["energy__".to_owned()], vec![column], chains), None).unwrap();
            let x = &summary["x"];
            let pairs = [
                (x.rhat, &expected["rhat"]),
                (x.ess_bulk, &expected["ess_bulk"]),
                (x.ess_tail, &expected["ess_tail"]),
                (x.mcse_mean / scale, &expected["mcse_mean"]),
                (x.mcse_sd / scale, &expected["mcse_sd"]),
                (x.q5 / scale, &expected["quantiles"][0]),
                (x.median / scale, &expected["quantiles"][1]),
                (x.q95 / scale, &expected["quantiles"][2]),
                (summary.e_bfmi[1], &expected["e_bfmi"][1]),
            ];
            for (position, (value, expected)) in pairs.into_iter().enumerate() {
                let expected = expected.as_f64().unwrap();
                assert!(
                    (value - expected).abs() <= 1e-10 * expected.abs(),
                    "{name}, figure {position}: {value} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn draws_scaled_by_1e_minus_30_have_the_same_diagnostics() {
    let mut rng = Rng::seed_from_u64(1);
    let summary = summary(&[Role::Parameter; 2], 501, |_, _| {
        [rng.random::<f64>()].map(|x| vec![0.0, x, x * 1e-30]).concat()
    });
    let (x, tiny) = (&summary["x0"], &summary["x1"]);
    assert_eq!((x.ess_bulk, x.ess_tail), (tiny.ess_bulk, tiny.ess_tail));
    // As in ArviZ, rounding decides whether the two middle draws tie when folded about the median.
    assert!((x.rhat - tiny.rhat).abs() < 1e-4, "{} and {}", x.rhat, tiny.rhat);
}

#[test]
fn constants_are_undefined_and_only_a_constant_parameter_fails() {
    let mut rng = Rng::seed_from_u64(1);
    let fixed = summary(&[Role::Parameter, Role::Fixed, Role::Derived], 500, |_, _| {
        vec![0.0, rng.random(), 1.0, 0.1]
    });
    assert!(fixed.is_trusted() && fixed.warnings.is_empty(), "{fixed:?}");
    assert_eq!(
        (fixed["x2"].undefined, fixed["x2"].mean, fixed["x2"].sd),
        (Some(Undefined::Constant), 0.1, 0.0)
    );
    assert!(fixed["x1"].rhat.is_nan() && fixed["x1"].ess_bulk.is_nan());
    assert_eq!(
        summary(&[Role::Parameter], 500, |_, _| vec![0.0, 1.0]).failures,
        ["x0 can't be judged: every draw is the same"]
    );
}

#[test]
fn a_frozen_chain_is_named() {
    let mut rng = Rng::seed_from_u64(1);
    let summary =
        summary(&[Role::Parameter], 500, |chain, _| vec![0.0, if chain == 2 { 0.5 } else { rng.random() }]);
    assert!(
        summary.failures.iter().any(|failure| failure.starts_with("x0 never moved in chain 3.")),
        "{summary:?}"
    );
}

#[test]
fn a_fixed_length_warns_above_an_rhat_of_1_01_and_fails_above_1_05() {
    let shifted = |role, shift: f64| {
        let mut rng = Rng::seed_from_u64(1);
        summary(&[role], 2000, |chain, _| vec![0.0, rng.random::<f64>() + shift * f64::from(chain == 0)])
    };
    let (slightly, badly, derived) =
        (shifted(Role::Parameter, 0.11), shifted(Role::Parameter, 0.5), shifted(Role::Derived, 0.5));
    assert!(slightly.warnings[0].starts_with("R-hat is above 1.01 for x0"), "{slightly:?}");
    assert!(slightly.failures.iter().all(|failure| !failure.contains("R-hat")), "{slightly:?}");
    assert!(badly.failures[0].starts_with("R-hat is above 1.05 for x0"), "{badly:?}");
    assert!(
        derived.is_trusted() && derived.warnings[0].starts_with("R-hat is above 1.01 for x0"),
        "{derived:?}"
    );
}

#[test]
fn divergences_warn_up_to_one_in_a_thousand() {
    let diverging = |count: usize| {
        let mut rng = Rng::seed_from_u64(1);
        summary(&[Role::Parameter], 1000, |chain, iteration| {
            vec![f64::from(chain == 0 && iteration < count), rng.random()]
        })
    };
    assert!(diverging(4).is_trusted() && diverging(4).warnings == ["4 of 4000 draws diverged"]);
    assert!(diverging(5).failures[0].starts_with("5 of 4000 draws diverged"));
}

#[test]
fn antithetic_chains_are_judged_by_the_noise_in_their_spread() {
    let summary = autoregressive(3000, 1000, -0.8);
    assert!(summary.variables.iter().any(|variable| variable.rhat > 1.01));
    assert!(
        summary.is_trusted() && summary.warnings.len() == 1,
        "{:?} {:?}",
        summary.failures,
        summary.warnings
    );
}

#[test]
fn many_parameters_widen_the_limit_to_what_chance_gives() {
    let summary = autoregressive(1500, 500, 0.35);
    assert!(summary.variables.iter().any(|variable| variable.rhat > 1.01));
    assert!(
        summary.is_trusted() && summary.warnings.len() == 1,
        "{:?} {:?}",
        summary.failures,
        summary.warnings
    );
    assert!(
        summary.warnings[0].starts_with("with 1500 parameters, chance alone can give an R-hat of 1.02"),
        "{:?}",
        summary.warnings
    );
}
