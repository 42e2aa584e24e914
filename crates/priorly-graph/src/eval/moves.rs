//! Kernels that move a block's rows: spreading data across the lanes, gathering and scattering.

use std::ops::Range;

use priorly_math::lanes::{by_row, rows, rows_mut, zip};
use priorly_math::prelude::*;
use priorly_math::{Line, WIDTH, load, with_lanes, with_simd};

use super::Layout;
use crate::program::Rows;

pub(super) fn spread(layout: Layout, to: &mut [Line], data: &[f64]) {
    if layout.lanes == 1 {
        // The compiler makes gathers and scatters of the general loop, which are far slower.
        return to.as_flattened_mut()[..data.len()].copy_from_slice(data);
    }
    with_lanes!(layout.lanes, L => with_simd!(layout.level, simd => spread_tiles::<_, L>(simd, to, data)));
}

#[inline(always)]
fn spread_tiles<S: Simd, const L: usize>(simd: S, to: &mut [Line], data: &[f64]) {
    let (whole, rest) = data.as_chunks::<WIDTH>();
    for (tile, line) in to.as_chunks_mut::<L>().0.iter_mut().zip(whole) {
        for (to, values) in tile.iter_mut().zip(by_row([load(simd, line); L])) {
            *to = values.to_array();
        }
    }
    for (row, value) in rows_mut::<L>(to[whole.len() * L..].as_flattened_mut()).iter_mut().zip(rest) {
        *row = [*value; L];
    }
}

pub(super) fn gather(layout: Layout, to: &mut [Line], from: &[Line], indices: &[u32]) {
    with_lanes!(layout.lanes, L => with_simd!(layout.level, _ => {
        let from = rows::<L>(from.as_flattened());
        for (row, &index) in rows_mut::<L>(to.as_flattened_mut()).iter_mut().zip(indices) {
            *row = from[index as usize];
        }
    }))
}

pub(super) fn scatter(layout: Layout, to: &mut [Line], from: &[Line], which: &Rows, block: Range<usize>) {
    let (to, from, lanes) = (to.as_flattened_mut(), from.as_flattened(), layout.lanes);
    match which {
        Rows::From(first) => with_simd!(layout.level, _ => {
            for (total, term) in to[(first + block.start) * lanes..(first + block.end) * lanes].iter_mut().zip(from) {
                *total += term;
            }
        }),
        Rows::Listed(indices) => with_lanes!(lanes, L => with_simd!(layout.level, _ => {
            let to = rows_mut::<L>(to);
            for (row, &index) in rows::<L>(from).iter().zip(&indices[block]) {
                let total = &mut to[index as usize];
                *total = zip(*total, *row, |a, b| a + b);
            }
        })),
        // In a register, each addition need not wait for the last one's store.
        Rows::Runs(indices) => with_lanes!(lanes, L => with_simd!(layout.level, _ => {
            let to = rows_mut::<L>(to);
            let (mut last, mut total) = (indices[block.start], to[indices[block.start] as usize]);
            for (&index, row) in indices[block].iter().zip(rows::<L>(from)) {
                if index != last {
                    to[last as usize] = total;
                    (last, total) = (index, to[index as usize]);
                }
                total = zip(total, *row, |a, b| a + b);
            }
            to[last as usize] = total;
        })),
    }
}
