//! The root of a system of equations, as a node of the graph. A last Newton step is left in the graph,
//! where it gives the derivatives of the implicit function.

use std::sync::Arc;

use priorly_graph::{Call, Evaluator, Expr, Failure, Opaque, Program, Range, gradient};
use rmpfit::{MPConfig, MPError, MPFitter, MPPar, MPResult, MPSide};

use crate::error::{Error, Result};
use crate::numeric::{Pool, Template};
use crate::tensor::{Tensor, inverted};

/// How to solve a system of equations.
#[derive(Clone, Copy, Debug)]
pub struct Root {
    /// How far from 0 the residuals may be, in length.
    pub tolerance: f64,
    /// The most steps of Levenberg and Marquardt's method.
    pub most_steps: usize,
}

impl Root {
    /// The vector near `guess` at which `residuals` of it and of `args` are 0, or NaN if none is found.
    pub fn solve(
        self,
        guess: &Tensor,
        args: &[Tensor],
        residuals: impl Fn(Tensor, &[Tensor]) -> Result<Tensor>,
    ) -> Result<Tensor> {
        let (size, template) = (guess.size(), Template::of(args));
        let state: Vec<Expr> = (0..size).map(|_| Expr::symbol_in(1, Range::ANY)).collect();
        let values = residuals(Tensor::from_cells([size], state.clone()), &template.args)?;
        if values.size() != size || size == 0 {
            return Err(Error::new(format!(
                "the system has {} equations and {size} unknowns",
                values.size()
            )));
        }
        let outputs: Vec<Expr> =
            values.cells().chain(values.cells().flat_map(|own| gradient(&own, &state))).collect();
        let program = Arc::new(Program::optimised(&[state, template.symbols].concat(), &outputs));
        let inputs: Vec<Expr> = guess.cells().chain(template.originals).map(|own| own.detach()).collect();
        let rows = Expr::common_len(&inputs).expect("all are of one loop");
        let found = Expr::opaque(
            Solver { root: self, size, program, evaluators: Pool::new() },
            inputs,
            rows * size * (size + 1),
        );
        let mut cells = (0..size * (size + 1)).map(|at| found.slice(at * rows..(at + 1) * rows));
        let (root, inverse) =
            (Tensor::from_cells([size], cells.by_ref().take(size)), Tensor::from_cells([size, size], cells));
        root.combine(&inverse.matmul(&residuals(root.clone(), args)?)?, |root, step| root - step)
    }
}

/// Its result is the root, and then the inverse of the Jacobian there.
struct Solver {
    root: Root,
    size: usize,
    program: Arc<Program>,
    evaluators: Pool<Evaluator>,
}

struct System<'a> {
    evaluator: &'a mut Evaluator,
    settings: MPConfig,
    unknowns: Vec<MPPar>,
}

impl System<'_> {
    /// The Jacobian at the last point, in row-major order.
    fn slopes(&self) -> Vec<f64> {
        let size = self.unknowns.len();
        let mut slopes = vec![0.0; size * size];
        self.evaluator.read_outputs(size..size * (size + 1), 0, &mut slopes);
        slopes
    }
}

impl MPFitter for System<'_> {
    fn eval(&mut self, point: &[f64], residuals: &mut [f64]) -> MPResult<()> {
        self.evaluator.set_inputs(0..point.len(), 0, point);
        self.evaluator.run().map_err(|_| MPError::Eval)?;
        self.evaluator.read_outputs(0..point.len(), 0, residuals);
        // A step that leaves the system's domain is refused like any that makes things worse.
        residuals.iter_mut().filter(|own| !own.is_finite()).for_each(|own| *own = 1e150);
        Ok(())
    }

    fn jacobian(
        &mut self,
        point: &[f64],
        residuals: &mut [f64],
        columns: &mut [Option<Vec<f64>>],
    ) -> MPResult<()> {
        self.eval(point, residuals)?;
        let slopes = self.slopes();
        for (at, column) in columns.iter_mut().flatten().enumerate() {
            *column = slopes[at..].iter().step_by(point.len()).copied().collect();
        }
        slopes.iter().all(|own| own.is_finite()).then_some(()).ok_or(MPError::Eval)
    }

    fn number_of_points(&self) -> usize {
        self.unknowns.len()
    }

    fn config(&self) -> &MPConfig {
        &self.settings
    }

    fn parameters(&self) -> &[MPPar] {
        &self.unknowns
    }
}

impl Solver {
    fn find(&self, evaluator: &mut Evaluator, inputs: &mut [f64], result: &mut [f64]) -> Option<()> {
        evaluator.set_point(0, inputs);
        let settings = MPConfig { max_iter: self.root.most_steps, ..MPConfig::new() };
        let unknowns = (0..self.size).map(|_| MPPar { side: MPSide::User, ..MPPar::new() }).collect();
        let (mut system, point, mut residuals) =
            (System { evaluator, settings, unknowns }, &mut inputs[..self.size], vec![0.0; self.size]);
        system.mpfit(point).and_then(|_| system.eval(point, &mut residuals)).ok()?;
        (residuals.iter().map(|own| own * own).sum::<f64>().sqrt() <= self.root.tolerance).then_some(())?;
        result
            .iter_mut()
            .zip(point.iter().copied().chain(inverted(&system.slopes())?))
            .for_each(|(to, value)| *to = value);
        Some(())
    }
}

impl Opaque for Solver {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        self.evaluators.lend(
            || Evaluator::new(self.program.clone(), 1),
            |evaluator| {
                call.by_row(self.size * (self.size + 1), |inputs, result| {
                    self.find(evaluator, inputs, result).unwrap_or_else(|| result.fill(f64::NAN));
                });
            },
        );
        Ok(())
    }
}
