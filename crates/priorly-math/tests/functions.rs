//! The kernels against the standard library and mpmath, with every instruction set that this CPU has.

use priorly_math::prelude::*;
use priorly_math::{self as math, Level, Line, available_levels, load, normal, splat, with_simd};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

type Reference = fn(f64) -> f64;
type Kernel = fn(Level, &Line) -> Line;

macro_rules! kernel {
    ($function:path) => {
        |level, line| with_simd!(level, simd => $function(load(simd, line)).to_array())
    };
}

fn ulps(a: f64, b: f64) -> u64 {
    if a == b || a.is_nan() && b.is_nan() { 0 } else { a.to_bits().abs_diff(b.to_bits()) }
}

#[test]
fn exponentials_and_logarithms_are_within_two_ulp_everywhere() {
    let cases: [(&str, Kernel, Reference); 4] = [
        ("exp", kernel!(math::exp), f64::exp),
        ("expm1", kernel!(math::expm1), f64::exp_m1),
        ("log", kernel!(math::log), f64::ln),
        ("log1p", kernel!(math::log1p), f64::ln_1p),
    ];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let edges = [
        0.0,
        1.0,
        5e-324,
        f64::MIN_POSITIVE,
        709.78,
        709.79,
        745.1,
        745.2,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
        1e-17,
    ];
    let mut points: Vec<f64> = edges.iter().flat_map(|&x| [x, -x]).collect();
    for _ in 0..40_000 {
        points.extend([
            rng.random_range(-2.0..2.0),
            rng.random_range(-760.0..760.0),
            f64::from_bits(rng.random()),
        ]);
    }
    for level in available_levels() {
        for (name, kernel, reference) in cases {
            for line in points.as_chunks().0 {
                for (&x, value) in line.iter().zip(kernel(level, line)) {
                    assert!(ulps(value, reference(x)) <= 2, "{name}({x:e}) is {value:e} with {level:?}");
                    assert_eq!(
                        ulps(value, kernel(level, &[x; 8])[0]),
                        0,
                        "{name}({x:e}) depends on its neighbours"
                    );
                }
            }
        }
    }
}

fn special(level: Level, name: &str, args: &[f64]) -> f64 {
    with_simd!(level, simd => {
        let (a, b) = (splat(simd, args[0]), splat(simd, args[args.len() - 1]));
        match name {
            "lgamma" => math::lgamma(a)[0],
            "digamma" => math::digamma(a)[0],
            "trigamma" => math::trigamma(a[0]),
            "log_rising" => math::log_rising(a, b)[0],
            "digamma_gap" => math::digamma_gap(a, b)[0],
            "lbeta" => math::lbeta(a, b)[0],
            "log1m_exp" => math::log1m_exp(a)[0],
            "log_cdf" => math::normal_log_cdf(a)[0],
            "inverse_mills" => math::inverse_mills(a)[0],
            "quantile" => normal::quantile(a[0]),
            _ => panic!("there is no function {name}"),
        }
    })
}

#[test]
fn special_functions_match_mpmath() {
    let table: std::collections::BTreeMap<String, Vec<Vec<f64>>> =
        serde_json::from_str(include_str!("special_functions.json")).unwrap();
    for level in available_levels() {
        for (name, rows) in &table {
            for (expected, args) in rows.iter().filter_map(|row| row.split_last()) {
                // Below 10, a small difference is a difference of two values, each good to about 1e-15.
                let floor = if args.len() == 2 && args[0] < 10.0 { 1e-14 } else { 0.0 };
                let value = special(level, name, args);
                assert!(
                    (value - expected).abs() <= 1e-13 * expected.abs() + floor,
                    "{name}{args:?} is {value:e}, not {expected:e}"
                );
            }
        }
    }
}

#[test]
fn log_gamma_is_exact_at_its_zeros_and_poles() {
    let lgamma: Kernel = kernel!(math::lgamma);
    let values = lgamma(Level::new(), &[1.0, 2.0, 0.0, -1.0, f64::INFINITY, 1.0, 1.0, f64::NAN]);
    assert_eq!(values[..5], [0.0, 0.0, f64::INFINITY, f64::INFINITY, f64::INFINITY]);
    assert!(values[7].is_nan());
}

#[test]
fn error_functions_match_libm_to_their_last_digits() {
    let cases: [(Kernel, Reference); 2] =
        [(kernel!(math::erf), libm::erf), (kernel!(math::erfc), libm::erfc)];
    let edges = [0.0, 1e-300, 0.5, 27.0, 30.0, 1e200, f64::INFINITY, f64::NAN];
    let points = (0..26_000).map(|step| f64::from(step) * 1.0003e-3).chain(edges).flat_map(|x| [x, -x]);
    for (x, level) in points.zip(available_levels().into_iter().cycle()) {
        for (kernel, reference) in cases {
            let value = kernel(level, &[x; 8])[0];
            assert!(ulps(value, reference(x)) <= 8, "{value:e} is not {:e}, at {x:e}", reference(x));
        }
    }
}
