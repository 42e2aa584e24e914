//! Sums over rows. Each lane has eight running sums, for the eight rows of a tile, whatever the lane
//! count; so the additions, and their rounding, are always the same.

use priorly_math::lanes::{repeat, rows, zip};
use priorly_math::prelude::*;
use priorly_math::{Line, WIDTH, Wide, load, log, log1p, splat, with_lanes, with_simd};

use super::{Block, Layout};
use crate::expr::Reduction;
use crate::program::{BLOCK_ROWS, Place};

/// A block's product of factors between this and its inverse can neither overflow nor underflow.
const LARGEST_FACTOR: f64 = 1e9;
const _: () = assert!(BLOCK_ROWS / WIDTH * 9 < 300);

/// One line from each tile of a block, with `padding` in place of the rows beyond the last.
#[derive(Clone, Copy)]
struct Column<'a, S> {
    simd: S,
    lines: &'a [Line],
    lanes: usize,
    position: usize,
    rows: usize,
}

impl<S: Simd> Column<'_, S> {
    #[inline(always)]
    fn tiles(self) -> usize {
        self.rows.div_ceil(WIDTH)
    }

    #[inline(always)]
    fn get(self, tile: usize, padding: f64) -> Wide<S> {
        let values = load(self.simd, &self.lines[tile * self.lanes + self.position]);
        if (tile + 1) * WIDTH <= self.rows {
            return values;
        }
        let real = (self.rows % WIDTH * self.lanes) as f64 - (self.position * WIDTH) as f64;
        let counting = load(self.simd, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        counting.simd_lt(real).select(values, splat(self.simd, padding))
    }

    /// Σ ln x, or Σ ln(1 + x) if `SHIFTED`, as the logarithm of a product wherever that is safe.
    #[inline(always)]
    fn sum_of_logs<const SHIFTED: bool>(self) -> Wide<S> {
        let (neutral, lowest) = if SHIFTED { (0.0, 0.0) } else { (1.0, 1.0 / LARGEST_FACTOR) };
        let start = splat(self.simd, neutral);
        let (mut product, mut least, mut most) = (start, start, start);
        for tile in 0..self.tiles() {
            let x = self.get(tile, neutral);
            // Shifted, it is the product less 1, so that small terms keep their digits.
            product = if SHIFTED { product.mul_add(x + 1.0, x) } else { product * x };
            (least, most) = (least.min(x), most.max(x));
        }
        let is_safe = least.simd_ge(lowest) & most.simd_le(LARGEST_FACTOR);
        let quick = if SHIFTED { log1p(product) } else { log(product) };
        if is_safe.all_true() {
            return quick;
        }
        let mut total = splat(self.simd, 0.0);
        for tile in 0..self.tiles() {
            total += if SHIFTED { log1p(self.get(tile, neutral)) } else { log(self.get(tile, neutral)) };
        }
        is_safe.select(quick, total)
    }

    /// Its total. For a plain sum or a dot product, `whole` is that of the tiles that are full.
    #[inline(always)]
    fn reduce(self, reduction: Reduction, other: Self, whole: Wide<S>) -> Wide<S> {
        let last = self.rows / WIDTH;
        match reduction {
            Reduction::Log => self.sum_of_logs::<false>(),
            Reduction::Log1p => self.sum_of_logs::<true>(),
            _ if last == self.tiles() => whole,
            Reduction::Sum => whole + self.get(last, 0.0),
            Reduction::Dot => self.get(last, 0.0).mul_add(other.get(last, 0.0), whole),
        }
    }
}

/// The sums or the dot products of full tiles. All a tile's lines run together, so that no addition waits for the last.
#[inline(always)]
fn add_tiles<S: Simd, const L: usize>(
    simd: S,
    reduction: Reduction,
    [first, second]: [&[Line]; 2],
    to: &mut [Wide<S>; WIDTH],
) {
    let (mut totals, tiles) = ([splat(simd, 0.0); L], first.as_chunks::<L>().0);
    if reduction == Reduction::Sum {
        for tile in tiles {
            for line in 0..L {
                totals[line] += load(simd, &tile[line]);
            }
        }
    } else if reduction == Reduction::Dot {
        for (tile, other) in tiles.iter().zip(second.as_chunks::<L>().0) {
            for line in 0..L {
                totals[line] = load(simd, &tile[line]).mul_add(load(simd, &other[line]), totals[line]);
            }
        }
    }
    to[..L].copy_from_slice(&totals);
}

/// Adds a tile's eight rows.
#[inline(always)]
pub(super) fn add_rows<const L: usize>(tile: &[Line; L]) -> [f64; L] {
    let row = rows::<L>(tile.as_flattened());
    let add = |a, b| zip(a, b, |a, b| a + b);
    add(add(add(row[0], row[4]), add(row[2], row[6])), add(add(row[1], row[5]), add(row[3], row[7])))
}

pub(super) fn run_block(
    reduction: Reduction,
    to: Place,
    sums: Place,
    args: &[Place; 2],
    layout: Layout,
    block: &Block,
    memory: &mut [Line],
) {
    let (lanes, sums) = (layout.lanes, layout.start(sums));
    with_simd!(layout.level, simd => {
        let (mut wholes, full) = ([splat(simd, 0.0); WIDTH], block.rows.len() / WIDTH * lanes);
        let tiles = [&memory[layout.line(args[0], block)..][..full], &memory[layout.line(args[1], block)..][..full]];
        with_lanes!(lanes, L => add_tiles::<_, L>(simd, reduction, tiles, &mut wholes));
        for (position, &whole) in wholes[..lanes].iter().enumerate() {
            let first = Column { simd, lines: &memory[layout.tiles(args[0], block)], lanes, position, rows: block.rows.len() };
            let total = first.reduce(reduction, Column { lines: &memory[layout.tiles(args[1], block)], ..first }, whole);
            let sum = &mut memory[sums + position];
            *sum = if block.is_first { total } else { total + load(simd, sum) }.to_array();
        }
        if block.is_last {
            with_lanes!(lanes, L => memory[layout.start(to)] = repeat(&add_rows(&memory[sums..].as_chunks::<L>().0[0])));
        }
    });
}
