//! Sums over rows. Each lane has eight running sums, for the eight rows of a tile, whatever the lane
//! count; so the additions, and their rounding, are always the same.

use priorly_math::lanes::{repeated, rows, rows_mut, zip};
use priorly_math::prelude::*;
use priorly_math::{Line, WIDTH, Wide, load, log, log1p, splat, with_lanes, with_simd};

use super::{Block, Layout};
use crate::expr::Reduction;
use crate::program::{BLOCK_ROWS, Place};

/// A block's product of factors between this and its inverse can neither overflow nor underflow.
const LARGEST_FACTOR: f64 = 1e9;
const _: () = assert!(BLOCK_ROWS / WIDTH * 9 < 300);

/// A block's rows of a vector.
#[derive(Clone, Copy)]
struct Tiles<'a, const L: usize> {
    full: &'a [[Line; L]],
    /// The rest, and how many of its numbers are not padding.
    last: Option<(&'a [Line; L], usize)>,
}

impl<'a, const L: usize> Tiles<'a, L> {
    #[inline(always)]
    fn new(numbers: &'a [f64], len: usize) -> Self {
        let (full, rest) = rows::<WIDTH>(numbers).as_chunks().0.split_at(len / WIDTH);
        Tiles { full, last: rest.first().map(|tile| (tile, len % WIDTH * L)) }
    }

    /// One line of the last tile, if that is not full, with `padding` in place of the rows beyond the end.
    #[inline(always)]
    fn padded<S: Simd>(self, simd: S, line: usize, padding: f64) -> Option<Wide<S>> {
        let (tile, real) = self.last?;
        let counting = load(simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (line * WIDTH) as f64;
        Some(counting.simd_lt(real as f64).select(load(simd, &tile[line]), splat(simd, padding)))
    }

    /// Folds each line over the tiles. All a tile's lines run together, so that no step waits for the last.
    #[inline(always)]
    fn fold<S: Simd, T: Copy>(
        self,
        simd: S,
        start: T,
        padding: f64,
        step: impl Fn(T, Wide<S>) -> T,
    ) -> [T; L] {
        let mut totals = [start; L];
        for tile in self.full {
            for line in 0..L {
                totals[line] = step(totals[line], load(simd, &tile[line]));
            }
        }
        for (line, total) in totals.iter_mut().enumerate() {
            if let Some(values) = self.padded(simd, line, padding) {
                *total = step(*total, values);
            }
        }
        totals
    }

    #[inline(always)]
    fn dot<S: Simd>(self, simd: S, other: Self) -> [Wide<S>; L] {
        let mut totals = [splat(simd, 0.0); L];
        for (tile, other) in self.full.iter().zip(other.full) {
            for line in 0..L {
                totals[line] = load(simd, &tile[line]).mul_add(load(simd, &other[line]), totals[line]);
            }
        }
        for (line, total) in totals.iter_mut().enumerate() {
            if let Some((own, other)) = self.padded(simd, line, 0.0).zip(other.padded(simd, line, 0.0)) {
                *total = own.mul_add(other, *total);
            }
        }
        totals
    }

    /// Σ ln x, or Σ ln(1 + x) if `SHIFTED`, as the logarithm of a product wherever that is safe.
    #[inline(always)]
    fn sum_of_logs<S: Simd, const SHIFTED: bool>(self, simd: S) -> [Wide<S>; L] {
        let (neutral, lowest) = if SHIFTED { (0.0, 0.0) } else { (1.0, 1.0 / LARGEST_FACTOR) };
        // Shifted, it is the product less 1, so that small terms keep their digits.
        let products = self.fold(
            simd,
            [splat(simd, neutral); 3],
            neutral,
            #[inline(always)]
            |[product, least, most], x| {
                [if SHIFTED { product.mul_add(x + 1.0, x) } else { product * x }, least.min(x), most.max(x)]
            },
        );
        let mut totals = [splat(simd, 0.0); L];
        for (line, [product, least, most]) in products.into_iter().enumerate() {
            totals[line] = logarithm::<S, SHIFTED>(product);
            let is_safe = least.simd_ge(lowest) & most.simd_le(LARGEST_FACTOR);
            if !is_safe.all_true() {
                let mut total = splat(simd, 0.0);
                for tile in self.full {
                    total += logarithm::<S, SHIFTED>(load(simd, &tile[line]));
                }
                if let Some(values) = self.padded(simd, line, neutral) {
                    total += logarithm::<S, SHIFTED>(values);
                }
                totals[line] = is_safe.select(totals[line], total);
            }
        }
        totals
    }
}

/// One copy for each instruction set, shared by all lane counts.
#[inline(never)]
fn logarithm<S: Simd, const SHIFTED: bool>(x: Wide<S>) -> Wide<S> {
    x.token().vectorize(
        #[inline(always)]
        || if SHIFTED { log1p(x) } else { log(x) },
    )
}

/// Adds a tile's eight rows.
#[inline(always)]
pub(super) fn add_rows<const L: usize>(tile: &[Line; L]) -> [f64; L] {
    let row = rows::<L>(tile.as_flattened());
    let add = |a, b| zip(a, b, |a, b| a + b);
    add(add(add(row[0], row[4]), add(row[2], row[6])), add(add(row[1], row[5]), add(row[3], row[7])))
}

#[inline(always)]
pub(super) fn run_block(
    reduction: Reduction,
    to: Place,
    sums: Place,
    args: &[Place; 2],
    layout: Layout,
    block: &Block,
    memory: &mut [f64],
) {
    let (to, sums, len) = (layout.start(to), layout.start(sums), block.rows.len());
    let (first, second) = (layout.tiles(args[0], block), layout.tiles(args[1], block));
    with_lanes!(layout.lanes, L => with_simd!(layout.level, simd => {
        let first = Tiles::<L>::new(&memory[first], len);
        let totals = match reduction {
            Reduction::Sum => first.fold(simd, splat(simd, 0.0), 0.0, #[inline(always)] |total, x| total + x),
            Reduction::Dot => first.dot(simd, Tiles::new(&memory[second], len)),
            Reduction::Log => first.sum_of_logs::<_, false>(simd),
            Reduction::Log1p => first.sum_of_logs::<_, true>(simd),
        };
        let sums = &mut rows_mut::<WIDTH>(&mut memory[sums..]).as_chunks_mut::<L>().0[0];
        for line in 0..L {
            sums[line] = if block.is_first { totals[line] } else { totals[line] + load(simd, &sums[line]) }.to_array();
        }
        if block.is_last {
            let total = repeated(simd, &add_rows(sums));
            rows_mut(&mut memory[to..])[0] = total.to_array();
        }
    }));
}
