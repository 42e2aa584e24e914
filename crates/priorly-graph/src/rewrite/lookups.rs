//! Moves work from the rows to the few values that they are chosen from.

use crate::expr::{Expr, Op};
use crate::primitive::Primitive::Select;
use crate::walk::transform;

/// From a vector this short, selecting is faster than indexing, and keeps the rows in one stage.
const MOST_SELECTED: usize = 6;

/// A function of what is looked up, as a look-up in a vector of that function's values.
pub(super) fn before_lookup(expr: &Expr) -> Option<Expr> {
    let Op::Map(primitive) = *expr.op() else { return None };
    let (table, positions) = expr.args().iter().filter(|arg| arg.len() > 1).find_map(Expr::looked_up)?;
    let whole = |arg| match Expr::looked_up(arg) {
        _ if Expr::len(arg) == 1 => Some(arg),
        Some((own, at)) if at.is(positions) && own.len() == table.len() => Some(own),
        _ => None,
    };
    let tables: Vec<&Expr> = expr.args().iter().map(whole).collect::<Option<_>>()?;
    (table.len() < positions.len()).then(|| Expr::map(primitive, &tables).look_up(positions))
}

/// A function of a choice between two scalars, as a choice between that function's values.
pub(super) fn before_choice(expr: &Expr) -> Option<Expr> {
    let Op::Map(primitive) = *expr.op() else { return None };
    let condition = &expr.args().iter().find(|arg| arg.len() > 1)?.applies(Select)?[0];
    let branch = |position: usize| {
        let chosen = |arg| match Expr::applies(arg, Select) {
            _ if Expr::len(arg) == 1 => Some(arg),
            Some(parts) if parts[0].is(condition) && parts[position].len() == 1 => Some(&parts[position]),
            _ => None,
        };
        Some(Expr::map(primitive, &expr.args().iter().map(chosen).collect::<Option<Vec<_>>>()?))
    };
    Some(condition.select(branch(1)?, branch(2)?).repeat(expr.len()))
}

pub(super) fn select_from_few(roots: &[Expr]) -> Vec<Expr> {
    transform(roots, |expr, args| {
        let rebuilt = expr.rebuilt(args);
        match rebuilt.looked_up().filter(|(table, _)| table.len() <= MOST_SELECTED) {
            Some((table, positions)) => (1..table.len())
                .fold(table.at(0), |lower, row| positions.lt(row as f64).select(lower, table.at(row)))
                .repeat(expr.len()),
            None => rebuilt,
        }
    })
}
