//! Ordinary differential equations as a node of the graph. The derivatives of the solution come from
//! solving the sensitivity equations along with it.

use std::cell::RefCell;
use std::sync::Arc;

use ivp::prelude::{FirstOrderSystem, Ivp, Method, Status};
use priorly_graph::{Adjoint, Call, Evaluator, Expr, Failure, Opaque, Program, Range, gradient};

use crate::error::{Error, Result};
use crate::numeric::{Pool, Template};
use crate::tensor::Tensor;

/// Below this relative tolerance, the method of order 8 takes fewer slopes than that of order 5.
const TIGHT: f64 = 1e-7;
/// So many explicit steps cost less than backward differences do on the easiest problem.
const TRIAL_STEPS: usize = 150;

/// How to solve an initial value problem.
#[derive(Clone, Debug)]
pub struct Ode {
    /// Whether it is expected to be stiff, so that an explicit method gets only a few steps before backward differences take over.
    pub is_stiff: bool,
    /// The relative and the absolute tolerance.
    pub tolerances: [f64; 2],
    /// The most steps for each of the times.
    pub most_steps: usize,
    /// Whether the solution will be differentiated.
    pub has_gradient: bool,
}

impl Ode {
    /// The state at each of `times` but the first, when it is `initial`. They are the rows of a matrix, which is
    /// NaN if the solver fails. `slope` gives the derivative of the state, from the time, the state and `args`.
    pub fn solve(
        self,
        initial: &Tensor,
        times: &Tensor,
        args: &[Tensor],
        slope: impl Fn(Tensor, Tensor, &[Tensor]) -> Result<Tensor>,
    ) -> Result<Tensor> {
        // The solver holds the times fixed. Moving one moves the state along its slope, by a step of 0 that has a derivative.
        let has_gradient = self.has_gradient;
        let moved = |state: Tensor, time: Expr, sign: f64| {
            if time.is_known() || !has_gradient {
                return Ok(state);
            }
            let slopes = slope(Tensor::scalar(&time), state.clone(), args)?;
            state.combine(&slopes, |own, slope| own + slope.detach() * (sign * (&time - time.detach())))
        };
        let states =
            self.at_fixed_times(&moved(initial.clone(), times.get(0), -1.0)?, &times.flat()?, args, &slope)?;
        if times.segment(1..times.size()).is_known() {
            return Ok(states);
        }
        let row = |at: usize| {
            moved(states.segment(at * initial.size()..(at + 1) * initial.size()), times.get(at + 1), 1.0)
        };
        Tensor::concat(states.shape(), &(0..times.size() - 1).map(row).collect::<Result<Vec<_>>>()?)
    }

    fn at_fixed_times(
        self,
        initial: &Tensor,
        times: &Expr,
        args: &[Tensor],
        slope: impl FnOnce(Tensor, Tensor, &[Tensor]) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (size, template, initial) = (initial.size(), Template::of(args), initial.flat()?);
        args.iter().try_for_each(|arg| arg.flat().map(drop))?;
        let any = |count: usize| (0..count).map(|_| Expr::symbol_in(1, Range::ANY)).collect::<Vec<_>>();
        let (time, state) = (Expr::symbol(1), any(size));
        let slopes = slope(Tensor::scalar(&time), Tensor::from_cells([size], state.clone()), &template.args)?;
        if slopes.size() != size {
            return Err(Error::new(format!(
                "the system gives {} derivatives, but its state has {size}",
                slopes.size()
            )));
        }

        // The node's arguments are the initial state, the symbols' values and the times. Each of the first two
        // that moves has a sensitivity.
        let mut inputs: Vec<Expr> =
            (0..size).map(|row| initial.at(row)).chain(template.originals.iter().cloned()).collect();
        let moving: Vec<usize> =
            (0..inputs.len()).filter(|&own| self.has_gradient && !inputs[own].is_known()).collect();
        let variables = [state.as_slice(), &template.symbols].concat();
        let jacobian: Vec<Vec<Expr>> = slopes.cells().map(|slope| gradient(&slope, &variables)).collect();
        let (sensitivities, mut outputs) = (any(size * moving.len()), slopes.cells().collect::<Vec<_>>());
        for (own, &input) in sensitivities.chunks(size.max(1)).zip(&moving) {
            outputs.extend(jacobian.iter().map(|row| {
                let terms = row.iter().zip(own).filter(|pair| pair.0.number() != Some(0.0));
                terms
                    .map(|(partial, own)| own.guarded_mul(partial))
                    .chain((input >= size).then(|| row[input].clone()))
                    .sum::<Expr>()
            }));
        }
        let program =
            Program::optimised(&[vec![time], state, sensitivities, template.symbols].concat(), &outputs);
        inputs.extend((0..times.len()).map(|at| times.at(at)));
        let (count, parts) = (times.len() - 1, 1 + moving.len());
        let solver =
            Solver { ode: self, size, count, moving, program: Arc::new(program), evaluators: Pool::new() };
        Ok(Tensor::new(
            [count, size],
            Expr::opaque(solver, inputs, parts * count * size).slice(0..count * size),
        ))
    }
}

