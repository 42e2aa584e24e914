//! The standard normal's cdf, its logarithm and its inverse, accurate in both tails, one number at a time.

use std::f64::consts::FRAC_1_SQRT_2;

/// ln √(2π).
pub const LN_SQRT_TAU: f64 = 0.9189385332046728;
/// Below this, Laplace's continued fraction converges within its 16 terms.
const FAR_TAIL: f64 = -10.0;

/// Φ(x).
pub fn cdf(x: f64) -> f64 {
    0.5 * libm::erfc(-x * FRAC_1_SQRT_2)
}

fn log_density(x: f64) -> f64 {
    -0.5 * x * x - LN_SQRT_TAU
}

/// φ(x) / Φ(x), the derivative of [`log_cdf`].
pub fn inverse_mills(x: f64) -> f64 {
    if x < FAR_TAIL {
        (1..=16).rev().fold(-x, |deeper, k| -x + f64::from(k) / deeper)
    } else {
        log_density(x).exp() / cdf(x)
    }
}

/// ln Φ(x).
pub fn log_cdf(x: f64) -> f64 {
    if x < FAR_TAIL {
        log_density(x) - inverse_mills(x).ln()
    } else if x < 0.0 {
        cdf(x).ln()
    } else {
        (-cdf(-x)).ln_1p()
    }
}

/// Φ⁻¹(p): Abramowitz and Stegun's 26.2.23, then two steps of Halley's method.
pub fn quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -quantile(1.0 - p);
    }
    if p == 0.0 {
        return f64::NEG_INFINITY;
    }
    if p == 0.5 {
        return 0.0;
    }
    let t = (-2.0 * p.ln()).sqrt();
    let mut x = (2.515517 + t * (0.802853 + t * 0.010328))
        / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
        - t;
    for _ in 0..2 {
        // The step is (Φ(x) − p) / φ(x), in whichever form keeps its digits.
        let step = if p > 0.1 {
            (0.5 * libm::erf(x * FRAC_1_SQRT_2) - (p - 0.5)) / log_density(x).exp()
        } else {
            -(p.ln() - log_cdf(x)).exp_m1() / inverse_mills(x)
        };
        x -= step / (1.0 + 0.5 * x * step);
    }
    x
}
