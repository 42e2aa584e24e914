//! The scan node: one body, run step by step, with every carry stored.
//!
//! Its derivative is another recurrence, which runs the other way and is linear in its carries. So
//! the costly partial derivatives are computed for all steps at once, outside either scan.

use priorly_math::lanes::{multiply_add, repeat, repeated, rows, rows_mut};
use priorly_math::prelude::*;
use priorly_math::{AlignedLine, with_lanes, with_simd};
use rustc_hash::FxHashMap;

use crate::derivative::{Adjoint, pull_back};
use crate::eval::run_scalars;
use crate::expr::{Expr, Id, Op};
use crate::opaque::{Call, Failure, Opaque};
use crate::program::{Program, Step};
use crate::recurrence::{Carry, solve};
use crate::walk::{Substitution, dependents, ordered};

/// Which end a recurrence starts from. A *sequence* holds a carry at every boundary between steps,
/// so it has one row more than there are steps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    fn reversed(self) -> Direction {
        if self == Direction::Forwards { Direction::Backwards } else { Direction::Forwards }
    }

    pub(crate) fn sequence(self, start: &Expr, handed_on: &Expr) -> Expr {
        let parts = if self == Direction::Forwards { [start, handed_on] } else { [handed_on, start] };
        Expr::concat(parts.map(Expr::clone))
    }

    pub(crate) fn received(self, sequence: &Expr) -> Expr {
        let first = usize::from(self == Direction::Backwards);
        sequence.slice(first..first + sequence.len() - 1)
    }

    pub(crate) fn handed_on(self, sequence: &Expr) -> Expr {
        self.reversed().received(sequence)
    }

    pub(crate) fn last(self, values: &Expr) -> Expr {
        values.at(if self == Direction::Forwards { values.len() - 1 } else { 0 })
    }

    /// The row of the inputs that the `count`th step reads, and the row of the sequence that it fills.
    #[inline(always)]
    fn rows(self, count: usize, steps: usize) -> (usize, usize) {
        if self == Direction::Forwards { (count, count + 1) } else { (steps - 1 - count, steps - 1 - count) }
    }
}

/// Its arguments are the carries' starts and then the body's inputs. Its result is the carries' sequences.
pub(crate) struct Scan {
    steps: usize,
    direction: Direction,
    /// A scalar symbol for each argument.
    symbols: Vec<Expr>,
    /// The body: each carry's next value, in terms of `symbols`.
    next: Vec<Expr>,
    /// The compiled body. Without one, the body is slope × carry + offset.
    program: Option<Program>,
}

impl Scan {
    /// The sequence of a carry that becomes `slope` × itself + `offset`, where a slope of 0 forgets even NaN.
    pub(crate) fn affine(start: &Expr, slope: &Expr, offset: &Expr, direction: Direction) -> Expr {
        let symbols = vec![Expr::symbol(1), Expr::symbol(1), Expr::symbol(1)];
        let next = vec![&symbols[1] * &symbols[0] + &symbols[2]];
        let scan = Scan { steps: offset.len(), direction, symbols, next, program: None };
        Expr::opaque(scan, vec![start.clone(), slope.unrepeated().clone(), offset.clone()], offset.len() + 1)
    }

    /// The sequences of carries that feed each other. What doesn't depend on them stays outside the body.
    pub(crate) fn general(carries: &[Carry], direction: Direction) -> Option<Vec<Expr>> {
        let (carried, results): (Vec<Expr>, Vec<Expr>) =
            carries.iter().map(|carry| (carry.symbol.clone(), carry.next.clone())).unzip();
        let mut args: Vec<Expr> = carries.iter().map(|carry| carry.start.clone()).collect();
        let new_symbol = || Expr::symbol_in(1, crate::Range::ANY);
        let mut symbols: Vec<Expr> = carries.iter().map(|_| new_symbol()).collect();
        let mut body: FxHashMap<Id, Expr> = carried.iter().map(Expr::id).zip(symbols.clone()).collect();

        let order = ordered(&results);
        let inside = dependents(&order, &carried);
        for expr in order.into_iter().filter(|expr| inside.contains(&expr.id()) && !expr.args().is_empty()) {
            let Op::Map(_) = expr.op() else { return None };
            let mut scalar = |arg: &Expr| {
                let input = || {
                    args.push(arg.clone());
                    symbols.push(new_symbol());
                    symbols[symbols.len() - 1].clone()
                };
                if arg.number().is_some() {
                    arg.clone()
                } else {
                    body.entry(arg.id()).or_insert_with(input).clone()
                }
            };
            let rebuilt = expr.rebuilt(expr.args().iter().map(&mut scalar).collect());
            body.insert(expr.id(), rebuilt);
        }

        let next: Vec<Expr> = results.iter().map(|result| body[&result.id()].clone()).collect();
        let (steps, program) = (carried[0].len(), Some(Program::new(&symbols, &next)));
        let all = Expr::opaque(
            Scan { steps, direction, symbols, next, program },
            args,
            carries.len() * (steps + 1),
        );
        Some(split(&all, carries.len()))
    }

