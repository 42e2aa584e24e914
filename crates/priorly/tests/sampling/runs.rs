//! Seeds, threads, restarts, rejections and interruptions.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use priorly::{Batch, Column, Failure, Infer, InferError, Monitor, Settings, Sink};

use crate::{assert_means, fit, model};

const NORMAL: &str = "parameters { real x; } model { x ~ std_normal(); } generated quantities { real noise = std_normal_rng(); }";

#[test]
fn chains_and_seeds_differ() {
    let (first, second) = (fit(NORMAL, 1), fit(NORMAL, 2));
    for name in ["x", "noise"] {
        let mut starts: Vec<f64> = [&first, &second]
            .iter()
            .flat_map(|fit| fit.draws.get(name).unwrap().into_iter().step_by(500))
            .collect();
        starts.sort_by(f64::total_cmp);
        assert!(starts.len() == 16 && starts.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn generated_quantities_leave_the_parameters_draws_alone() {
    assert_eq!(
        fit(NORMAL, 1).draws.get("x"),
        fit(NORMAL.split("generated").next().unwrap(), 1).draws.get("x")
    );
}

#[test]
fn explicit_lengths_are_kept() {
    for (chains, warmup, draws) in [(1, 0, 5), (3, 7, 31), (11, 333, 20)] {
        let settings = Settings { chains, warmup: Some(warmup), draws: Some(draws), ..Settings::seeded(1) };
        let fit = model(NORMAL).sample(&settings).unwrap();
        let was_restarted = fit.summary.warnings.iter().any(|warning| warning.contains("restarted"));
        assert_eq!((fit.draws.chains(), fit.draws.len()), (chains, draws));
        assert!(fit.warmup == warmup || was_restarted);
        assert!(
            fit.summary
                .failures
                .iter()
                .any(|failure| failure.contains("fewer than 400 effective draws of x"))
        );
    }
}

#[test]
fn a_model_with_no_parameters_simulates() {
    assert_means(&fit("generated quantities { int k = binomial_rng(10, 0.3); }", 1), &[("k", 3.0)]);
}

#[test]
fn rejections_are_counted_by_line_and_divergences_restart_twice() {
    let text = "parameters { real x; }\nmodel {\nx ~ std_normal();\nif (x > 1) reject(\"too high\");\n1 ~ exponential(x + 2);\n}";
    let summary = fit(text, 1).summary;
    let count = |part: &str| summary.warnings.iter().filter(|warning| warning.contains(part)).count();
    assert_eq!(count("were discarded and the run restarted"), 2, "{summary:?}");
    assert_eq!(
        (count("line 4: "), count("points were rejected (rejected: too high)")),
        (1, 1),
        "{summary:?}"
    );
    assert_eq!((count("line 5: "), count("(`x + 2` must be above 0")), (1, 1), "{summary:?}");
    assert!(summary.failures.iter().any(|failure| failure.contains("even with a smaller step")));
}

#[test]
fn a_generated_quantity_that_fails_is_nan_and_is_counted() {
    let fit = fit(
        "parameters { real x; } model { x ~ normal(2, 1); }\ngenerated quantities { int k = poisson_rng(x); }",
        1,
    );
    let (x, k) = (fit.draws.get("x").unwrap(), fit.draws.get("k").unwrap());
    assert!(x.iter().zip(&k).all(|(x, k)| (*x < 0.0) == k.is_nan()));
    let expected = format!(
        "test.stan, line 2: the generated quantities of {} draws are NaN",
        k.iter().filter(|k| k.is_nan()).count()
    );
    assert!(fit.summary.is_trusted() && fit.summary.warnings[0].starts_with(&expected), "{:?}", fit.summary);
}

/// Stops the run after its first batch.
struct Stopper(Arc<Monitor>, usize);

impl Sink for Stopper {
    fn begin(&mut self, _: &[String], _: &[Column]) -> Result<(), Failure> {
        Ok(())
    }

    fn write(&mut self, batch: &Batch<'_>) -> Result<(), Failure> {
        self.1 += batch.chains[0].len() / batch.width;
        self.0.stop.store(true, Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn a_stopped_run_keeps_its_draws_so_far() {
    let monitor = Arc::new(Monitor::default());
    let settings = Settings { draws: Some(1_000_000), monitor: Some(monitor.clone()), ..Settings::seeded(1) };
    let mut sink = Stopper(monitor, 0);
    let fit = model(NORMAL).sample_into(&settings, &mut sink).unwrap();
    assert!(fit.is_interrupted && fit.draws.len() == sink.1 && sink.1 < 1_000_000);
    assert_means(&fit, &[("x", 0.0)]);
    assert!(matches!(model(NORMAL).sample(&settings), Err(InferError::Interrupted)));
}

#[test]
fn rows_that_threads_share_give_the_same_draws_and_the_right_gradient() {
    let text = "transformed data { int N = 70000; matrix[N, 2] x; array[N] int g;
            for (n in 1:N) { x[n] = [sin(n), cos(n)]; g[n] = n % 9 + 1; } }
        parameters { vector[2] b; vector[9] a; } model { target += -sum(exp(x * b + a[g])) + sum(a) * 7000; }";
    let (model, point) = (model(text), Vec::from_iter((0..11).map(|own| 0.1 * f64::from(own))));
    let (mut total, mut slopes) =
        (7000.0 * point[2..].iter().sum::<f64>(), [vec![0.0; 2], vec![7000.0; 9]].concat());
    for n in 1..=70_000 {
        let (x, group) = ((n as f64).sin_cos(), 2 + n % 9);
        let term = (x.0 * point[0] + x.1 * point[1] + point[group]).exp();
        total -= term;
        [(0, x.0), (1, x.1), (group, 1.0)].into_iter().for_each(|(at, factor)| slopes[at] -= factor * term);
    }
    let (density, is_near) = (model.density(), |a: f64, b: f64| (a - b).abs() < 1e-6);
    let (value, gradient) = density.at(&point).unwrap();
    assert!(density.program().shards() == 4 && is_near(value, total));
    assert!(gradient.iter().zip(slopes).all(|(own, exact)| is_near(*own, exact)), "{gradient:?}");
    let draws = |threads| {
        let settings = Settings {
            chains: 3,
            warmup: Some(12),
            draws: Some(4),
            most_depth: 3,
            threads: Some(threads),
            ..Settings::seeded(1)
        };
        model.sample(&settings).unwrap().draws.get("b[1]")
    };
    assert!(draws(1) == draws(2) && draws(1) == draws(9));
}
