//! Runs the functions that take a function.

use priorly_model::{Domain, Error, Expr, Ode, Recipe, Result, Root, Slot, Stage, Tensor};

use super::Executor;
use crate::library::{HigherOrder, Task};

/// Stan's defaults: the relative and the absolute tolerance, and the most steps, for plain and for stiff equations.
const ODE_DEFAULTS: [[f64; 3]; 2] = [[1e-6, 1e-6, 1e6], [1e-10, 1e-10, 1e8]];
const ROOT_DEFAULTS: [f64; 3] = [1e-10, 1e-6, 1e3];

impl Executor<'_> {
    /// `args` are those after the user's function, which is at `index`.
    pub(super) fn higher_order(
        &mut self,
        meaning: &HigherOrder,
        index: usize,
        mut args: Vec<Tensor>,
    ) -> Result<Tensor> {
        let controls: Vec<Tensor> = args.drain(meaning.controls.clone()).collect();
        match meaning.task {
            Task::Ode { is_stiff } => {
                self.ode(index, &args, is_stiff, settings(&controls, ODE_DEFAULTS[usize::from(is_stiff)])?)
            }
            Task::Root => {
                let [_, tolerance, most_steps] = settings(&controls, ROOT_DEFAULTS)?;
                let (root, function) =
                    (Root { tolerance, most_steps: most_steps as usize }, self.callable(index));
                let root = root.solve(&args[0], &args[1..], |state, rest| {
                    function.run(&[&[state], rest].concat(), Stage::Density, f64::NAN)
                })?;
                self.unless_failed(root, "no root was found")
            }
            // The chains already fill the cores and the lanes, so the sum is taken in one piece.
            Task::ReduceSum if args[0].shape()[0] == 0 => Ok(0.0.into()),
            Task::ReduceSum => {
                let ends = [1.0, args[0].shape()[0] as f64];
                args.splice(1..2, ends.map(Tensor::scalar));
                self.call(index, args, &[])
            }
            Task::MapRect => {
                let jobs = args[1].shape()[0];
                if let Some(other) = args[2..].iter().find(|own| own.shape()[0] != jobs) {
                    return Err(Error::new(format!(
                        "there are parameters for {jobs} jobs, but data for {}",
                        other.shape()[0]
                    )));
                }
                let mut run = |job: usize| {
                    let own = args[1..]
                        .iter()
                        .map(|all| all.segment(job * all.shape()[1]..(job + 1) * all.shape()[1]));
                    self.call(index, std::iter::once(args[0].clone()).chain(own).collect(), &[])
                };
                let results: Vec<Tensor> = (0..jobs).map(&mut run).collect::<Result<_>>()?;
                Tensor::concat([results.iter().map(Tensor::size).sum()], &results)
            }
            Task::Integrate => self.integral(index, &args),
        }
    }

    fn unless_failed(&mut self, result: Tensor, message: &str) -> Result<Tensor> {
        self.reject_where(&result.sum().abs().lt(f64::INFINITY).not(), message).map(|()| result)
    }

    fn ode(
        &mut self,
        index: usize,
        args: &[Tensor],
        is_stiff: bool,
        [relative, absolute, steps]: [f64; 3],
    ) -> Result<Tensor> {
        let (times, count) = (Tensor::concat([1 + args[2].size()], &args[1..3])?, args[2].size());
        if count == 0 {
            return Err(Error::new("an ODE needs a time at which to give its state"));
        }
        let steps_back =
            times.segment(0..count).combine(&args[2], |before, time| before.le(time).not())?.sum();
        self.reject_where(
            &steps_back.or(times.get(0).eq(times.get(1))),
            "an ODE's times must be in order, and after its start",
        )?;
        let (function, has_gradient) = (self.callable(index), self.stage == Stage::Density);
        let ode =
            Ode { is_stiff, tolerances: [relative, absolute], most_steps: steps as usize, has_gradient };
        let states = ode.solve(&args[0], &times, &args[3..], |time, state, rest| {
            function.run(&[&[time, state], rest].concat(), Stage::Density, f64::NAN)
        })?;
        self.unless_failed(states, "the ODE could not be solved")
    }

    /// The positive and the negative part are each totalled as a density is.
    fn integral(&mut self, index: usize, args: &[Tensor]) -> Result<Tensor> {
        let part = |sign: f64| {
            let function = self.callable(index);
            let log = move |items: &[Tensor]| {
                let [x, low, high] = [0, 1, 2].map(|position| items[position].get(0));
                let to_end = (&x - &low).lt(&high - &x).select(&low - &x, &high - &x);
                let to_end = (high - low).lt(f64::INFINITY).select(to_end, f64::NAN);
                let passed = [&[Tensor::scalar(x), Tensor::scalar(to_end)], &items[3..]].concat();
                let value = sign * function.run(&passed, Stage::Density, f64::NAN)?.get(0);
                Ok(value.gt(0.0).select(value.ln(), f64::NEG_INFINITY))
            };
            let slots = args
                .iter()
                .map(|arg| Slot { rank: arg.shape().len(), ..Slot::scalar("argument", Domain::real()) });
            let family =
                Recipe::new("integrand", Slot::scalar("x", Domain::real()), slots.collect(), log).build();
            Ok::<_, Error>(
                family
                    .of(args.to_vec())
                    .log_probability_between(args[0].clone(), args[1].clone())?
                    .map(Expr::exp),
            )
        };
        let total = part(1.0)?.combine(&part(-1.0)?, |above, below| above - below)?;
        self.reject_where(
            &args[0].get(0).gt(args[1].get(0)),
            "an integral's lower limit is above its upper one",
        )?;
        self.unless_failed(total, "the integral could not be found")
    }
}

/// Two tolerances and the most steps. Of an adjoint solver's many controls, they are those of its forward pass.
fn settings(controls: &[Tensor], defaults: [f64; 3]) -> Result<[f64; 3]> {
    let given = match controls {
        [] => return Ok(defaults),
        [relative, absolute, steps] | [relative, absolute, _, _, _, _, steps, ..] => {
            [relative, absolute, steps]
        }
        _ => unreachable!("the checker counted them"),
    };
    let least = given.map(|own| own.reduce(f64::INFINITY, |a, b| a.min(b)).number().unwrap_or(f64::NAN));
    match least.iter().all(|&own| own > 0.0) {
        true => Ok(least),
        false => Err(Error::new(format!(
            "a solver's tolerances and its most steps must be data above 0, but are {least:?}"
        ))),
    }
}