    #[inline(always)]
    fn run_affine<S: Simd, const L: usize>(&self, simd: S, args: &[&[f64]], sequence: &mut [[f64; L]]) {
        let (slopes, offsets) = (rows::<L>(args[1]), rows::<L>(args[2]));
        let mut carry = rows::<L>(args[0])[0];
        // Choosing by the slope would lengthen the chain on which every step waits.
        let forgets = args[1].iter().fold(false, |found, &slope| found | (slope == 0.0));
        for count in 0..self.steps {
            let (read, write) = self.direction.rows(count, self.steps);
            let (slope, offset) = (slopes[read.min(slopes.len() - 1)], offsets[read]);
            carry = multiply_add(simd, slope, carry, offset);
            if forgets {
                carry =
                    std::array::from_fn(|lane| if slope[lane] == 0.0 { offset[lane] } else { carry[lane] });
            }
            sequence[write] = carry;
        }
    }

    #[inline(always)]
    fn run_body<S: Simd, const L: usize>(
        &self,
        simd: S,
        program: &Program,
        args: &[&[f64]],
        result: &mut [[f64; L]],
    ) {
        let code = match program.steps.as_slice() {
            [Step::Scalars(code)] => code.as_slice(),
            [] => &[],
            _ => unreachable!("a scan's body is scalar arithmetic"),
        };
        let mut lines = program.scalars.clone();
        let mut streams = Vec::with_capacity(args.len());
        for (input, arg) in program.inputs.iter().zip(args) {
            lines[input.place.offset()].0 = repeat(&rows::<L>(arg)[0]);
            streams.extend((arg.len() > L).then(|| (input.place.offset(), rows::<L>(arg))));
        }
        let (mut carried, stride) = (vec![lines[0]; program.outputs.len()], self.steps + 1);
        for count in 0..self.steps {
            let (read, write) = self.direction.rows(count, self.steps);
            for &(line, values) in &streams {
                lines[line].0 = repeated(simd, &values[read]).to_array();
            }
            run_scalars(simd, code, AlignedLine::lines_mut(&mut lines));
            for (k, (output, carry)) in program.outputs.iter().zip(&mut carried).enumerate() {
                *carry = lines[output.place.offset()];
                result[k * stride + write] = rows::<L>(&carry.0)[0];
            }
            for (input, carry) in program.inputs.iter().zip(&carried) {
                lines[input.place.offset()] = *carry;
            }
        }
    }
}

fn split(sequences: &Expr, count: usize) -> Vec<Expr> {
    let len = sequences.len() / count;
    (0..count).map(|k| sequences.slice(k * len..(k + 1) * len)).collect()
}

impl Opaque for Scan {
    fn evaluate(&self, Call { level, lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        let first = if self.direction == Direction::Forwards { 0 } else { self.steps * lanes };
        for (sequence, start) in result.chunks_exact_mut((self.steps + 1) * lanes).zip(args) {
            sequence[first..first + lanes].copy_from_slice(start);
        }
        with_lanes!(lanes, L => match &self.program {
            Some(program) => with_simd!(level, simd => self.run_body::<_, L>(simd, program, args, rows_mut(result))),
            None => with_simd!(level, simd => self.run_affine::<_, L>(simd, args, rows_mut(result))),
        });
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let (count, direction) = (self.next.len(), self.direction);
        let seeds: Vec<Expr> = (0..count).map(|_| Expr::symbol(1)).collect();
        let unmasked = |value: &Expr| Adjoint { value: value.clone(), masked: false };
        let shares = pull_back(&self.next, seeds.iter().map(unmasked).collect(), &self.symbols);

        // One step's derivatives, for all steps at once.
        let handed_back: Vec<Expr> =
            (0..count).map(|_| Expr::symbol_in(self.steps, crate::Range::ANY)).collect();
        let mut widen = Substitution::of(seeds.iter().zip(&handed_back).chain(self.symbols.iter().zip(args)));
        for (k, sequence) in split(result, count).iter().enumerate() {
            widen.bind(&self.symbols[k], direction.received(sequence));
            if !self.next[k].args().is_empty() {
                widen.bind(&self.next[k], direction.handed_on(sequence));
            }
        }
        let mut widened = |share: Option<Adjoint>| share.map(|share| share.with(widen.apply(&share.value)));
        let shares: Vec<Option<Adjoint>> = shares.into_iter().map(&mut widened).collect();

        let carries: Vec<Carry> = (split(&adjoint.value, count).iter().zip(handed_back).zip(&shares))
            .map(|((direct, symbol), share)| Carry {
                symbol,
                start: direction.last(direct),
                next: direction.received(direct)
                    + share.as_ref().map_or(Expr::from(0.0), |share| share.value.clone()),
            })
            .collect();
        let mut solved = solve(&carries, direction.reversed()).expect("a step's derivatives are row-wise");
        let starts = solved.finals.iter().map(|value| Some(Adjoint { value: value.clone(), masked: true }));
        let inputs = shares[count..]
            .iter()
            .map(|share| share.as_ref().map(|share| share.with(solved.substitution.apply(&share.value))));
        starts.chain(inputs).collect()
    }
}
