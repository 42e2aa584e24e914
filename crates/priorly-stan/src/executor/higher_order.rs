//! Runs the functions that take a function.

use priorly_model::{Domain, Error, Expr, Ode, Recipe, Result, Slot, Stage, Tensor};

use super::Executor;
use crate::library::HigherOrder;

/// Stan's defaults: the relative and the absolute tolerance, and the most steps, for plain and for stiff equations.
const ODE_DEFAULTS: [[f64; 3]; 2] = [[1e-6, 1e-6, 1e6], [1e-10, 1e-10, 1e8]];

impl Executor<'_> {
    /// `args` are those after the user's function, which is at `index`.
    pub(super) fn higher_order(
        &mut self,
        meaning: HigherOrder,
        index: usize,
        mut args: Vec<Tensor>,
    ) -> Result<Tensor> {
        match meaning {
            HigherOrder::Ode { is_stiff, tolerances } => {
                let tolerances = tolerances.map(|at| args.drain(at..at + 3).collect());
                self.ode(
                    index,
                    &args,
                    is_stiff,
                    tolerances.unwrap_or(ODE_DEFAULTS[usize::from(is_stiff)].map(Tensor::scalar).into()),
                )
            }
            // The chains already fill the cores and the lanes, so the sum is taken in one piece.
            HigherOrder::ReduceSum if args[0].shape()[0] == 0 => Ok(0.0.into()),
            HigherOrder::ReduceSum => {
                let ends = [1.0, args[0].shape()[0] as f64];
                args.splice(1..2, ends.map(Tensor::scalar));
                self.call(index, args, &[])
            }
            HigherOrder::MapRect => {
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
            HigherOrder::Integrate => self.integral(index, &args[..5]),
        }
    }

    fn ode(
        &mut self,
        index: usize,
        args: &[Tensor],
        is_stiff: bool,
        settings: Vec<Tensor>,
    ) -> Result<Tensor> {
        let known = |value: &Tensor, what: &str| {
            let numbers = value.flat()?.known().map(|own| own.into_owned());
            numbers.ok_or_else(|| {
                Error::new(format!("an ODE's {what} that depend on the parameters are not supported"))
            })
        };
        let (start, times) = (known(&args[1], "times")?[0], known(&args[2], "times")?);
        let settings = known(&Tensor::concat([3], &settings)?, "tolerances")?;
        if !(times.is_sorted()
            && times.first().is_some_and(|&first| first > start)
            && (times[times.len() - 1] - start).is_finite())
        {
            return Err(Error::new(format!(
                "an ODE's times must be finite, in order, and after its start at {start}"
            )));
        }
        if !settings.iter().all(|&setting| setting > 0.0) {
            return Err(Error::new(format!(
                "an ODE's tolerances and its most steps must be above 0, but are {settings:?}"
            )));
        }
        let (tolerances, has_gradient) = ([settings[0], settings[1]], self.stage == Stage::Density);
        let (ode, function) = (
            Ode { start, times, is_stiff, tolerances, most_steps: settings[2] as usize, has_gradient },
            self.callable(index),
        );
        let states = ode.solve(&args[0], &args[3..], |time, state, rest| {
            function.run(&[&[time, state], rest].concat(), Stage::Density, f64::NAN)
        })?;
        self.reject_where(
            &states.sum().abs().lt(f64::INFINITY).not(),
            "the ODE could not be solved".to_owned(),
        )?;
        Ok(states)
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
            "an integral's lower limit is above its upper one".to_owned(),
        )?;
        self.reject_where(
            &total.get(0).abs().lt(f64::INFINITY).not(),
            "the integral could not be found".to_owned(),
        )?;
        Ok(total)
    }
}
