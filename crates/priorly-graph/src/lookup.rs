//! Indexing by positions that differ from lane to lane.

use crate::derivative::Adjoint;
use crate::expr::{Expr, Indices, Op};
use crate::opaque::{Call, Failure, Opaque};
use crate::range::Range;

const IDENTITY: (&str, usize) = ("lookup", 0);

impl Expr {
    /// The rows at `positions`, from 0, which may be unknown. A position outside the vector gives NaN.
    pub fn look_up(&self, positions: &Expr) -> Expr {
        Expr::opaque(Lookup, vec![self.clone(), positions.clone()], positions.len())
    }

    /// The vector and the positions, if this looks up positions that can't be outside.
    pub(crate) fn looked_up(&self) -> Option<(&Expr, &Expr)> {
        let (Op::Opaque(function), args @ [table, positions]) = (self.op(), self.args()) else { return None };
        (function.identity() == Some(IDENTITY) && is_inside(args)).then_some((table, positions))
    }
}

fn is_inside(args: &[Expr]) -> bool {
    args[1].range().low >= 0.0 && args[1].range().high < args[0].len() as f64
}

/// Where `position` points, for the number at `offset` of the positions, in a vector of `size` numbers.
fn locate(position: f64, offset: usize, lanes: usize, size: usize) -> Option<usize> {
    (0.0..(size / lanes) as f64).contains(&position).then(|| position as usize * lanes + offset % lanes)
}

struct Lookup;

impl Opaque for Lookup {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        for (offset, (value, &position)) in result.iter_mut().zip(args[1]).enumerate() {
            *value = locate(position, offset, lanes, args[0].len()).map_or(f64::NAN, |at| args[0][at]);
        }
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], _: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let value = Expr::opaque(Deposit, vec![adjoint.value.clone(), args[1].clone()], args[0].len());
        vec![Some(Adjoint { value, masked: true }), None]
    }

    fn follows_rows(&self, position: usize) -> bool {
        position == 1
    }

    fn range(&self, args: &[Expr]) -> Range {
        if is_inside(args) { args[0].range() } else { Range::ANY }
    }

    fn shortcut(&self, args: &[Expr]) -> Option<Expr> {
        let (table, positions) = (&args[0], &args[1]);
        match positions.known() {
            Some(known) if is_inside(args) => {
                Some(table.gather(known.iter().map(|&at| at as u32).collect::<Indices>()))
            }
            _ if positions.unrepeated().is(positions) => None,
            _ => Some(table.look_up(positions.unrepeated()).repeat(positions.len())),
        }
    }

    fn identity(&self) -> Option<(&'static str, usize)> {
        Some(IDENTITY)
    }
}

/// Adds values into zeros at unknown positions: the adjoint of [`Lookup`].
struct Deposit;

impl Opaque for Deposit {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        result.fill(0.0);
        for (offset, (value, &position)) in args[0].iter().zip(args[1]).enumerate() {
            if let Some(at) = locate(position, offset, lanes, result.len()) {
                result[at] += value;
            }
        }
        Ok(())
    }
}
