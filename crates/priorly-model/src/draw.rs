//! Random draws as nodes of the graph.

use std::cell::RefCell;

use priorly_graph::{Call, Expr, Failure, Level, Opaque, Rng};

use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::family::{BatchGenerator, Generator};
use crate::tensor::{Tensor, as_rows, from_rows, over_items};

/// Draws items, one after another. Its arguments are whether to draw, and then the parameters; each
/// holds one item for all, or one for each. What is not drawn is NaN.
struct Draw {
    generator: Generator,
    batch_generator: Option<BatchGenerator>,
    /// The size of an item of each parameter.
    sizes: Vec<usize>,
    item_size: usize,
}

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
            let mut views: Vec<&[f64]> = parameters.iter().map(Vec::as_slice).collect();
            let (mut waiting, mut rows) = (Vec::new(), Vec::new());
            for (item, draw) in draws.chunks_mut(self.item_size).enumerate() {
                for ((view, values), &size) in views.iter_mut().zip(parameters).zip(&self.sizes) {
                    if values.len() > size {
                        *view = &values[item * size..][..size];
                    }
                }
                let is_wanted = is_wanted[item.min(is_wanted.len() - 1)] != 0.0;
                if is_wanted && self.batch_generator.is_some() {
                    waiting.push(item);
                    rows.extend(views.iter().copied().flatten());
                } else if !is_wanted || (self.generator)(rng, &views, draw).is_none() {
                    draw.fill(f64::NAN);
                }
            }
            if let Some(generator) = self.batch_generator.as_ref().filter(|_| !waiting.is_empty()) {
                let mut batch = vec![0.0; waiting.len()];
                generator(rng, &rows, &mut batch);
                waiting.into_iter().zip(batch).for_each(|(item, draw)| draws[item] = draw);
            }
            result.iter_mut().skip(lane).step_by(lanes).zip(&draws).for_each(|(to, draw)| *to = *draw);
        }
        Ok(())
    }

    fn is_random(&self) -> bool {
        true
    }
}

impl Draw {
    fn now(&self, args: &[Expr], len: usize, rng: &mut Rng) -> Result<Expr> {
        let known: Option<Vec<_>> = args.iter().map(Expr::known).collect();
        let known = known.ok_or_else(|| Error::new("the arguments are not known yet"))?;
        let (args, mut result): (Vec<&[f64]>, _) =
            (known.iter().map(AsRef::as_ref).collect(), vec![0.0; len]);
        let (level, rngs) = (Level::new(), std::slice::from_mut(rng));
        self.evaluate(Call { level, lanes: 1, args: &args, result: &mut result, rngs })
            .map_err(|failure| Error::new(failure.to_string()))?;
        Ok(Expr::from(result))
    }
}

impl Distribution {
    /// The family's generator for these single items, or else one that works from the density.
    pub(crate) fn generator(&self) -> Result<Generator> {
        match self.law().generator(self) {
            Ok(Some(generator)) => Ok(generator),
            _ if self.family.has_tails() => self.inverting_generator(),
            given => given.and(Err(Error::new(format!("{} has no generator", self.family.name())))),
        }
    }

    /// `count` draws, end to end, from a distribution whose arguments are known.
    pub fn draws(&self, count: usize, rng: &mut Rng) -> Result<Vec<f64>> {
        self.validate()?;
        let draws = match self.shapes()?.0.is_empty() {
            true => vec![self.items(&1.0.into(), count, &RefCell::new(Some(rng)))?],
            false => {
                (0..count).map(|_| self.draw(&1.0.into(), 1, Some(rng))?.flat()).collect::<Result<_>>()?
            }
        };
        let draws: Vec<f64> = draws.iter().filter_map(Expr::known).flat_map(|own| own.into_owned()).collect();
        if draws.iter().any(|draw| draw.is_nan()) {
            return Err(Error::new(format!(
                "{} can't be drawn from with these arguments",
                self.family.name()
            )));
        }
        Ok(draws)
    }

    /// `count` draws, end to end, where the arguments are single items that may have `count` rows.
    fn items(&self, is_wanted: &Expr, count: usize, now: &RefCell<Option<&mut Rng>>) -> Result<Expr> {
        let (sizes, item_size) =
            (self.args.iter().map(Tensor::size).collect(), self.shapes()?.1.iter().product());
        let draw = Draw {
            generator: self.generator()?,
            batch_generator: self.law().batch_generator(),
            sizes,
            item_size,
        };
        let parameters = self.args.iter().map(|arg| arg.flat().unwrap_or_else(|_| from_rows(arg, count)));
        let args: Vec<Expr> = std::iter::once(is_wanted.clone()).chain(parameters).collect();
        match now.borrow_mut().as_deref_mut().filter(|_| count * item_size > 0) {
            Some(rng) => draw.now(&args, count * item_size, rng),
            None => Ok(Expr::opaque(draw, args, count * item_size)),
        }
    }

    /// A fresh draw for each element of the arguments and each of `rows`, where `is_wanted` is not
    /// 0. With a generator to use `now`, the arguments must be known, and so is the result.
    pub(crate) fn draw(&self, is_wanted: &Expr, rows: usize, now: Option<&mut Rng>) -> Result<Tensor> {
        self.draw_array(self.shapes()?.0, &Tensor::scalar(is_wanted), rows, now)
    }

    /// [`Distribution::draw`] for an `array` of items, which the arguments and `is_wanted` may each share.
    pub(crate) fn draw_array(
        &self,
        array: Vec<usize>,
        is_wanted: &Tensor,
        rows: usize,
        now: Option<&mut Rng>,
    ) -> Result<Tensor> {
        let (now, (_, item), size) = (RefCell::new(now), self.shapes()?, array.iter().product());
        if size == 0 {
            return Ok(Tensor::new([array, item].concat(), 0.0));
        }
        Tensor::may_vary(size, rows)?;
        // A counter that varies with the item stops all the items from sharing one draw.
        let counter = Tensor::new(array, (0..size).map(|index| index as f64).collect::<Expr>());
        let args = [vec![(&counter, 0), (is_wanted, 0)], self.ranked_args()?].concat();
        let draw = |items: &[Tensor]| {
            let count = rows.max(items[0].rows());
            let draws = self.family.of(items[2..].to_vec()).items(&items[1].get(0), count, &now)?;
            Ok(vec![if count == 1 { Tensor::new(&*item, draws) } else { as_rows(&draws, &item, count)? }])
        };
        if rows > 1 && size > 1 {
            // In a traced loop the rows are taken, so the items go one by one.
            return Ok(crate::tensor::item_by_item(&args, draw)?.remove(0));
        }
        Ok(over_items(&args, draw)?.remove(0))
    }
}
