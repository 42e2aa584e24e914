//! Code whose course depends on the point or on a draw, and what it says on the way.

use priorly_model::{Cause, Error};
use priorly_stan::Data;

use crate::{assert_close, assert_same, at, bind, draws, model};

#[test]
fn loops_and_recursion_may_end_where_the_parameters_say() {
    let functions = "functions {
        real root(real x) { real y = x; while (1) { if (abs(y * y - x) < 1e-14 * x) return y; y = (y + x / y) / 2; } }
        real halved(real x) { if (x < 1) return x; return halved(x / 2); }
        vector counted(real x) { int n = to_int(x); vector[n] v; for (i in 1:n) v[i] = x * i; return v; }
    } parameters { real<lower=9> x; real<lower=20, upper=21> w; }";
    for (open, closed) in [
        ("real y = x; while (y > 1) y /= 2; target += y;", "target += x / 16;"),
        ("for (n in 1:8) n ~ normal(root(x * n), 1);", "for (n in 1:8) n ~ normal(sqrt(x * n), 1);"),
        ("target += halved(x) + (w > 30 ? root(-1) : halved(w));", "target += x / 16 + w / 32;"),
        ("target += sum(counted(w));", "target += 210 * w;"),
        (
            "vector[to_int(w)] v = rep_vector(x, 20); v ~ normal(w, 1);",
            "target += 20 * normal_lpdf(x | w, 1);",
        ),
        (
            "vector[7] v; for (n in 1:7) { v[n] = x; while (v[n] < w * n) v[n] += 200; } target += v;",
            "target += 7 * x + 1400;",
        ),
        ("real t = 0; while (t < w) { t += x; 1 ~ poisson(t); }", "1 ~ poisson(x); 1 ~ poisson(2 * x);"),
    ] {
        assert_same(&format!("{functions} model {{ {open} }}"), &format!("{functions} model {{ {closed} }}"));
    }
    let rejecting = "real y = x; while (y > 1) { y -= 1; if (y > 5) reject(y); } target += y;";
    assert_eq!((at(rejecting, 3.5), at(rejecting, 9.0).0), ((0.5, 1.0), f64::NEG_INFINITY));
}

#[test]
fn a_loop_may_draw_until_it_is_content() {
    let model = model(
        "functions { real above_rng(real low) { while (1) { real y = exponential_rng(1); if (y > low) return y; } } }
         parameters { real x; }
         generated quantities {
           array[6] real y; for (n in 1:6) y[n] = above_rng(x);
           int tries = 1; while (bernoulli_rng(0.75)) tries += 1;
           real total; { int count = poisson_rng(3); total = sum(gamma_rng(rep_vector(2, count), 1)); }
         }",
    );
    let all = draws(&model, &[0.5], 4000);
    // The exponential has no memory, the tries are geometric, and the total is compound Poisson.
    for (column, mean, variance) in [(1, 1.5, 1.0), (6, 1.5, 1.0), (7, 4.0, 12.0), (8, 6.0, 18.0)] {
        let actual = all.iter().map(|draw| draw[column]).sum::<f64>() / 4000.0;
        assert!(
            (actual - mean).abs() < 4.0 * f64::sqrt(variance / 4000.0),
            "column {column} has mean {actual}"
        );
    }
    assert!(all.iter().all(|draw| draw[1] > 0.5 && draw[1] != draw[2]));
}

#[test]
fn messages_show_the_values_at_a_point() {
    let model = model(
        r#"parameters { real x; } model {
           if (x > 0) print("twice is ", [x, 2 * x]);
           if (x > 5) reject("too large: ", x);
           for (n in 1:9) if (x > n + 2) fatal_error("past ", n);
           if (x < -5) fatal_error("too small: ", x); }"#,
    );
    let printed = |x: f64| Vec::from_iter(model.printed_at(&[x]).unwrap().messages());
    assert_eq!(
        (printed(1.5), printed(-1.0)),
        (vec!["test.stan, line 2: print: twice is [1.5, 3]".to_owned()], vec![])
    );
    assert_eq!(model.density().at(&[7.0]).unwrap().0, f64::NEG_INFINITY);
    assert_eq!(model.find_fault(&[7.0]).unwrap().message(), "rejected: too large: 7");
    for (x, message) in [(3.5, "fatal error: past 1"), (-6.0, "fatal error: too small: -6")] {
        let error = model.density().at(&[x]).unwrap_err().downcast::<Error>().unwrap();
        assert_eq!((error.message(), error.reason()), (message, Some(Cause::Fatal)));
    }
    let known = bind("transformed data { fatal_error(\"no\"); }", &Data::new());
    assert_eq!(known.err().unwrap().message(), "fatal error: no");
}

#[test]
fn an_idle_lane_stops_nothing() {
    let model = model(r#"parameters { real x; } model { if (x == 0) fatal_error("zero"); target += x; }"#);
    let (mut evaluator, mut slope) = (model.density().evaluator(4), [0.0]);
    evaluator.set_point(0, &[2.0]);
    evaluator.run().unwrap();
    assert_close(&[evaluator.read(0, &mut slope).log_density], &[2.0], 0.0, "the one lane");
}

#[test]
fn an_endless_loop_is_refused_before_it_fills_the_memory() {
    let text = "parameters { vector[50000] x; } model { vector[50000] v = x; while (1) v = reverse(v) + x; }";
    let program = priorly_stan::StanProgram::parse("test.stan", text).unwrap();
    let message = program.bind(&priorly_stan::Data::new(), 1).err().unwrap().to_string();
    assert!(message.starts_with("test.stan, line 1: this loop has added 500 MB"), "{message}");
}
