//! The three loops around a primitive's kernel: over a block, over scalars, and over known values.

use priorly_math::prelude::*;
use priorly_math::{Level, Line, WIDTH, Wide, load, splat, with_simd};

use super::{Block, Layout};
use crate::expr::Expr;
use crate::primitive::{Driver, Primitive};
use crate::program::{Place, ScalarOp};

/// Applies a kernel to `count` lines. Each argument is its first number and a stride, which is 0 for a scalar.
struct OverLines<'a, S> {
    simd: S,
    memory: &'a mut [f64],
    count: usize,
    to: usize,
    args: [(usize, usize); 3],
}

impl<S: Simd> Driver<S> for OverLines<'_, S> {
    #[inline(always)]
    #[allow(unsafe_code, reason = "a result may replace its argument, which slices can't express")]
    fn drive<const N: usize>(self, kernel: impl Fn([Wide<S>; N]) -> Wide<S>) {
        let OverLines { simd, memory, count, to, args } = self;
        let fits = |&(first, stride): &(usize, usize)| {
            first + stride * count.saturating_sub(1) + WIDTH <= memory.len()
        };
        assert!(fits(&(to, WIDTH)) && args[..N].iter().all(fits));
        let base = memory.as_mut_ptr();
        for i in 0..count {
            let mut values = [splat(simd, 0.0); N];
            for (value, (first, stride)) in values.iter_mut().zip(args) {
                // SAFETY: the line is inside `memory`, by the assertion above, and is read before any write.
                *value = load(simd, unsafe { &*base.add(first + stride * i).cast::<Line>() });
            }
            // SAFETY: the line is inside `memory`, by the assertion above, and no reference to it is alive.
            unsafe { base.add(to + WIDTH * i).cast::<Line>().write(kernel(values).to_array()) };
        }
    }
}

fn run_lines(
    primitive: Primitive,
    level: Level,
    memory: &mut [f64],
    count: usize,
    to: usize,
    args: [(usize, usize); 3],
) {
    with_simd!(level, simd => primitive.with_kernel(simd, OverLines { simd, memory, count, to, args }));
}

#[inline(always)]
pub(super) fn run_block(
    primitive: Primitive,
    to: Place,
    args: &[Place; 3],
    layout: Layout,
    block: &Block,
    memory: &mut [f64],
) {
    let locate = |arg: Place| {
        (layout.block_start(arg, block), if matches!(arg, Place::Scalar(_)) { 0 } else { WIDTH })
    };
    let count = (block.rows.len() * layout.lanes).div_ceil(WIDTH);
    run_lines(
        primitive,
        layout.level,
        memory,
        count,
        layout.block_start(to, block),
        [locate(args[0]), locate(args[1]), locate(args[2])],
    );
}

struct OneLine<'a, S> {
    simd: S,
    lines: &'a mut [Line],
    op: &'a ScalarOp,
}

impl<S: Simd> Driver<S> for OneLine<'_, S> {
    #[inline(always)]
    fn drive<const N: usize>(self, kernel: impl Fn([Wide<S>; N]) -> Wide<S>) {
        let mut values = [splat(self.simd, 0.0); N];
        for (value, &line) in values.iter_mut().zip(&self.op.args) {
            *value = load(self.simd, &self.lines[line as usize]);
        }
        self.lines[self.op.to as usize] = kernel(values).to_array();
    }
}

/// One copy for each instruction set, shared by the evaluator and by scans of every lane count.
#[inline(never)]
pub(crate) fn run_scalars<S: Simd>(simd: S, code: &[ScalarOp], lines: &mut [Line]) {
    simd.vectorize(
        #[inline(always)]
        || {
            for op in code {
                op.primitive.with_kernel(simd, OneLine { simd, lines, op });
            }
        },
    );
}

/// Applies a primitive to known values with the evaluator's own kernel, so that the bits are the same.
pub(crate) fn fold(primitive: Primitive, args: &[&Expr]) -> Expr {
    const CHUNK_LINES: usize = 64;
    let stored =
        |position: usize| args[position.min(args.len() - 1)].stored().expect("the arguments are known");
    let (values, level) = ([stored(0), stored(1), stored(2)], Level::new());
    let len = values.iter().map(|values| values.len()).max().unwrap_or(1);
    if len == 1 {
        let mut lines = values.map(|values| [values[0]; WIDTH]);
        run_lines(primitive, level, lines.as_flattened_mut(), 1, 0, [0, 1, 2].map(|i| (i * WIDTH, 0)));
        return Expr::from(lines[0][0]);
    }
    let mut lines = [[0.0; WIDTH]; 3 * CHUNK_LINES];
    let mut results = Vec::with_capacity(len);
    while results.len() < len {
        let rows = results.len()..len.min(results.len() + CHUNK_LINES * WIDTH);
        for (values, room) in values[..args.len()].iter().zip(lines.chunks_mut(CHUNK_LINES)) {
            let room = &mut room.as_flattened_mut()[..rows.len()];
            match values {
                [scalar] => room.fill(*scalar),
                _ => room.copy_from_slice(&values[rows.clone()]),
            }
        }
        run_lines(
            primitive,
            level,
            lines.as_flattened_mut(),
            rows.len().div_ceil(WIDTH),
            0,
            [0, 1, 2].map(|i| (i * CHUNK_LINES * WIDTH, WIDTH)),
        );
        results.extend_from_slice(&lines.as_flattened()[..rows.len()]);
    }
    Expr::from(results)
}
