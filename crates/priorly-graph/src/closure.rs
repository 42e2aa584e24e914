//! Plain Rust functions as nodes of the graph.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::derivative::Adjoint;
use crate::expr::{Expr, Indices};
use crate::opaque::{Call, Derivatives, Failure, Opaque};

/// The cube root of the rounding error, which suits a central difference.
const STEP: f64 = 6e-6;

type Value = Arc<dyn Fn(&[f64]) -> f64 + Send + Sync>;
type Batch = Arc<dyn Fn(&[f64], &mut [f64]) + Send + Sync>;
type Gradient = Arc<dyn Fn(&[f64], &mut [f64]) + Send + Sync>;

/// A function of numbers that can't be written as an expression. It is never called with a NaN.
#[derive(Clone)]
pub struct Closure {
    value: Value,
    batch: Option<Batch>,
    gradient: Option<Gradient>,
}

impl Closure {
    /// A function whose derivatives will be estimated by differences, unless they are given.
    pub fn new(value: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Closure {
        Closure { value: Arc::new(value), batch: None, gradient: None }
    }

    /// [`Closure::new`] for a function that is costly to call. It fills its second argument with its
    /// value at each of many points, which lie end to end in its first.
    pub fn in_batches(values: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static) -> Closure {
        let batch: Batch = Arc::new(values);
        let values = batch.clone();
        let one = move |point: &[f64]| {
            let mut value = [0.0];
            values(point, &mut value);
            value[0]
        };
        Closure { batch: Some(batch), ..Closure::new(one) }
    }

    /// Gives a function that fills its second argument with the derivative in each number of its first.
    pub fn gradient(self, gradient: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static) -> Closure {
        Closure { gradient: Some(Arc::new(gradient)), ..self }
    }

    /// Its value at all the elements of `args`, end to end.
    pub fn of(&self, args: &[&Expr]) -> Expr {
        let elements = args.iter().flat_map(|arg| (0..arg.len()).map(|row| arg.at(row)));
        self.by_row(&elements.collect::<Vec<_>>())
    }

    /// Its value at each row of `args`, which gives it one number from each.
    pub fn by_row(&self, args: &[Expr]) -> Expr {
        over_distinct_rows(args, |args, rows| Expr::opaque(self.clone(), args, rows))
    }

    /// Serves a `function` of each row, which takes this closure's values from its second argument. For a
    /// batch it runs first to list the points that it wants, and is told that each has the value 0.
    fn serve(&self, call: Call<'_>, function: impl Fn(&mut [f64], &mut dyn FnMut(&[f64]) -> f64) -> f64) {
        let Call { level, lanes, args, result, .. } = call;
        let mut pass = |value: &mut dyn FnMut(&[f64]) -> f64| {
            let mut at = |point: &[f64]| {
                if point.iter().any(|number| number.is_nan()) { f64::NAN } else { value(point) }
            };
            Call { level, lanes, args, result: &mut *result, rngs: &mut [] }
                .by_row(1, |point, own| own[0] = function(point, &mut at));
        };
        let Some(batch) = &self.batch else { return pass(&mut |point| (self.value)(point)) };
        let mut points = Vec::new();
        pass(&mut |point| {
            points.extend_from_slice(point);
            0.0
        });
        let mut values = vec![0.0; points.len() / args.len()];
        if !values.is_empty() {
            batch(&points, &mut values);
        }
        // A function may ask for a point that it didn't list, once it sees the real values.
        let mut listed = points.chunks(args.len()).zip(values).peekable();
        pass(&mut |point| {
            listed.next_if(|own| own.0 == point).map_or_else(|| (self.value)(point), |own| own.1)
        });
    }
}

/// Calls `node` with the arguments and the number of their rows. If only data vary by row, equal
/// rows are passed once, as the rewrites would do for a function that they could see into.
pub fn over_distinct_rows(args: &[Expr], node: impl FnOnce(Vec<Expr>, usize) -> Expr) -> Expr {
    let rows = Expr::common_len(args).expect("the arguments have one length");
    let args: Vec<Expr> = args.iter().map(|arg| arg.unrepeated().clone()).collect();
    let columns: Option<Vec<&[f64]>> = args.iter().filter(|arg| arg.len() != 1).map(Expr::stored).collect();
    let Some(columns) = columns.filter(|_| rows > 1) else { return node(args, rows) };
    let (mut classes, mut examples) = (FxHashMap::default(), Vec::new());
    let class_of = |row: usize| {
        let key: Vec<u64> = columns.iter().map(|column| column[row].to_bits().swap_bytes()).collect();
        *classes.entry(key).or_insert_with(|| {
            examples.push(row as u32);
            examples.len() as u32 - 1
        })
    };
    let of_row: Indices = (0..rows).map(class_of).collect();
    let distinct = args.iter().map(|arg| if arg.len() == 1 { arg.clone() } else { arg.gather(&*examples) });
    node(distinct.collect(), examples.len()).gather(of_row)
}

impl Call<'_> {
    /// Serves a function that gives `width` numbers for each row of its arguments. The result holds
    /// the first number of every row, then the second, and so on.
    pub fn by_row(self, width: usize, mut function: impl FnMut(&mut [f64], &mut [f64])) {
        let (Call { lanes, args, result, .. }, mut values) = (self, vec![0.0; width]);
        let (mut point, stride) = (vec![0.0; args.len()], result.len() / width);
        for lane in 0..lanes {
            for at in (lane..stride).step_by(lanes) {
                for (number, arg) in point.iter_mut().zip(args) {
                    *number = arg[if arg.len() == lanes { lane } else { at }];
                }
                function(&mut point, &mut values);
                result[at..].iter_mut().step_by(stride).zip(&values).for_each(|(to, value)| *to = *value);
            }
        }
    }
}

