//! Products of a data matrix with vectors in lanes. Each entry of the matrix is loaded once for all lanes.

use priorly_math::lanes::{by_lane, by_row, rows};
use priorly_math::prelude::*;
use priorly_math::{AlignedLine, Line, WIDTH, Wide, load, splat, with_lanes, with_simd};

use super::{Block, Layout};
use crate::program::BLOCK_ROWS;

/// Whether the registers can hold four sums for each of `L` lanes.
#[inline(always)]
fn has_room<S: Simd, const L: usize>() -> bool {
    L == 1 || L <= 4 && S::f64s::LEN == WIDTH
}

pub(super) fn times(layout: Layout, to: &mut [Line], matrix: &[AlignedLine], vector: &[Line]) {
    with_lanes!(layout.lanes, L => with_simd!(layout.level, simd => times_block::<_, L>(simd, to, matrix, vector)));
}

#[inline(always)]
fn times_block<S: Simd, const L: usize>(simd: S, to: &mut [Line], matrix: &[AlignedLine], vector: &[Line]) {
    let to = to.as_chunks_mut::<L>().0;
    let vector = &rows::<L>(vector.as_flattened())[..matrix.len() / to.len()];
    let done = if has_room::<S, L>() { times_tiles::<S, L, 4>(simd, to, matrix, vector) } else { 0 };
    times_tiles::<S, L, 1>(simd, &mut to[done..], &matrix[done * vector.len()..], vector);
}

/// Fills tiles `T` at a time, and returns how many it filled.
#[inline(always)]
fn times_tiles<S: Simd, const L: usize, const T: usize>(
    simd: S,
    to: &mut [[Line; L]],
    matrix: &[AlignedLine],
    vector: &[[f64; L]],
) -> usize {
    let (columns, groups) = (vector.len(), to.as_chunks_mut::<T>().0);
    for (group, entries) in groups.iter_mut().zip(matrix.chunks_exact(T * columns)) {
        let tiles: [&[AlignedLine]; T] = std::array::from_fn(|t| &entries[t * columns..][..columns]);
        let mut sums = [[splat(simd, 0.0); L]; T];
        for (column, factors) in vector.iter().enumerate() {
            for t in 0..T {
                let entries = load(simd, &tiles[t][column].0);
                for lane in 0..L {
                    sums[t][lane] = entries.mul_add(factors[lane], sums[t][lane]);
                }
            }
        }
        for t in 0..T {
            for (to, values) in group[t].iter_mut().zip(by_row(sums[t])) {
                *to = values.to_array();
            }
        }
    }
    groups.len() * T
}

/// Adds a block to `sums`, which has a line for each column and lane: one sum for each row of a tile.
pub(super) fn transpose_times(
    layout: Layout,
    sums: &mut [Line],
    matrix: &[AlignedLine],
    vector: &[Line],
    block: &Block,
) {
    if block.is_first {
        sums.fill([0.0; WIDTH]);
    }
    with_lanes!(layout.lanes, L => with_simd!(layout.level, simd => {
        transpose_block::<_, L>(simd, sums.as_chunks_mut().0, matrix, vector, block.rows.len())
    }));
}

#[inline(always)]
fn transpose_block<S: Simd, const L: usize>(
    simd: S,
    sums: &mut [[Line; L]],
    matrix: &[AlignedLine],
    vector: &[Line],
    rows: usize,
) {
    let mut tiles = [[splat(simd, 0.0); L]; BLOCK_ROWS / WIDTH];
    let tiles = &mut tiles[..rows.div_ceil(WIDTH)];
    for (tile, lines) in tiles.iter_mut().zip(vector.as_chunks::<L>().0) {
        for lane in 0..L {
            tile[lane] = load(simd, &lines[lane]);
        }
        *tile = by_lane(*tile);
    }
    for row in rows..tiles.len() * WIDTH {
        tiles[row / WIDTH].iter_mut().for_each(|lane| lane[row % WIDTH] = 0.0);
    }
    let done = if has_room::<S, L>() { add_columns::<S, L, 4>(simd, sums, 0, matrix, tiles) } else { 0 };
    add_columns::<S, L, 1>(simd, sums, done, matrix, tiles);
}

/// Takes the columns from `first` on, `C` at a time, and returns the first that is left.
#[inline(always)]
fn add_columns<S: Simd, const L: usize, const C: usize>(
    simd: S,
    sums: &mut [[Line; L]],
    mut first: usize,
    matrix: &[AlignedLine],
    tiles: &[[Wide<S>; L]],
) -> usize {
    let columns = sums.len();
    for group in sums[first..].as_chunks_mut::<C>().0 {
        let mut totals = [[splat(simd, 0.0); L]; C];
        for (tile, entries) in tiles.iter().zip(matrix.chunks_exact(columns)) {
            let entries = &entries[first..first + C];
            for c in 0..C {
                for lane in 0..L {
                    totals[c][lane] = load(simd, &entries[c].0).mul_add(tile[lane], totals[c][lane]);
                }
            }
        }
        for c in 0..C {
            for lane in 0..L {
                group[c][lane] = (load(simd, &group[c][lane]) + totals[c][lane]).to_array();
            }
        }
        first += C;
    }
    first
}
