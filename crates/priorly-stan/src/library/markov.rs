//! Hidden Markov models, whose steps are the rows of a recurrence, and the Kalman filter.

use std::f64::consts::TAU;

use priorly_graph::{Carry, Range, solve_recurrence};
use priorly_model::distributions::uniform;
use priorly_model::{Domain, Error, Expr, Result, Subject, Tensor};

use super::matrices::{add_diagonal, zeros};
use super::{Builtin, Call, whole};

pub(super) static FUNCTIONS: &[Builtin] = &[
    whole("hmm_marginal", "matrix matrix vector > real", |call| {
        Ok(Tensor::scalar(Filter::of(call)?.log_total))
    }),
    whole("hmm_hidden_state_prob", "matrix matrix vector > matrix", |call| {
        let filter = Filter::of(call)?;
        let emissions = reversed(&filter.emissions);
        let chances = filter.backwards(|_, weights| normalised(products(weights, &emissions)));
        Ok(Tensor::new(call[0].shape(), Expr::concat(chances)))
    }),
    whole("hmm_latent_rng", "matrix matrix vector > int[]", |call| {
        let (filter, shape) = (Filter::of(call)?, [call[0].shape()[1]]);
        let (context, naming) = (call.executor.context(), |_| Subject(String::new()));
        let rng = call.executor.data_rng.as_mut();
        let draws = call
            .executor
            .model
            .add_draw(&context, &uniform(Tensor::new(shape, 0.0), 1.0), &naming, rng)?
            .flat()?;
        let chances = filter.backwards(|chances, _| {
            let state = drawn(chances, &draws);
            (1..=chances.len()).map(|own| state.eq(own as f64)).collect()
        });
        Ok(Tensor::new(shape, drawn(&chances, &Tensor::new(shape, draws).reversed().flat()?)))
    }),
    whole(
        "gaussian_dlm_obs_lpdf",
        "matrix matrix matrix matrix matrix vector matrix > real; matrix matrix matrix vector matrix vector matrix > real",
        kalman,
    ),
];

fn products(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
    left.iter().zip(right).map(|(a, b)| a * b).collect()
}

fn normalised(weights: Vec<Expr>) -> Vec<Expr> {
    let scale = weights.iter().cloned().sum::<Expr>().recip();
    weights.iter().map(|own| own * &scale).collect()
}

fn reversed(states: &[Expr]) -> Vec<Expr> {
    states.iter().map(|own| own.gather((0..own.len() as u32).rev().collect::<Vec<_>>())).collect()
}

/// The state, from 1, in whose share of the unit interval a uniform draw falls.
fn drawn(chances: &[Expr], draw: &Expr) -> Expr {
    let passed = chances[..chances.len() - 1].iter().scan(Expr::from(0.0), |total, own| {
        *total = &*total + own;
        Some(total.le(draw))
    });
    passed.sum::<Expr>() + 1.0
}

/// The value of each state at each of `steps`, given the first and a function that gives the next.
fn recur(starts: Vec<Expr>, steps: usize, next: impl Fn(&[Expr]) -> Vec<Expr>) -> Vec<Expr> {
    if steps < 2 {
        return starts.iter().map(|own| own.repeat(steps)).collect();
    }
    let symbols: Vec<Expr> = starts.iter().map(|_| Expr::symbol_in(steps, Range::ANY)).collect();
    let carry =
        |((symbol, start), next): ((&Expr, Expr), Expr)| Carry { symbol: symbol.clone(), start, next };
    let carries: Vec<Carry> = symbols.iter().zip(starts).zip(next(&symbols)).map(carry).collect();
    let mut solved = solve_recurrence(&carries).expect("each step is row-wise").substitution;
    symbols.iter().map(|symbol| solved.apply(symbol)).collect()
}

/// The forward pass. Each list has an expression for each state, with a row for each step.
struct Filter {
    transitions: Tensor,
    /// As shares of each step's largest.
    emissions: Vec<Expr>,
    /// Given the observations so far.
    chances: Vec<Expr>,
    log_total: Expr,
}

