//! Lists a model's compiled density, and times its gradient at each lane count.
//!
//! `cargo run --release --example gradient_cost -- MODEL.stan DATA.json`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use priorly::files::{read_data, read_model};
use priorly::{Data, Error};

const ROUND: Duration = Duration::from_millis(20);
const ROUNDS: usize = 5;

fn main() -> Result<(), Error> {
    let [model, data_file] =
        <[PathBuf; 2]>::try_from(std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>())
            .map_err(|_| Error::input("give a model file and a data file"))?;
    let (program, mut data) = (read_model(&model)?, Data::new());
    read_data(&data_file, &program.data_names().collect::<Vec<_>>(), &mut data)?;

    let start = Instant::now();
    let density = program.bind(&data, 0)?.density();
    println!(
        "{:?}compiled in {:.1?}, counted cost {}",
        density.program(),
        start.elapsed(),
        density.program().cost()
    );

    let point: Vec<f64> = (0..density.dimension()).map(|i| 0.3 * (i as f64).sin()).collect();
    for lanes in [1, 2, 4, 8] {
        let (mut evaluator, mut best) = (density.evaluator(lanes), f64::INFINITY);
        (0..lanes).for_each(|lane| evaluator.set_point(lane, &point));
        for _ in 0..ROUNDS {
            let (start, mut gradients) = (Instant::now(), 0);
            while start.elapsed() < ROUND {
                evaluator.run()?;
                gradients += lanes;
            }
            best = best.min(start.elapsed().as_secs_f64() / gradients as f64);
        }
        println!("{lanes} lanes: {:.2} µs for each gradient", 1e6 * best);
    }
    Ok(())
}