/// Its result is the states, and then their derivatives in each argument that moves.
struct Solver {
    ode: Ode,
    size: usize,
    /// How many times there are after the first.
    count: usize,
    moving: Vec<usize>,
    program: Arc<Program>,
    evaluators: Pool<Evaluator>,
}

struct System<'a>(RefCell<&'a mut Evaluator>);

impl FirstOrderSystem for System<'_> {
    fn derivative(&self, time: f64, state: &[f64], slopes: &mut [f64]) {
        let mut evaluator = self.0.borrow_mut();
        evaluator.set_inputs(0..1, 0, &[time]);
        evaluator.set_inputs(1..1 + state.len(), 0, state);
        match evaluator.run() {
            Ok(()) => evaluator.read_outputs(0..slopes.len(), 0, slopes),
            Err(_) => slopes.fill(f64::NAN),
        }
    }
}

impl Solver {
    /// The state and its sensitivities at each time.
    fn states(&self, evaluator: &mut Evaluator, inputs: &[f64]) -> Option<Vec<Vec<f64>>> {
        let (inputs, times) = inputs.split_at(inputs.len() - self.count - 1);
        let (start, times) = times.split_first().filter(|(start, times)| {
            times.is_sorted() && times[0] > **start && (times[self.count - 1] - **start).is_finite()
        })?;
        let (Ode { is_stiff, tolerances: [relative, absolute], most_steps, .. }, size) =
            (&self.ode, self.size);
        let units = self.moving.iter().flat_map(|&input| (0..size).map(move |row| f64::from(row == input)));
        let initial: Vec<f64> = inputs[..size].iter().copied().chain(units).collect();
        evaluator.set_inputs(1 + initial.len()..1 + initial.len() + inputs.len() - size, 0, &inputs[size..]);
        let (system, mut first) = (System(RefCell::new(evaluator)), initial.clone());
        system.derivative(*start, &initial, &mut first);
        if !first.iter().chain(&initial).all(|own| own.is_finite()) {
            return None;
        }
        let attempt = |method: Method, steps: usize| {
            let problem = Ivp::first_order(&system, *start, *times.last()?, &initial)
                .method(method)
                .t_eval(times.to_vec());
            problem.rtol(*relative).atol(*absolute).max_steps(steps).solve().ok()
        };
        let (most, explicit) = (
            most_steps.saturating_mul(times.len()),
            if *relative < TIGHT { Method::DOP853 } else { Method::DOPRI5 },
        );
        let first = attempt(explicit, if *is_stiff { most.min(TRIAL_STEPS) } else { most })?;
        let hands_over = first.status == Status::ProbablyStiff || *is_stiff && !first.status.is_success();
        let solution = if hands_over { attempt(Method::BDF, most)? } else { first };
        (solution.status.is_success() && solution.y.len() == times.len()).then_some(solution.y)
    }
}

impl Opaque for Solver {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        let (width, size) = (call.result.len() / call.lanes, self.size);
        self.evaluators.lend(
            || Evaluator::new(self.program.clone(), 1),
            |evaluator| {
                call.by_row(width, |inputs, result| {
                    let Some(states) = self.states(evaluator, inputs) else { return result.fill(f64::NAN) };
                    for (at, values) in result.chunks_mut(size).enumerate() {
                        values
                            .copy_from_slice(&states[at % states.len()][at / states.len() * size..][..size]);
                    }
                });
            },
        );
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let (len, mut shares) = (self.count * self.size, vec![None; args.len()]);
        let own = Adjoint { value: adjoint.value.slice(0..len), masked: true };
        for (part, &input) in (1..).zip(&self.moving) {
            shares[input] = Some(own.times(&result.slice(part * len..(part + 1) * len)));
        }
        shares
    }
}
