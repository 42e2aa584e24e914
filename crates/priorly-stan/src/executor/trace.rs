//! Records what a loop that is traced once does to the variables outside it.
//!
//! Writes wait until the loop ends. Each read gets a symbol, because only then can it be known which
//! write, from which pass, it sees.

use priorly_graph::Range;
use priorly_model::{Error, Expr, Result};

/// Past this many reads and writes, unrolling is the cheaper way.
const MOST_ACCESSES: usize = 5000;

/// Users never see this: it sends the loop back to be run pass by pass.
pub(super) fn untraceable() -> Error {
    Error::new("this loop can't be traced once for all its passes")
}

pub(super) struct Trace<'a> {
    pub rows: usize,
    first_variable: usize,
    assigned_slots: &'a [usize],
    /// In the order in which each pass makes them.
    pub accesses: Vec<Access>,
}

/// A read or a write of one element in each pass.
pub(super) struct Access {
    pub is_write: bool,
    pub variable: usize,
    /// Known: for all passes, or for each.
    pub position: Expr,
    /// Known, likewise: whether the pass makes the access.
    pub is_made: Expr,
    /// What is written, or the symbol for what is read.
    pub value: Expr,
}

fn equal(a: &Expr, b: &Expr) -> bool {
    a.is(b) || a.number().is_some() && a.number() == b.number() || a.len() > 1 && a.known() == b.known()
}

impl<'a> Trace<'a> {
    pub(super) fn new(rows: usize, first_variable: usize, assigned_slots: &'a [usize]) -> Self {
        Trace { rows, first_variable, assigned_slots, accesses: Vec::new() }
    }

    /// Whether the loop assigns to this variable from outside it.
    pub(super) fn defers(&self, variable: usize) -> bool {
        variable.checked_sub(self.first_variable).is_some_and(|slot| self.assigned_slots.contains(&slot))
    }

    fn record(&mut self, access: Access) -> Result<()> {
        if !access.position.is_known() || self.accesses.len() >= MOST_ACCESSES {
            return Err(untraceable());
        }
        self.accesses.push(access);
        Ok(())
    }

    pub(super) fn read(&mut self, variable: usize, position: Expr, mask: &Expr) -> Result<Expr> {
        for earlier in self.accesses.iter().rev().filter(|earlier| earlier.variable == variable) {
            if equal(&earlier.position, &position)
                && (earlier.is_made.number().is_some() || earlier.is_made.is(mask))
            {
                return Ok(earlier.value.clone());
            }
            if earlier.is_write && (earlier.position.number().is_none() || position.number().is_none()) {
                break;
            }
        }
        let is_made =
            if mask.is_known() && position.number().is_none() { mask.clone() } else { Expr::from(1.0) };
        let value = Expr::symbol_in(self.rows, Range::ANY);
        self.record(Access { is_write: false, variable, position, is_made, value: value.clone() })?;
        Ok(value)
    }

    pub(super) fn write(&mut self, variable: usize, position: Expr, value: Expr, mask: &Expr) -> Result<()> {
        // Where a pass might not write, it writes back what was there, so that the pattern stays regular.
        let (is_made, value) = if mask.number().is_some() || mask.is_known() && position.number().is_none() {
            (mask.clone(), value)
        } else {
            (Expr::from(1.0), mask.select(value, self.read(variable, position.clone(), mask)?))
        };
        self.record(Access { is_write: true, variable, position, is_made, value })
    }
}
