//! Predictions against closed forms, and what is refused.

use priorly::distributions::{gamma, poisson};
use priorly::{
    Column, Draws, Infer, InferError, Model, PredictSettings, Prediction, Role, Settings, Unknowns,
};

use crate::{data, model, program};

fn seeded() -> PredictSettings {
    PredictSettings { seed: Some(1), ..Default::default() }
}

/// Draws in which the unknowns always have these values.
fn fixed(values: &[(&str, f64)]) -> Draws {
    let columns = values.iter().map(|own| Column { name: own.0.to_owned(), role: Role::Parameter }).collect();
    Draws::new(Vec::new(), columns, vec![values.iter().map(|own| own.1).collect::<Vec<_>>().repeat(10_000)])
}

fn predict(text: &str, values: &str, unknowns: Unknowns<'_>) -> Result<Prediction, InferError> {
    priorly::predict(&program(text).bind_open(&data(values), 1)?, unknowns, &seeded())
}

#[track_caller]
fn assert_means(prediction: Result<Prediction, InferError>, expected: &[(&str, f64)]) -> Prediction {
    let prediction = prediction.unwrap();
    assert!(prediction.summary.is_trusted(), "{:?}", prediction.summary.failures);
    for &(name, exact) in expected {
        let own = &prediction.summary[name];
        assert!(
            (own.mean - exact).abs() <= (4.0 * own.mcse_mean).max(1e-9),
            "{name} is {} ± {}, not {exact}",
            own.mean,
            own.mcse_mean
        );
    }
    prediction
}

const HALF_NORMAL: f64 = 0.7978845608028654;

