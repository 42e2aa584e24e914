//! Pareto-smoothed importance sampling (Vehtari and others, 2024), for leaving one observation out.

use priorly_model::log_sum_exp;

const SHORTEST_TAIL: usize = 5;

/// The shape k and the scale of a generalised Pareto distribution, from rising values (Zhang and Stephens, 2009).
fn fit_pareto(excesses: &[f64]) -> (f64, f64) {
    let (count, size) = (excesses.len(), excesses.len() as f64);
    let shape_at = |rate: f64| excesses.iter().map(|own| (-rate * own).ln_1p()).sum::<f64>() / size;
    let (points, quartile) = (30 + count.isqrt(), excesses[(count + 2) / 4 - 1]);
    let rate_at = |point: usize| {
        excesses[count - 1].recip() + (1.0 - (points as f64 / (point as f64 + 0.5)).sqrt()) / (3.0 * quartile)
    };
    let rates: Vec<f64> = (0..points).map(rate_at).collect();
    let profile = |&rate: &f64| {
        let shape = shape_at(rate);
        size * ((-rate / shape).ln() - shape - 1.0)
    };
    let logs: Vec<f64> = rates.iter().map(profile).collect();
    let total = log_sum_exp(&logs);
    let rate: f64 = rates.iter().zip(logs).map(|(rate, log)| rate * (log - total).exp()).sum();
    let shape = shape_at(rate);
    // The paper's weak prior, worth ten values, pulls k towards a half.
    ((size * shape + 5.0) / (size + 10.0), -shape / rate)
}

/// One observation's figures.
pub(super) struct LeftOut {
    /// Its log predictive density without itself, and with.
    pub elpd: f64,
    pub within_sample: f64,
    pub pareto_k: f64,
}

/// From its log likelihood in each draw. `efficiency` is the effective sample size of one draw.
pub(super) fn leave_out(mut logs: Vec<f64>, efficiency: f64) -> LeftOut {
    let (count, size) = (logs.len(), logs.len() as f64);
    let longest = ((0.2 * size).min(3.0 * (size / efficiency).sqrt()).ceil() as usize).min(count - 1);
    // The weights are the inverse likelihoods, so the heaviest come first.
    logs.select_nth_unstable_by(longest, f64::total_cmp).0.sort_unstable_by(f64::total_cmp);
    let mut weights: Vec<f64> = logs.iter().map(|own| logs[0] - own).collect();
    let cutoff = weights[longest].max(f64::MIN_POSITIVE.ln());
    let (len, base) = (weights[..longest].partition_point(|&own| own > cutoff), cutoff.exp());
    // Weights that are all the same at their highest have no tail.
    let mut pareto_k = if len == 0 && longest >= SHORTEST_TAIL { 0.0 } else { f64::INFINITY };
    if len >= SHORTEST_TAIL {
        let (shape, scale) =
            fit_pareto(&Vec::from_iter(weights[..len].iter().rev().map(|own| own.exp() - base)));
        for (rank, weight) in weights[..len].iter_mut().enumerate().filter(|_| shape.is_finite()) {
            let excess = scale * (-shape * ((rank as f64 + 0.5) / len as f64).ln()).exp_m1() / shape;
            *weight = (base + excess).ln().min(0.0);
        }
        pareto_k = shape.min(f64::INFINITY);
    }
    let weighted: Vec<f64> = weights.iter().zip(&logs).map(|(weight, log)| weight + log).collect();
    LeftOut {
        elpd: log_sum_exp(&weighted) - log_sum_exp(&weights),
        within_sample: log_sum_exp(&logs) - size.ln(),
        pareto_k,
    }
}
