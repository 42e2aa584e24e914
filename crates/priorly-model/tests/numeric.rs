//! Tails, constants and draws that are computed from a density alone, and the wrappers built on them.

use priorly_model::distributions::*;
use priorly_model::{Distribution, Domain, Expr, Family, Model, Rng, Tail, Tensor, Univariate};
use rand::SeedableRng;

const INFINITY: f64 = f64::INFINITY;

/// A function's value and derivative.
fn at(x: f64, function: impl Fn(&Expr) -> Tensor) -> [f64; 2] {
    let mut model = Model::new();
    let unknown = model.flat_param("x", &[], Domain::real()).unwrap();
    model.factor(function(&unknown)).unwrap();
    let (value, gradient) = model.density().at(&[x]).unwrap();
    [value, gradient[0]]
}

fn number(tensor: priorly_model::Result<Tensor>) -> f64 {
    tensor.unwrap().sum().number().unwrap()
}

#[track_caller]
fn assert_close<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_close = |(a, b): (&f64, f64)| *a == b || (a - b).abs() <= tolerance * b.abs();
    assert!(actual.iter().zip(expected).all(is_close), "{actual:?} is not {expected:?}");
}

/// A built-in family with nothing but its density.
fn bare<const N: usize>(name: &str) -> Family {
    let family = by_name(name).unwrap();
    let (support, parameters) = (family.variate().domain.clone(), [("parameter", Domain::real()); 1]);
    Univariate::<N>::new(name, support, std::array::from_fn(|_| parameters[0].clone()), move |y, args| {
        family.of(args.map(Tensor::scalar)).log_density(&Tensor::scalar(y)).unwrap().get(0)
    })
    .build()
}

#[test]
fn tails_match_mpmath() {
    // A parameter, a value, both log tails, and the upper one's derivative in the parameter.
    type Case = (fn(&Expr) -> Distribution, f64, f64, [f64; 3]);
    let cases: [Case; 12] = [
        (|a| gamma(a, 1.0), 0.05, 0.001, [-0.31858229943531785, -1.2989402160759926, 17.087456488399095]),
        (|a| gamma(a, 1.0), 2.5, 300.0, [-2.0224172842813905e-127, -291.72401333888916, 5.003964658408101]),
        (
            |a| gamma(a, 1.0),
            1000.0,
            900.0,
            [-7.5057699942338925, -0.0005500535174143448, 6.24914545508608e-05],
        ),
        (|a| gamma(a, 1.0), 1.0, 0.5, [-0.9327521295671886, -0.5, 0.806979116825318]),
        (|a| beta(a, 0.2), 0.3, 0.9, [-0.5312562556332809, -0.886406729207159, 1.5213857305916143]),
        (|a| beta(a, 900.0), 400.0, 0.5, [-3.689144843828488e-45, -102.31093450317769, 0.4883494933976927]),
        (
            |nu| student_t(nu, 0.0, 1.0),
            0.3,
            7.0,
            [-0.21672299079051646, -1.6355405062572776, -2.5595288089599206],
        ),
        (
            |nu| student_t(nu, 0.0, 1.0),
            30.0,
            1000.0,
            [-1.0360017415558665e-69, -158.8430025917148, -4.723575132312736],
        ),
        (|mean| poisson(mean), 1.5, 0.0, [-1.5, -0.252482458925454, 0.28721691678886824]),
        (|mean| poisson(mean), 3.0, 40.0, [-5.844998801096246e-32, -71.91713658600158, 12.692209981327776]),
        (
            |mean| poisson(mean),
            5000.0,
            4900.0,
            [-2.533936008303163, -0.08267109832135906, 0.002261982070097644],
        ),
        (
            |p| binomial(1000.0, p),
            0.6,
            700.0,
            [-2.005665389977198e-11, -24.63246015191583, 427.89311127545295],
        ),
    ];
    for (distribution, parameter, x, expected) in cases {
        let [lower, upper] = [Tail::Lower, Tail::Upper]
            .map(|tail| at(parameter, |own| distribution(own).log_tail(tail, &x.into()).unwrap()));
        assert_close([lower[0], upper[0], upper[1]], expected, 1e-8);
    }
}

#[test]
fn summed_tails_match_closed_forms_at_any_location_and_scale() {
    let cases: [(&str, [f64; 2], &[f64]); 8] = [
        ("normal", [0.0, 1.0], &[-30.0, -0.3, 6.0, 1000.0]),
        ("normal", [1e3, 1e-3], &[999.99, 1000.001]),
        ("normal", [0.0, 1e-20], &[3e-20]),
        ("cauchy", [-5e6, 1e4], &[-1e12, 0.0]),
        ("double_exponential", [0.7, 0.1], &[0.0, 3.0]),
        ("lognormal", [3.0, 12.0], &[1e-9, 1e25]),
        ("weibull", [0.2, 3.0], &[1e-12, 1e6]),
        ("gumbel", [2.0, 0.5], &[0.0, 50.0]),
    ];
    for (name, [first, second], values) in cases {
        for (&x, tail) in values.iter().flat_map(|x| [(x, Tail::Lower), (x, Tail::Upper)]) {
            for family in [bare::<2>(name), by_name(name).unwrap()].windows(2) {
                let in_scale = |own: &Family| {
                    at(second, |s| own.of([first.into(), s.clone()]).log_tail(tail, &x.into()).unwrap())
                };
                let in_value =
                    |own: &Family| at(x, |x| own.of([first, second]).log_tail(tail, &x.into()).unwrap());
                assert_close(in_scale(&family[0]), in_scale(&family[1]), 1e-7);
                assert_close(in_value(&family[0]), in_value(&family[1]), 1e-7);
            }
        }
    }
}

