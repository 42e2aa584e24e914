//! Tails and draws for a distribution of one number that has only its density.

mod partition;
mod piece;
mod pool;
mod rim;
mod rule;
mod template;

use std::sync::Arc;

use partition::Partition;
use piece::Gauge;
pub(crate) use pool::{Pool, Runner};
use priorly_graph::{Adjoint, Call, Expr, Failure, Opaque, Program, gradient, over_distinct_rows};
pub(crate) use template::Template;

use crate::distribution::Distribution;
use crate::error::Result;
use crate::family::Generator;
use crate::tensor::{Tensor, over_items};
use crate::wrappers::{greater, lesser};

/// How many of its arguments' values a density is looked at near.
const MOST_LANDMARKS: usize = 8;

/// A compiled density, and the working memory of the threads that total it.
struct Integrand {
    template: Template,
    /// With the template's arguments.
    distribution: Distribution,
    program: Arc<Program>,
    landmarks: Vec<f64>,
    partitions: Pool<Partition>,
}

impl Integrand {
    /// The arguments are single items.
    fn new(distribution: &Distribution) -> Result<Integrand> {
        let (template, variate) = (Template::of(&distribution.args), Expr::symbol(1));
        let distribution = distribution.family.of(template.args.clone());
        let log_density = distribution.log_density(&Tensor::scalar(&variate))?.get(0);
        let slopes = gradient(&log_density, &template.symbols).into_iter().zip(&template.originals);
        let slopes =
            slopes.map(|(slope, original)| if original.is_known() { Expr::from(0.0) } else { slope });
        let outputs: Vec<Expr> = std::iter::once(log_density).chain(slopes).collect();
        let program =
            Arc::new(Program::optimised(&[vec![variate], template.symbols.clone()].concat(), &outputs));
        let constants = template.args.iter().flat_map(Tensor::cells).filter_map(|cell| cell.number());
        let landmarks = constants.take(MOST_LANDMARKS).collect();
        Ok(Integrand { template, distribution, program, landmarks, partitions: Pool::new() })
    }

    fn with_partition<T>(&self, work: impl FnOnce(&mut Partition) -> T) -> T {
        let (distribution, symbols) = (&self.distribution, &self.template.symbols);
        let gauge = || Gauge::new(self.program.clone(), symbols.len(), distribution.is_whole());
        self.partitions.lend(|| Partition::new(gauge()), work)
    }
}

/// Its arguments are the two ends and then the parameters. Its result is the log mass, and then the
/// derivative of that in each argument.
impl Opaque for Integrand {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        let width = 1 + call.args.len();
        self.with_partition(|partition| {
            call.by_row(width, |key, result| {
                partition.cut(key, &self.landmarks);
                let (log, gauge) = (partition.total.log, &mut partition.gauge);
                result.fill(0.0);
                result[0] = log;
                result[3..].copy_from_slice(&partition.total.slopes);
                if !gauge.is_whole {
                    for ((slope, reading), sign) in
                        result[1..].iter_mut().zip(gauge.read(&key[..2])).zip([-1.0, 1.0])
                    {
                        *slope = Some(sign * (reading[0] - log).exp())
                            .filter(|own| own.is_finite())
                            .unwrap_or(0.0);
                    }
                }
            });
        });
        Ok(())
    }

    fn follows_rows(&self, _: usize) -> bool {
        true
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        adjoint.through_own_slopes(args.len(), result)
    }
}

impl Distribution {
    /// The part of the interval from above `low` up to `high` that is inside the support.
    fn clipped(&self, low: &Tensor, high: &Tensor) -> Result<[Tensor; 2]> {
        let [least, most] = self.support().ends();
        Ok([greater(low, &self.just_below(&least))?, lesser(high, &most)?])
    }

    /// The logarithm of the density's total from above `low` up to `high`.
    pub(crate) fn summed_mass(&self, low: &Tensor, high: &Tensor) -> Result<Tensor> {
        let [low, high] = self.clipped(low, high)?;
        let args = [vec![(&low, 0), (&high, 0)], self.ranked_args()?].concat();
        let total = |items: &[Tensor]| {
            let integrand = Integrand::new(&self.family.of(items[2..].to_vec()))?;
            let args =
                [&[items[0].get(0), items[1].get(0)], integrand.template.originals.as_slice()].concat();
            Ok(vec![Tensor::scalar(over_distinct_rows(&args, |args, rows| {
                let len = (1 + args.len()) * rows;
                Expr::opaque(integrand, args, len).slice(0..rows)
            }))])
        };
        Ok(over_items(&args, total)?.remove(0))
    }

    /// A generator that works from the density. The arguments are single items.
    pub(crate) fn inverting_generator(&self) -> Result<Generator> {
        let integrand = Integrand::new(self)?;
        let (distribution, symbols) = (&integrand.distribution, &integrand.template.symbols);
        let ends =
            distribution.clipped(&f64::NEG_INFINITY.into(), &f64::INFINITY.into())?.map(|end| end.get(0));
        let ends = Runner::new(symbols, Expr::concat(ends));
        Ok(Arc::new(move |rng, args, value| {
            let mut key: Vec<f64> = [0.0; 2].into_iter().chain(integrand.template.values(args)).collect();
            let (interval, parameters) = key.split_at_mut(2);
            ends.run(parameters, rng, interval)?;
            integrand.with_partition(|partition| {
                partition.cut(&key, &integrand.landmarks);
                partition.draw(rng).map(|draw| value[0] = draw)
            })
        }))
    }
}
