//! Orders expressions into stages and gives each value a place in memory.

mod emit;
mod phases;

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Indices, Op, contiguous};
use crate::primitive::Primitive;
use crate::program::Program;
use crate::walk::ordered;

pub(crate) fn schedule(inputs: &[Expr], outputs: &[Expr]) -> Program {
    let mut table = Table::default();
    let input_items: Vec<usize> = inputs.iter().map(|symbol| table.add(symbol)).collect();
    for expr in ordered(outputs) {
        if !table.by_id.contains_key(&expr.id()) {
            assert!(!matches!(expr.op(), Op::Symbol), "an output depends on a symbol that is not an input");
            table.add(expr);
        }
    }
    let output_items: Vec<usize> = outputs.iter().map(|output| table.whole(output)).collect();
    emit::emit(&table.items, &phases::phases(&table.items), &input_items, &output_items)
}

/// A unit of work. It is an expression, but that each part of a scatter is an item of its own.
struct Item {
    work: Work,
    /// Earlier items.
    args: Vec<usize>,
    /// How many rows it loops over.
    rows: usize,
    /// How many rows its result has.
    len: usize,
}

enum Work {
    Constant(f64),
    Node(Op),
    /// The rows of its argument from this one on, which are read where they are.
    Slice(usize),
    Part {
        of: usize,
        indices: Indices,
    },
}

impl Item {
    /// Whether it needs no work of its own. Data are spread across the lanes wherever they are used.
    fn is_leaf(&self) -> bool {
        matches!(self.work, Work::Constant(_) | Work::Node(Op::Symbol | Op::Data(_)))
    }

    /// Whether each block of its result is ready as soon as that block has run.
    fn streams_out(&self) -> bool {
        matches!(self.work, Work::Node(Op::Map(_) | Op::Gather(_) | Op::MatrixTimes(_)))
    }

    /// Whether it can take `arg` block by block, in the same stage.
    fn follows(&self, arg: &Item) -> bool {
        let streams_in = matches!(
            self.work,
            Work::Part { .. } | Work::Node(Op::Map(_) | Op::Reduce(_) | Op::TransposeTimes(_))
        );
        streams_in && arg.streams_out() && arg.rows == self.rows
    }
}

#[derive(Default)]
struct Table {
    items: Vec<Item>,
    by_id: FxHashMap<Id, usize>,
}

impl Table {
    fn push(&mut self, work: Work, args: Vec<usize>, rows: usize, len: usize) -> usize {
        self.items.push(Item { work, args, rows, len });
        self.items.len() - 1
    }

    fn copy(&mut self, args: Vec<usize>, len: usize) -> usize {
        self.push(Work::Node(Op::Map(Primitive::Detach)), args, len, len)
    }

    /// An item that holds all of `expr` in lanes, which data on their own don't.
    fn whole(&mut self, expr: &Expr) -> usize {
        let item = self.by_id[&expr.id()];
        if matches!(expr.op(), Op::Data(_)) && !expr.is_empty() {
            self.copy(vec![item], expr.len())
        } else {
            item
        }
    }

    fn add(&mut self, expr: &Expr) -> usize {
        let (op, len) = (expr.op(), expr.len());
        let args: Vec<usize> = match op {
            Op::Opaque(_) => expr.args().iter().map(|arg| self.whole(arg)).collect(),
            _ => expr.args().iter().map(|arg| self.by_id[&arg.id()]).collect(),
        };
        let item = match op {
            Op::Number => self.push(Work::Constant(expr.number().expect("it is a number")), args, 1, 1),
            Op::Gather(indices) if len > 1 && contiguous(indices) => {
                self.push(Work::Slice(indices[0] as usize), args, 0, len)
            }
            Op::Repeat => self.copy(args, len),
            Op::Reduce(_) | Op::TransposeTimes(_) => {
                self.push(Work::Node(op.clone()), args, expr.args()[0].len(), len)
            }
            Op::Scatter(places) => {
                let of = self.items.len() + args.len();
                let parts = args.into_iter().zip(places.iter()).map(|(arg, indices)| {
                    self.push(Work::Part { of, indices: indices.clone() }, vec![arg], indices.len(), 0)
                });
                let parts = parts.collect();
                self.push(Work::Node(op.clone()), parts, 0, len)
            }
            Op::Opaque(_) => self.push(Work::Node(op.clone()), args, 0, len),
            _ => self.push(Work::Node(op.clone()), args, len, len),
        };
        self.by_id.insert(expr.id(), item);
        item
    }
}