impl Opaque for Closure {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        self.serve(call, |point, at| at(point));
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let rows = result.len();
        let given = |gradient| Expr::opaque(Given(gradient), args.to_vec(), args.len() * rows);
        let given = self.gradient.clone().map(given);
        let slopes = |position: usize| match &given {
            Some(all) => all.slice(position * rows..(position + 1) * rows),
            None => {
                let is_scale = args[position].range().low >= 0.0;
                Expr::opaque(Difference { closure: self.clone(), position, is_scale }, args.to_vec(), rows)
            }
        };
        let share = |position: usize| (!args[position].is_known()).then(|| adjoint.times(&slopes(position)));
        (0..args.len()).map(share).collect()
    }

    fn follows_rows(&self, _: usize) -> bool {
        true
    }

    fn derivatives(&self) -> Derivatives {
        if self.gradient.is_some() { Derivatives::Supplied } else { Derivatives::Estimated }
    }
}

struct Given(Gradient);

impl Opaque for Given {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        let width = call.args.len();
        call.by_row(width, |point, slopes| {
            let is_number = !point.iter().any(|number| number.is_nan());
            slopes.fill(if is_number { 0.0 } else { f64::NAN });
            if is_number {
                self.0(point, slopes);
            }
        });
        Ok(())
    }
}

/// The derivative in one argument. Each has its own node, so that only those that are wanted are run.
struct Difference {
    closure: Closure,
    position: usize,
    /// Whether the argument can't be negative, so that its step must shrink with it.
    is_scale: bool,
}

impl Opaque for Difference {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        self.closure.serve(call, |point, value| {
            let x = point[self.position];
            let step = STEP * if self.is_scale && x > 0.0 { x } else { x.abs().max(1.0) };
            let mut at = |x: f64| {
                point[self.position] = x;
                value(point)
            };
            match (at(x - step), at(x + step)) {
                (below, above) if below.is_finite() && above.is_finite() => (above - below) / (2.0 * step),
                (below, _) if below.is_finite() => (at(x) - below) / step,
                (_, above) => (above - at(x)) / step,
            }
        });
        Ok(())
    }
}
