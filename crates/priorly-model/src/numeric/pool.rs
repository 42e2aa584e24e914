//! Working memory for compiled code that any thread may call.

use std::sync::{Arc, Mutex};

use priorly_graph::{Evaluator, Expr, Program, Rng};

/// Values that are lent to one caller at a time, and made when there are too few.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Pool<T> {
    pub(crate) fn new() -> Pool<T> {
        Pool(Mutex::new(Vec::new()))
    }

    pub(crate) fn lend<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().expect("nothing panics while it holds the lock");
        let spare = idle().pop();
        let mut value = spare.unwrap_or_else(make);
        let result = work(&mut value);
        idle().push(value);
        result
    }
}

/// Evaluates an expression, which may hold draws, at one point.
pub(crate) struct Runner {
    program: Arc<Program>,
    evaluators: Pool<Evaluator>,
}

impl Runner {
    pub(crate) fn new(symbols: &[Expr], result: Expr) -> Runner {
        Runner { program: Arc::new(Program::new(symbols, &[result])), evaluators: Pool::new() }
    }

    pub(crate) fn run(&self, point: &[f64], rng: &mut Rng, result: &mut [f64]) -> Option<()> {
        self.evaluators.lend(
            || Evaluator::new(self.program.clone(), 1),
            |evaluator| {
                evaluator.set_point(0, point);
                std::mem::swap(evaluator.rng(0), rng);
                let outcome = evaluator.run();
                std::mem::swap(evaluator.rng(0), rng);
                evaluator.read_outputs(0..1, 0, result);
                outcome.ok()
            },
        )
    }
}