#[test]
fn heavy_discrete_tails_are_summed_though_their_formula_cancels() {
    let (support, parameters) = (Domain::integers(1, INFINITY), [("rho", Domain::positive())]);
    let by_gammas = Univariate::new("yule", support, parameters, |k, [rho]| {
        rho.ln() + k.lgamma() + (rho + 1.0).lgamma() - (k + rho + 1.0).lgamma()
    })
    .build();
    for (rho, k, tolerance) in [(2.5, 3.0, 1e-9), (1.1, 5000.0, 1e-7), (0.4, 10.0, 1e-5)] {
        let upper =
            |family: Family| at(rho, |rho| family.of([rho]).log_tail(Tail::Upper, &k.into()).unwrap());
        assert_close(upper(by_gammas.clone()), upper(by_name("yule_simon").unwrap()), tolerance);
    }
}

#[test]
fn truncation_normalises_a_density_that_lacks_its_constant() {
    let with_cutoff = |support: Domain, alpha: f64, rate: f64| {
        let parameters = [("alpha", Domain::real()), ("rate", Domain::real())];
        Univariate::new("cutoff", support, parameters, |x, [alpha, rate]| -alpha * x.ln() - rate * x)
            .build()
            .of([alpha, rate])
    };
    let constant = |own: Distribution, low: f64| {
        number(own.log_density(&low.into())) - number(own.truncated(low, INFINITY).log_density(&low.into()))
    };
    // An upper incomplete gamma function and a polylogarithm, from mpmath.
    assert_close([constant(with_cutoff(Domain::positive(), 2.5, 1e-4), 2.0)], [-1.4457760865719091], 1e-9);
    assert_close([constant(with_cutoff(Domain::count(), 1.2, 1e-6), 1.0)], [1.653319579298749], 1e-9);
    assert_eq!(constant(with_cutoff(Domain::positive(), 1.0, 0.0), 1.0), INFINITY);
}

/// The greatest gap between the draws' cdf and this one, times the square root of their number.
fn scaled_distance(distribution: &Distribution, oracle: &Distribution) -> f64 {
    let mut draws = distribution.draws(20_000, &mut Rng::seed_from_u64(1)).unwrap();
    draws.sort_by(f64::total_cmp);
    let gap = |&x: &f64| {
        let share = draws.partition_point(|&own| own <= x) as f64 / draws.len() as f64;
        (share - number(oracle.log_tail(Tail::Lower, &x.into())).exp()).abs()
    };
    draws.iter().step_by(200).map(gap).fold(0.0, f64::max) * (draws.len() as f64).sqrt()
}

#[test]
fn draws_from_a_density_alone_and_from_wrappers_follow_their_cdfs() {
    let two_groups = || Distribution::mixture([0.3, 0.7], [normal(-4.0, 0.5), exponential(2.0)]).unwrap();
    let pairs = [
        (bare::<2>("normal").of([1e3, 1e-3]), normal(1e3, 1e-3)),
        (bare::<2>("weibull").of([0.2, 3.0]), weibull(0.2, 3.0)),
        (bare::<1>("zeta").of([1.05]), zeta(1.05)),
        (bare::<1>("poisson").of([700.0]), poisson(700.0)),
    ];
    let wrapped = [
        normal(0.0, 1.0).truncated(-0.5, 3.0),
        gamma(2.0, 1.0).truncated(30.0, INFINITY),
        poisson(1.5).truncated(1.0, 4.0),
        normal(0.0, 1.0).censored(-0.5, 1.0),
        lognormal(1.0, 1.0).floored(),
        two_groups(),
        two_groups().truncated(-4.0, 0.5),
    ];
    for (own, oracle) in pairs.into_iter().chain(wrapped.map(|own| (own.clone(), own))) {
        assert!(scaled_distance(&own, &oracle) < 1.7, "{}", own.family().name());
    }
    assert!(scaled_distance(&bare::<2>("normal").of([0.05, 1.0]), &normal(0.0, 1.0)) > 1.7);

    let far = normal(0.0, 1.0).truncated(40.0, 41.0).draws(20_000, &mut Rng::seed_from_u64(1)).unwrap();
    assert!((far.iter().sum::<f64>() / 2e4 - 40.0249688).abs() < 4.0 * 0.025 / 2e4f64.sqrt());
}

