//! Works out which variable a statement's left side stands for.

use priorly_graph::{Expr, Incidence, Indices, Substitution, depends_on};

use super::{Variable, symbols};

/// Far enough out that an offset takes few digits from the slope.
const SPAN: f64 = 1_048_576.0;
/// Where a left side must agree with its line.
const PROBES: [f64; 3] = [-1234.5, 0.37, 41.3];

/// A list of values, each of which is a function of one element of one variable.
pub(super) struct Landing {
    pub variable: usize,
    pub elements: Indices,
}

impl Landing {
    pub(super) fn of(values: &Expr, variables: &[Variable]) -> Option<Landing> {
        let roots = std::slice::from_ref(values);
        let mut read = (0..).zip(depends_on(roots, &symbols(variables))).filter(|pair| pair.1);
        let (Some((variable, _)), None) = (read.next(), read.next()) else { return None };
        let elements = Incidence::of(roots, &variables[variable].symbol)?.only_labels()?.clone();
        Some(Landing { variable, elements })
    }

    /// The known slopes and offsets that make `values` from their elements, if that is all that is done to them.
    pub(super) fn line(&self, values: &Expr, variables: &[Variable]) -> Option<[Expr; 2]> {
        let symbol = &variables[self.variable].symbol;
        let at = |x: f64| Substitution::of([(symbol, &Expr::from(x).repeat(symbol.len()))]).apply(values);
        let offset = at(0.0);
        let slope = (at(SPAN) - &offset) / SPAN;
        let fits =
            |x: f64| (at(x) - (&slope * x + &offset)).abs().lt(1e-9 * ((&slope * x).abs() + offset.abs()));
        let misfits = PROBES.into_iter().map(|x| fits(x).and(&slope).not().sum()).sum::<Expr>();
        (misfits.number() == Some(0.0)).then_some([slope, offset])
    }
}
