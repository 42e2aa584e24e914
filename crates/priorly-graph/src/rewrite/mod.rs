//! Rewrites that make expressions cheaper. They look only at operations and data.

mod algebra;
mod fuse;
mod intern;
mod lookups;
mod merge;
mod squares;
mod sums;

pub(crate) use algebra::{Rounding, simplify};
pub(crate) use fuse::fuse;

use crate::expr::Expr;

/// Everything that is best done before differentiating, so that the derivatives gain from it too.
pub(crate) fn optimise(roots: &[Expr]) -> Vec<Expr> {
    let tidy = |roots: &[Expr]| simplify(roots, Rounding::Free);
    tidy(&merge::merge_rows(&tidy(&sums::split_sums(&lookups::select_from_few(&tidy(roots))))))
}