#[test]
fn wrappers_give_their_closed_forms() {
    let of = |own: Distribution, variate: Tensor| own.log_density(&variate).unwrap();
    for family in [bare::<1>("exponential"), by_name("exponential").unwrap()] {
        let (rate, own) = (0.5, |rate: &Expr| family.of([rate]));
        let waits =
            at(rate, |rate| of(own(rate).censored(-INFINITY, [3.0, 4.0, 5.0]), [1.0, 4.0, 5.0].into()));
        assert_close(waits, [rate.ln() - 10.0 * rate, 1.0 / rate - 10.0], 1e-9);
        let later = at(rate, |rate| of(own(rate).truncated(2.0, INFINITY), [2.0, 5.0].into()));
        assert_close(later, [2.0 * rate.ln() - 3.0 * rate, 2.0 / rate - 3.0], 1e-9);
        // The whole part is geometric.
        let (stop, slope) = ((-(-rate).exp_m1()).ln(), 1.0 / rate.exp_m1());
        assert_close(
            at(rate, |rate| of(own(rate).floored(), 3.into())),
            [stop - 3.0 * rate, slope - 3.0],
            1e-9,
        );
        let bins = at(rate, |rate| of(own(rate).binned([0.0, 1.0, 2.0, INFINITY]), [5, 0, 2].into()));
        assert_close(bins, [5.0 * stop - 4.0 * rate, 5.0 * slope - 4.0], 1e-9);
    }
    let tally = at(2.0, |mean| of(poisson(mean).tallied([0, 3]), [4, 2].into()));
    assert_close(tally, at(2.0, |mean| of(poisson(mean), [0, 0, 3, 0, 3, 0].into())), 1e-13);
    let bins = number(poisson(2.0).binned([1.0, 3.0]).log_density(&[1].into()));
    assert_close([bins], [4f64.ln() - 2.0], 1e-12);

    let inflated = |zeros: &Expr| {
        Distribution::mixture(Expr::concat([zeros.clone(), 1.0 - zeros]), [bernoulli(0.0), poisson(2.0)])
    };
    let (none, three) = (0.25 + 0.75 * (-2f64).exp(), 0.75 * (-2f64).exp() * 8.0 / 6.0);
    let expected = [(none * three).ln(), (1.0 - (-2f64).exp()) / none - 1.0 / 0.75];
    assert_close(at(0.25, |zeros| of(inflated(zeros).unwrap(), [0, 3].into())), expected, 1e-12);
    let error = Distribution::mixture([0.5, 0.5], [normal(0.0, 1.0), poisson(1.0)]).err().unwrap();
    assert!(error.message().contains("normal and poisson can't be mixed"));
}

#[test]
fn plain_code_is_a_density_with_or_without_its_gradient() {
    let plain = || {
        Univariate::opaque("wait", Domain::non_negative(), [("rate", Domain::positive())], |y, [rate]| {
            assert!(y >= 0.0 && rate > 0.0);
            rate.ln() - rate * y
        })
    };
    let given = plain().gradient(|y, [rate]| (-rate, [1.0 / rate - y]));
    for (family, tolerance) in [(plain().build(), 1e-8), (given.build(), 1e-12)] {
        let data = |rate: &Expr| family.of([rate]).log_density(&[1.0, 3.0, 1.0].into()).unwrap();
        assert_close(at(0.5, data), [3.0 * 0.5f64.ln() - 2.5, 1.0], tolerance);
        assert!(at(-1.0, data)[0] == -INFINITY);
        assert_close(
            at(0.5, |rate| family.of([rate]).log_tail(Tail::Upper, &4.into()).unwrap()),
            [-2.0, -4.0],
            1e-7,
        );
    }
}

#[test]
fn raw_counts_cost_what_their_table_does() {
    let raw: Vec<f64> = (1..=100_000).map(|rank| (1e5 / f64::from(rank)).powf(0.6).floor()).collect();
    let runs = || raw.chunk_by(|a, b| a == b);
    let (values, counts): (Expr, Expr) =
        (runs().map(|run| run[0]).collect(), runs().map(|run| run.len() as f64).collect());
    let log_mass = |k: f64, [alpha]: [f64; 1]| (k.powf(-alpha) - (k + 1.0).powf(-alpha)).ln();
    let plain =
        Univariate::opaque("steps", Domain::count(), [("alpha", Domain::positive())], log_mass).build();
    for family in [bare::<1>("yule_simon"), plain] {
        let [raw, table] = [false, true].map(|is_table| {
            let mut model = Model::new();
            let own = family.of([model.param("shape", exponential(1.0)).unwrap()]);
            let (own, data) =
                if is_table { (own.tallied(&values), counts.clone()) } else { (own, raw.as_slice().into()) };
            model.observe("stars", own, data).unwrap();
            model.density()
        });
        assert!(raw.program().cost() <= 1.05 * table.program().cost(), "{:?}", raw.program());
        assert_close([raw.at(&[0.3]).unwrap().0], [table.at(&[0.3]).unwrap().0], 1e-12);
    }
}
