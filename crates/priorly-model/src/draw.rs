//! Random draws as nodes of the graph.

use priorly_graph::{Call, Expr, Failure, Level, Opaque, Rng};

use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::family::{Form, Generator};
use crate::tensor::{Tensor, over_items};

/// Its arguments are whether to draw, for all rows or for each, and then the parameters. What is not drawn is NaN.
struct Draw(Generator);

impl Opaque for Draw {
    fn evaluate(&self, Call { lanes, args, result, rngs, .. }: Call<'_>) -> Result<(), Failure> {
        let mut own: Vec<Vec<f64>> = vec![Vec::new(); args.len()];
        let mut draws = vec![0.0; result.len() / lanes];
        for (lane, rng) in rngs.iter_mut().enumerate() {
            for (own, arg) in own.iter_mut().zip(args) {
                own.clear();
                own.extend(arg.iter().skip(lane).step_by(lanes));
            }
            let (is_wanted, parameters) = own.split_first().expect("there is a mask");
            let run = draws.len() / is_wanted.len();
            let mut views: Vec<&[f64]> = parameters.iter().map(Vec::as_slice).collect();
            for (row, (draws, &wanted)) in draws.chunks_mut(run).zip(is_wanted).enumerate() {
                for (view, values) in views.iter_mut().zip(parameters).filter(|_| is_wanted.len() > 1) {
                    *view = std::slice::from_ref(&values[row.min(values.len() - 1)]);
                }
                if wanted == 0.0 || self.0(rng, &views, draws).is_none() {
                    draws.fill(f64::NAN);
                }
            }
            result.iter_mut().skip(lane).step_by(lanes).zip(&draws).for_each(|(to, draw)| *to = *draw);
        }
        Ok(())
    }

    fn is_random(&self) -> bool {
        true
    }
}

impl Distribution {
    /// A fresh draw for each element of the arguments and each of `rows`, where `is_wanted` is not
    /// 0. With a generator to use `now`, the arguments must be known, and so is the result.
    pub(crate) fn draw(&self, is_wanted: &Expr, rows: usize, now: Option<&mut Rng>) -> Result<Tensor> {
        let Some(generator) = &self.family.0.generator else {
            return Err(Error::new(format!("{} has no generator", self.family.name())));
        };
        let now = std::cell::RefCell::new(now);
        let node = |parameters: Vec<Expr>, len: usize| {
            let (draw, args) = (Draw(generator.clone()), [vec![is_wanted.clone()], parameters].concat());
            let mut now = now.borrow_mut();
            let Some(rng) = now.as_deref_mut().filter(|_| len > 0) else {
                return Ok(Expr::opaque(draw, args, len));
            };
            let known: Vec<_> = args
                .iter()
                .map(Expr::known)
                .collect::<Option<_>>()
                .ok_or_else(|| Error::new("the arguments are not known yet"))?;
            let (args, mut result): (Vec<&[f64]>, _) =
                (known.iter().map(AsRef::as_ref).collect(), vec![0.0; len]);
            let call = Call {
                level: Level::new(),
                lanes: 1,
                args: &args,
                result: &mut result,
                rngs: std::slice::from_mut(rng),
            };
            draw.evaluate(call).map_err(|failure| Error::new(failure.to_string()))?;
            Ok(Expr::from(result))
        };
        let flat = |args: &[Tensor]| args.iter().map(Tensor::flat).collect::<Result<Vec<_>>>();
        let (array, item) = self.shapes()?;
        let size: usize = array.iter().product();
        match &self.family.0.form {
            Form::Elementwise { .. } if rows == 1 => Ok(Tensor::new(array, node(flat(&self.args)?, size)?)),
            Form::Elementwise { .. } => {
                Tensor::may_vary(size, rows)?;
                let cell = |at: usize| {
                    node(self.args.iter().map(|arg| arg.get(at.min(arg.size() - 1))).collect(), rows)
                };
                Ok(Tensor::from_cells(array, (0..size).map(cell).collect::<Result<Vec<_>>>()?))
            }
            Form::Itemwise { .. } if rows > 1 => {
                Err(Error::new("each pass of the loop needs a draw of its own"))
            }
            Form::Itemwise { .. } => {
                // A counter that varies by row stops all the items from sharing one draw.
                let counter = Tensor::new(array, (0..size).map(|index| index as f64).collect::<Expr>());
                let ranks = self.family.parameters().iter().map(|slot| slot.rank);
                let args: Vec<_> =
                    std::iter::once((&counter, 0)).chain(self.args.iter().zip(ranks)).collect();
                let one = |items: &[Tensor]| {
                    Ok(vec![Tensor::new(
                        item.clone(),
                        node(flat(items)?.split_off(1), item.iter().product())?,
                    )])
                };
                Ok(over_items(&args, one)?.remove(0))
            }
        }
    }
}