#[test]
fn observed_variables_are_simulated_in_order_and_within_their_bounds() {
    let text = "functions { real wait_lpdf(real y, real rate) { return log(rate) - rate * y; } }
        data { vector[2] scale; vector[2] gap; array[8] int k; vector[8] child; vector<lower=0>[2] half; vector[3] part;
               array[2] vector[2] pair; real<lower=0> own; real far; real<upper=1> flipped; array[2] int votes; }
        parameters { real<lower=0> a; }
        model {
          for (n in 1:8) if (k[n] > 0) child[n] ~ normal(k[n], 1); else child[n] ~ normal(-10, 1);
          k ~ poisson(a);
          (gap - 5) ./ scale ~ exponential(a);
          target += normal_lpdf(half | 0, a);
          part[2:] ~ normal(a, 1);
          pair ~ multi_normal([a, -a]', [[1, 0.5], [0.5, 1]]);
          own ~ wait(a);
          far ~ normal(0, 1) T[40, 41];
          1 - flipped ~ normal(0, a);
          votes ~ multinomial([0.3, 0.7]');
        }";
    let expected = [
        ("k[8]", 2.0),
        ("child[3]", 2.0 - 10.0 * (-2f64).exp()),
        ("gap[2]", 50.0),
        ("half[1]", 2.0 * HALF_NORMAL),
        ("part[1]", 7.0),
        ("part[3]", 2.0),
        ("pair[2,2]", -2.0),
        ("own", 0.5),
        ("votes[1]", 3.0),
        ("far", 40.0249688),
        ("flipped", 1.0 - 2.0 * HALF_NORMAL),
    ];
    let draws = fixed(&[("a", 2.0)]);
    assert_means(predict(text, "scale=[1,90] part=[7,0,0] votes=[9,1]", Unknowns::From(&draws)), &expected);
    let error = predict(text, "scale=[1,90] votes=[9,1]", Unknowns::From(&draws)).unwrap_err();
    assert!(error.to_string().contains("the data have no `part`"), "{error}");
}

#[test]
fn the_prior_is_the_one_that_the_sampler_sees() {
    let text = "parameters { real<lower=0> s; real m; real<lower=0> cut; ordered[9] rising; simplex[4] p; real<lower=0, upper=1> top;
            real<lower=0, upper=top> below; int<lower=2, upper=5> k; vector<lower=0>[60] wide; real kept; }
        model { wide ~ normal(0, s); s ~ normal(0, 1); m ~ std_normal(); cut ~ normal(m, 1); rising ~ uniform(0, 1);
            kept ~ std_normal(); if (kept < 0) reject(\"negative\"); }";
    // The bound on `cut` favours a large `m`, and that on `below` a large `top`.
    let expected = [
        ("s", HALF_NORMAL),
        ("m", HALF_NORMAL / 2f64.sqrt()),
        ("rising[2]", 0.2),
        ("p[1]", 0.25),
        ("top", 2.0 / 3.0),
        ("below", 1.0 / 3.0),
        ("k", 3.5),
        ("wide[60]", HALF_NORMAL * HALF_NORMAL),
        ("kept", HALF_NORMAL),
    ];
    assert_means(predict(text, "", Unknowns::PRIOR), &expected);
}

#[test]
fn a_model_built_in_rust_predicts_from_its_prior_and_its_draws() {
    let mut model = Model::new();
    let rate = model.param("rate", gamma(3.0, 1.0)).unwrap();
    model.observe("goals", poisson(rate), [7, 5]).unwrap();
    assert_means(model.predict(Unknowns::PRIOR, &seeded()), &[("rate", 3.0), ("goals[1]", 3.0)]);
    let fit = model.sample(&Settings::seeded(1)).unwrap();
    let on = |threads| {
        model.predict(Unknowns::From(&fit.draws), &PredictSettings { threads: Some(threads), ..seeded() })
    };
    assert_eq!(
        assert_means(on(1), &[("goals[2]", 5.0)]).draws.get("goals[2]"),
        on(3).unwrap().draws.get("goals[2]")
    );
}

#[test]
fn what_cannot_be_simulated_is_refused_by_its_line() {
    let cases = [
        ("log(y) ~ normal(a, 1);", "the left side must be a variable"),
        ("y - a ~ normal(0, 1);", "the left side must be a variable"),
        ("y - mean(y) ~ normal(a, 1);", "the left side must be a variable"),
        ("y[2:] ~ normal(y[:2], 1);", "`y` feeds its own distribution"),
        ("y ~ normal(x, 1); x ~ normal(y, 1);", "feeds its own distribution, through"),
        ("y ~ normal(a, 1); y[2] ~ normal(0, 1);", "gives `y[2]` a second distribution"),
        ("y[1] ~ normal(x, 1);", "several distributions"),
        ("y ~ normal(a, 1); target += -sum(y);", "not a variable's distribution"),
        ("target += -a * sum(x);", "not a variable's distribution"),
    ];
    let text = |statements: &str| {
        format!("data {{ vector[3] y; vector[3] x; }} parameters {{ real a; }} model {{\n{statements} }}")
    };
    let refusal = |statements, unknowns| {
        predict(&text(statements), "y=[1,2,3] x=[1,2,4]", unknowns).unwrap_err().to_string()
    };
    let draws = fixed(&[("a", 1.0)]);
    for (statements, expected) in cases {
        let error = refusal(statements, Unknowns::From(&draws));
        assert!(error.contains(expected) && error.contains("line 2"), "{error}");
    }
    assert!(refusal("y ~ normal(a, 1);", Unknowns::PRIOR).contains("line 1: `a` has no proper prior"));
    assert!(
        refusal("a ~ std_normal(); target += -a ^ 4;", Unknowns::PRIOR).contains("line 2: this term is not")
    );
    assert!(refusal("exp(a) ~ normal(1, 1);", Unknowns::PRIOR).contains("line 2: this can't be simulated"));
}

#[test]
fn new_data_may_not_change_what_the_unknowns_mean() {
    let text = |centring: &str| {
        format!(
            "functions {{ vector centred(vector v) {{ return v - mean(v); }} }}
             data {{ int N; int J; vector[N] x; vector[N] y; matrix[N, 2] w; }} transformed data {{ vector[N] c; {centring} }}
             parameters {{ vector[J] b; }} model {{ b ~ normal(0, 10 * sd(x)); y ~ normal(b[1] * c, 1); }}"
        )
    };
    let (old, new) = ("N=3 J=1 x=[1,2,6] y=[1,2,3] w=[[1,2],[3,4],[5,7]]", "N=2 J=1 x=[4,8] w=[[0,1],[2,2]]");
    let cases = [
        ("c = x - mean(x);", "`mean(x)` was 3 in the fit, but is 6 now"),
        ("c = centred(x);", "`mean(v)` was 3"),
        ("real m = 0; for (n in 1:N) m += x[n] / N; c = x - m;", "`m` was 3"),
        ("c = x - x[1];", "`x[1]` was 1"),
        ("c = x / 10; real unused = max(x);", ""),
        ("for (n in 1:N) c[n] = sum(w[n]);", ""),
    ];
    for (centring, expected) in cases {
        let (text, settings) = (text(centring), Settings { draws: Some(200), ..Settings::seeded(1) });
        let draws = model(&text, old).sample(&settings).unwrap().draws;
        assert!(predict(&text, old, Unknowns::From(&draws)).unwrap().summary.is_trusted());
        match predict(&text, new, Unknowns::From(&draws)) {
            Ok(prediction) => {
                assert!(expected.is_empty() && prediction.draws.variables().len() == 2, "{centring}")
            }
            Err(error) => assert!(!expected.is_empty() && error.to_string().contains(expected), "{error}"),
        }
        let error =
            predict(&text, &old.replace("J=1", "J=2"), Unknowns::From(&draws)).unwrap_err().to_string();
        assert!(
            error.contains("change the size of `b`: its last element is `b[2]`, but the draws' is `b[1]`"),
            "{error}"
        );
    }
}

#[test]
fn log_likelihoods_are_on_the_original_rows_and_scale() {
    let text =
        "functions { real waits_lpdf(vector y, real rate) { return rows(y) * log(rate) - rate * sum(y); } }
        data { vector[3] gap; vector[2] size; array[7] int k; vector[4] own; }
        parameters { real<lower=0> a; }
        model {
          a ~ exponential(1);
          gap[{3, 1}] / 90 ~ exponential(a);
          log(size) ~ normal(a, 1);
          target += -log(size);
          for (n in 1:7) target += log_mix(0.25, poisson_lpmf(k[n] | a), poisson_lpmf(k[n] | 1));
          own ~ waits(a);
        }";
    let model = model(text, "gap=[9,5,45] size=[1,3] k=[0,0,1,0,0,2,0] own=[1,1,3,1]");
    let settings = PredictSettings { log_likelihood: true, ..seeded() };
    let expected = [
        ("gap_log_lik[1]", (2f64 / 90.0).ln() - 0.2),
        ("gap_log_lik[3]", (2f64 / 90.0).ln() - 1.0),
        ("size_log_lik[2]", -0.5 * (3f64.ln() - 2.0).powi(2) - 0.5 * std::f64::consts::TAU.ln() - 3f64.ln()),
        ("k_log_lik[6]", (0.5 * (-2f64).exp() + 0.375 * (-1f64).exp()).ln()),
        ("own_log_lik[3]", 2f64.ln() - 6.0),
    ];
    let prediction = assert_means(model.predict(Unknowns::From(&fixed(&[("a", 2.0)])), &settings), &expected);
    assert_eq!(prediction.draws.variables().len(), 2 + 2 + 7 + 4);
}
