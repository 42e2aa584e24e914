//! Times a user's normal density beside the built-in one, and a sweep over labels beside a gradient.
//!
//! `cargo run --release --example own_costs`

use std::time::Instant;

use priorly::distributions::normal;
use priorly::{Data, Error, Failure, Infer, Model, Rng, Settings, StanProgram, State, Step, StepKind};
use rand::SeedableRng;

const ROWS: usize = 100_000;
const LANES: usize = 4;

/// The least of several timings, in seconds.
fn best<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<f64, Error> {
    (0..9).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        work().map(|_| best.min(start.elapsed().as_secs_f64()))
    })
}

fn gradient_time(model: &Model, block: &[usize]) -> Result<f64, Error> {
    let (density, point, mut given) = (model.density_in(block), vec![1.0; model.dimension()], Vec::new());
    density.copy_given(&point, &mut given);
    let (mut evaluator, runs) =
        (density.evaluator(LANES), 1 + (1e8 / (density.program().cost() + 1e3)) as usize);
    for lane in 0..LANES {
        evaluator.set_point(lane, &point[..density.dimension()]);
        evaluator.set_given(lane, &given);
    }
    Ok(best(|| Ok((0..runs).try_for_each(|_| evaluator.run())?))? / (runs * LANES) as f64)
}

/// Leaves its unknowns where they are, so that only the labels move.
#[derive(Clone)]
struct Stay;

impl Step for Stay {
    fn step(&mut self, _: &mut State<'_>, _: &mut Rng) -> Result<(), Failure> {
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let mut rng = Rng::seed_from_u64(1);
    let mut column = || normal(0, 1).draws(ROWS, &mut rng);
    let data = Data::new().with("x", column()?).with("y", column()?);
    let bind = |functions: &str, rest: &str| {
        let text =
            format!("functions {{ {functions} }} data {{ vector[{ROWS}] x; vector[{ROWS}] y; }} {rest}");
        StanProgram::parse("costs.stan", &text)?.bind(&data, 1)
    };

    let own = "real own_lpdf(real y, real mu, real sigma) {
        return -log(sigma) - 0.5 * log(2 * pi()) - (y - mu) ^ 2 / (2 * sigma ^ 2); }";
    for args in ["a + b * x[n], s", "a * exp(b * x[n]), s", "a + b * x[n], s * exp(b * x[n])"] {
        let time = |name: &str| {
            let model = format!(
                "parameters {{ real a; real b; real<lower=0> s; }} model {{ for (n in 1:{ROWS}) y[n] ~ {name}({args}); }}"
            );
            gradient_time(&bind(own, &model)?, &[0, 1, 2]).map(|seconds| 1e6 * seconds)
        };
        println!("normal({args}): built in {:.3} µs, a user's {:.3} µs", time("normal")?, time("own")?);
    }

    let mixture = format!(
        "parameters {{ vector[3] mu; vector<lower=0>[3] sigma; simplex[3] w; array[{ROWS}] int<lower=1, upper=3> z; }}
         model {{ z ~ categorical(w); y ~ normal(mu[z], sigma[z]); }}"
    );
    let mixture = bind("", &mixture)?;
    let run = |warmup: usize| {
        let settings = Settings {
            chains: LANES,
            warmup: Some(warmup),
            draws: Some(1),
            threads: Some(1),
            ..Settings::seeded(1)
        };
        best(|| Ok(mixture.sample(&settings.clone().step(["mu", "sigma", "w"], StepKind::own(Stay)))?))
    };
    let (iteration, gradient) =
        ((run(50)? - run(10)?) / (40 * LANES) as f64, gradient_time(&mixture, &[0, 1, 2])?);
    println!(
        "a sweep and two densities: {:.0} µs, or {:.1} gradients",
        1e6 * iteration,
        iteration / gradient
    );
    Ok(())
}
