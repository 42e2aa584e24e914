//! Symbols for some arguments, so that a function of them can be compiled on its own.

use priorly_graph::Expr;

use crate::tensor::Tensor;

/// Arguments in which each element that is not one known number is a scalar symbol.
#[derive(Clone)]
pub(crate) struct Template {
    pub args: Vec<Tensor>,
    pub symbols: Vec<Expr>,
    /// What each symbol stands for.
    pub originals: Vec<Expr>,
    /// Each symbol's argument, and its position in it.
    places: Vec<(usize, usize)>,
}

impl Template {
    pub(crate) fn of(args: &[Tensor]) -> Template {
        let (mut symbols, mut originals, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut symbolic = |(index, arg): (usize, &Tensor)| {
            let mut cell = |(position, cell): (usize, Expr)| {
                cell.number().map(Expr::from).unwrap_or_else(|| {
                    symbols.push(Expr::symbol_in(1, cell.range()));
                    originals.push(cell);
                    places.push((index, position));
                    symbols[symbols.len() - 1].clone()
                })
            };
            let mut arg = Tensor::from_cells(arg.shape(), arg.cells().enumerate().map(&mut cell));
            arg.settle();
            arg
        };
        let args = args.iter().enumerate().map(&mut symbolic).collect();
        Template { args, symbols, originals, places }
    }

    /// The symbols' values, from one item of each argument.
    pub(crate) fn values(&self, args: &[&[f64]]) -> impl Iterator<Item = f64> {
        self.places.iter().map(|&(index, position)| args[index][position])
    }
}