impl Filter {
    fn of(call: &mut Call<'_, '_>) -> Result<Filter> {
        let (states, steps) = (call[0].shape()[0], call[0].shape()[1]);
        if call[1].shape() != [states; 2] || call[2].size() != states || states == 0 {
            let [logs, transitions, start] = [0, 1, 2].map(|own| call[own].describe_shape());
            return Err(Error::new(format!(
                "log densities of size {logs} don't match transitions of size {transitions} and a start of size {start}"
            )));
        }
        call.require(1, &Domain::RowStochastic)?;
        call.require(2, &Domain::Simplex)?;
        let (all, transitions) = (call[0].flat()?, call[1].clone());
        let logs: Vec<Expr> = (0..states).map(|own| all.slice(own * steps..(own + 1) * steps)).collect();
        let top = logs.iter().fold(Expr::from(f64::MIN), |top, own| top.max(own)).detach();
        let emissions: Vec<Expr> = logs.iter().map(|own| (own - &top).exp()).collect();
        let onwards = transitions.transposed();
        let forecasts = recur(call[2].cells().collect(), steps, |forecasts| {
            times(&onwards, &normalised(products(forecasts, &emissions)))
        });
        let joint = products(&forecasts, &emissions);
        let log_total = (joint.iter().cloned().sum::<Expr>().ln() + top).sum();
        Ok(Filter { transitions, emissions, chances: normalised(joint), log_total })
    }

    /// Each state's chance given all that follows too. From those chances at one step, and the weights that
    /// made them, `evidence` gives what that step says of each of its states.
    fn backwards(&self, evidence: impl Fn(&[Expr], &[Expr]) -> Vec<Expr>) -> Vec<Expr> {
        let filtered = reversed(&self.chances);
        let chances = |weights: &[Expr]| normalised(products(&filtered, weights));
        let weights = recur(vec![1.0.into(); filtered.len()], filtered[0].len(), |weights| {
            times(&self.transitions, &evidence(&chances(weights), weights))
        });
        reversed(&chances(&weights))
    }
}

fn times(matrix: &Tensor, vector: &[Expr]) -> Vec<Expr> {
    let entry = |row: usize| {
        vector.iter().enumerate().map(|(at, own)| matrix.get(row * vector.len() + at) * own).sum()
    };
    (0..vector.len()).map(entry).collect()
}

/// The log density of observations Fᵀ θ + noise of covariance V, where θ moves to G θ + noise of covariance W.
fn kalman(call: &mut Call<'_, '_>) -> Result<Tensor> {
    if call[3].shape().len() == 1 {
        call.require(3, &Domain::non_negative())?;
        call.args[3] = add_diagonal(&zeros(&[call[3].size(); 2])?, &call[3])?;
    }
    call.require(6, &Domain::Covariance)?;
    let [y, design, motion, noise, drift, mean, covariance] = call.args.as_slice() else {
        unreachable!("the checker counted them")
    };
    let (add, subtract) = (|a: &Expr, b: &Expr| a + b, |a: &Expr, b: &Expr| a - b);
    let (series, mut mean, mut covariance, mut total) =
        (y.transposed(), mean.clone(), covariance.clone(), Expr::from(0.0));
    for step in 0..y.shape()[1] {
        mean = motion.matmul(&mean)?;
        covariance = motion.matmul(&covariance)?.matmul(&motion.transposed())?.combine(drift, add)?;
        covariance = covariance.combine(&covariance.transposed(), |a, b| 0.5 * (a + b))?;
        let (shared, width) = (design.transposed().matmul(&covariance)?, y.shape()[0]);
        let factor = shared.matmul(design)?.combine(noise, add)?.cholesky()?;
        let surprise = series
            .segment(step * width..(step + 1) * width)
            .combine(&design.transposed().matmul(&mean)?, subtract)?;
        let (whitened, gain) =
            (factor.solve_triangle(&surprise, false)?, factor.solve_triangle(&shared, false)?.transposed());
        total = total
            - 0.5 * (whitened.dot(&whitened)? + width as f64 * TAU.ln())
            - factor.diagonal().map(Expr::ln).sum();
        mean = mean.combine(&gain.matmul(&whitened)?, add)?;
        covariance = covariance.combine(&gain.times_own_transpose()?, subtract)?;
    }
    Ok(Tensor::scalar(total))
}
