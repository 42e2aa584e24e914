//! Choosing steps, and writing one.

use priorly::distributions::{dirichlet, exponential, normal, poisson};
use priorly::files::read_data;
use priorly::{
    Closure, Data, Domain, Failure, GridSettings, Infer, Model, OptimizeSettings, Rng, Settings, StanProgram,
    State, Step, StepKind, Univariate,
};
use rand::RngExt;

use crate::{assert_means, model};

pub(crate) fn example(name: &str) -> (Model, Data) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name);
    let program =
        StanProgram::parse(name, &std::fs::read_to_string(path.with_extension("stan")).unwrap()).unwrap();
    let mut data = Data::new();
    read_data(&path.with_extension("json"), &program.data_names().collect::<Vec<_>>(), &mut data).unwrap();
    (program.bind(&data, 1).unwrap(), data)
}

#[test]
fn every_engine_agrees_on_the_survival_model() {
    // By quadrature in mpmath.
    let (mean, sd, mode, log_evidence) = (-2.5143827482, 0.0125073831, -2.5143077513, -33987.503943);
    let model = example("survival").0;
    for kind in [StepKind::Nuts, StepKind::Metropolis, StepKind::Slice] {
        let fit = model.sample(&Settings::seeded(1).step(["beta"], kind)).unwrap();
        assert_means(&fit, &[("beta", mean)]);
        assert!((fit.summary["beta"].sd - sd).abs() < 4.0 * fit.summary["beta"].mcse_sd);
    }
    let grid = model.grid(&GridSettings::default()).unwrap();
    assert!((grid["beta"].mean - mean).abs() < 1e-8 && (grid["beta"].sd - sd).abs() < 1e-8);
    assert!((grid.log_evidence.unwrap() - log_evidence).abs() < 1e-6);
    let optimum = model.optimize(&OptimizeSettings { seed: Some(1), ..Default::default() }).unwrap();
    assert!((optimum["beta"].mode - mode).abs() < 1e-8);
}

#[test]
fn walkers_learn_scales_and_correlations() {
    let ridge = model(
        "parameters { real a; real b; real c; } model { a ~ normal(3, 1e4); b ~ normal(a, 30); c ~ normal(1, 1e-5); }",
    );
    for kind in [StepKind::Metropolis, StepKind::Slice] {
        let fit = ridge.sample(&Settings::seeded(1).step(["a", "b", "c"], kind)).unwrap();
        assert_means(&fit, &[("a", 3.0), ("b", 3.0), ("c", 1.0)]);
        assert!((fit.summary["b"].sd / 1e4 - 1.0).abs() < 0.1);
    }
}

#[test]
fn threads_change_no_draw_of_composed_steps() {
    let model = example("change_point").0;
    let draws = |threads| {
        let settings = Settings { threads: Some(threads), draws: Some(50), ..Settings::seeded(1) };
        let draws = model.sample(&settings.step(["late"], StepKind::Slice)).unwrap().draws;
        ["lp__", "last_early_day", "early", "late"].map(|name| draws.get(name).unwrap())
    };
    assert!(draws(1) == draws(3) && draws(1) == draws(8));
}

#[test]
fn plain_code_gets_a_step_that_can_handle_it() {
    let wait = || {
        Univariate::opaque("wait", Domain::non_negative(), [("rate", Domain::positive())], |y, [rate]| {
            rate.ln() - rate * y
        })
    };
    for (family, step) in
        [(wait(), "slice"), (wait().gradient(|y, [rate]| (-rate, [1.0 / rate - y])), "nuts")]
    {
        let mut model = Model::new();
        let rate = model.param("rate", exponential(1.0)).unwrap();
        model.observe("waits", family.build().of([rate]), [0.5, 2.0, 1.5]).unwrap();
        let fit = model.sample(&Settings::seeded(1)).unwrap();
        assert_eq!(format!("{:?}", fit.steps[0].1), step);
        assert_means(&fit, &[("rate", 0.8)]);
    }

    let mut model = Model::new();
    let place = model.flat_param("place", &[2], Domain::real()).unwrap();
    model.factor(Closure::new(|at| -(at[0] - 1.0).abs() - (at[1] + 2.0).powi(2)).of(&[&place])).unwrap();
    assert_means(&model.sample(&Settings::seeded(1)).unwrap(), &[("place[1]", 1.0), ("place[2]", -2.0)]);
}

/// Runs a function as a step.
#[derive(Clone)]
struct With(fn(&mut State<'_>, &mut Rng) -> Result<(), Failure>);

impl Step for With {
    fn step(&mut self, state: &mut State<'_>, rng: &mut Rng) -> Result<(), Failure> {
        self.0(state, rng)
    }
}

#[test]
fn a_users_step_works_on_the_unknowns_own_scale() {
    let mut model = Model::new();
    let shares = model.param("shares", dirichlet([2.0, 1.0, 1.0])).unwrap();
    let rate = model.param("rate", exponential(1.0)).unwrap();
    model.param("near", normal(&rate, 1.0)).unwrap();
    model.observe("counts", poisson(&rate * shares), [3, 0, 1]).unwrap();
    // The shares' conditional is Dirichlet(5, 1, 2), whatever the rate.
    let exact = With(|state, rng| {
        assert!(state.get("rate")?[0] > 0.0);
        state.set("shares", dirichlet([5.0, 1.0, 2.0]).draws(1, rng)?)
    });
    let fit = model.sample(&Settings::seeded(1).step(["shares"], StepKind::own(exact))).unwrap();
    assert_means(&fit, &[("shares[1]", 0.625), ("rate", 2.5), ("near", 2.5)]);

    let walk = With(|state, rng| {
        state.propose([("rate", [state.get("rate")?[0] + rng.random_range(-4.0..4.0)])], 0.0, rng).map(drop)
    });
    assert_means(
        &model.sample(&Settings::seeded(1).step(["rate"], StepKind::own(walk))).unwrap(),
        &[("rate", 2.5)],
    );
}

#[test]
fn steps_that_cannot_work_are_refused() {
    let model = model(
        "parameters { real<lower=0> a; real<lower=0, upper=a> b; int<lower=1, upper=3> k; } model { a ~ gamma(k, 1); }",
    );
    let own = |step| StepKind::own(With(step));
    let cases: [(&[&str], StepKind, &str); 9] = [
        (&["k"], StepKind::Nuts, "`k` is an integer, which has no gradient"),
        (&["a"], StepKind::Gibbs, "`a` is not an integer"),
        (&["c"], StepKind::Slice, "names `c`, but the unknowns are: a, b, k"),
        (&["a", "a"], StepKind::Slice, "`a` is given more than one step"),
        (&["a"], own(|_, _| Ok(())), "`b` is declared in terms of `a`"),
        (&["k"], own(|state, _| state.set("k", [1.5])), "left `k` at [1.5], where the density is 0"),
        (&["k"], own(|state, _| state.set("a", [1.0])), "sets `a`, which was not given to it"),
        (&["b"], own(|state, _| state.set("b", [1.0, 2.0])), "gives `b` 2 values, but it has 1"),
        (&["b"], own(|_, _| Err("my own error".into())), "my own error"),
    ];
    for (names, kind, expected) in cases {
        let error = model.sample(&Settings::seeded(1).step(names.iter().copied(), kind)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
