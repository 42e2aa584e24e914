//! The rate of a stream of events, such as goals, failures or arrivals, and a forecast of those to come.
//!
//! Events are a Poisson process whose rate has a gamma prior. The posterior is then gamma too, and
//! the number of further events is negative binomial, so nothing here is approximate.
//!
//! ```
//! use priorly::rate::{Belief, Question};
//!
//! let question = Question::new(Belief::new(1.3, 1.0)?, 90.0, 23.0).with_events(&[11.0, 23.0])?;
//! let forecast = question.answer()?;
//! assert!((forecast.remaining.prob_at_least(5) - 0.0884).abs() < 1e-4);
//! # Ok::<(), priorly::Error>(())
//! ```

use priorly_model::distributions::{neg_binomial, neg_binomial_2, poisson};
use priorly_model::{Distribution, Domain, Model, Pmf, readable};

use crate::error::Error;

/// A forecast lists its counts until less than this is left out.
const TAIL: f64 = 1e-18;
/// The longest list that a forecast may have.
const MOST_COUNTS: f64 = 1e7;

/// A gamma distribution of the number of events in each period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belief {
    shape: f64,
    rate: f64,
}

/// A prior that was learnt from past periods.
#[derive(Clone, Copy, Debug)]
pub struct Learnt {
    /// The gamma distribution that makes the past counts likeliest.
    pub prior: Belief,
    /// Whether the counts showed too little spread beyond Poisson's, so that the shape was capped.
    pub is_capped: bool,
}

impl Learnt {
    /// What to tell whoever gave a history of so many `periods`.
    pub fn warning(&self, periods: usize) -> Option<String> {
        self.is_capped.then(|| format!(
            "the history's {periods} counts show little or no spread beyond Poisson's, so the prior's shape is capped at their total plus 0.5; its mean is theirs"
        ))
    }
}

fn require(name: &str, value: f64, holds: bool, requirement: &str) -> Result<(), Error> {
    if holds && value.is_finite() {
        Ok(())
    } else {
        Err(Error::input(format!("{name} is {}, but must be {requirement}", readable(value))))
    }
}

impl Belief {
    /// The gamma distribution with this shape and rate: as much as `shape` events in `rate` periods would tell.
    pub fn new(shape: f64, rate: f64) -> Result<Belief, Error> {
        require("the prior's shape", shape, shape > 0.0, "a finite number above 0")?;
        require("the prior's rate", rate, rate > 0.0, "a finite number above 0")?;
        Ok(Belief { shape, rate })
    }

    /// Learns a prior, by maximum likelihood, from the counts of whole periods that each had a rate of their own.
    ///
    /// Counts with no spread beyond Poisson's would give an infinite shape, and a rate that no event
    /// could move. So the shape is at most the total count plus 0.5, which is all that they could say
    /// of one shared rate. The mean is always theirs.
    pub fn from_history(counts: &[f64]) -> Result<Learnt, Error> {
        for (position, &count) in counts.iter().enumerate() {
            require(
                &format!("count {} of the history", position + 1),
                count,
                count >= 0.0 && count.fract() == 0.0,
                "a whole number, at least 0",
            )?;
        }
        let total: f64 = counts.iter().sum();
        if total == 0.0 {
            return Err(Error::input(format!(
                "the history's {} counts are all 0, which gives no rate; state a prior",
                counts.len()
            )));
        }
        let (mean, mut model) = (total / counts.len() as f64, Model::new());
        let log_shape = model.flat_param("log_shape", &[], Domain::real())?;
        model.observe("history", neg_binomial_2(mean, log_shape.exp()), counts)?;
        let density = model.density();
        let is_rising = |log_shape: f64| density.at(&[log_shape]).map(|(_, slope)| slope[0] > 0.0);

        // The likelihood has a maximum only if the variance is above the mean, and then just one.
        let is_spread = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() > total;
        let (mut low, mut high) = (-50.0, (total + 0.5).ln());
        let is_capped = !is_spread || is_rising(high)?;
        while !is_capped && high - low > 1e-13 {
            let middle = f64::midpoint(low, high);
            (low, high) = if is_rising(middle)? { (middle, high) } else { (low, middle) };
        }
        let shape = if is_capped { total + 0.5 } else { high.exp() };
        Ok(Learnt { prior: Belief::new(shape, shape / mean)?, is_capped })
    }

    /// Its shape.
    pub fn shape(self) -> f64 {
        self.shape
    }

    /// Its rate parameter, in periods.
    pub fn rate(self) -> f64 {
        self.rate
    }

    /// The expected number of events in a period.
    pub fn mean(self) -> f64 {
        self.shape / self.rate
    }

    /// The standard deviation of the rate of events.
    pub fn sd(self) -> f64 {
        self.shape.sqrt() / self.rate
    }

    fn after(self, events: u64, periods: f64) -> Belief {
        Belief { shape: self.shape + events as f64, rate: self.rate + periods }
    }

    /// The number of events in so many more `periods`, allowing for all the rates that it holds possible.
    fn forecast(self, periods: f64) -> Result<Pmf, Error> {
        let odds = self.rate / periods;
        listed(
            if odds.is_finite() { neg_binomial(self.shape, odds) } else { poisson(0) },
            self.mean() * periods,
        )
    }
}

/// A count's distribution from 0 until its tail is negligible.
fn listed(distribution: Distribution, mean: f64) -> Result<Pmf, Error> {
    let mut high = (2.0 * mean + 32.0).floor();
    while high <= MOST_COUNTS {
        let pmf = distribution.pmf(high)?;
        let masses: Vec<f64> = pmf.masses().collect();
        // Far out, each mass is at most about this share of the last, so the tail is a geometric series.
        let ratio = (masses[masses.len() - 1] / masses[masses.len() - 2]).max(0.5);
        if let Some(end) = (mean as usize..masses.len()).find(|&count| masses[count] < TAIL * (1.0 - ratio)) {
            return Ok(distribution.pmf(end as f64 - 1.0)?);
        }
        high *= 2.0;
    }
    Err(Error::input(format!(
        "a forecast of about {} events would list more than {MOST_COUNTS} counts; use a shorter horizon",
        readable(mean.round())
    )))
}

/// What has been seen of a stream of events, and what is to be forecast. All times are in one unit.
#[derive(Clone, Debug)]
pub struct Question {
    /// The belief before any of it was seen.
    pub prior: Belief,
    /// The length of the period that rates refer to.
    pub period: f64,
    /// How long it has been watched, including the quiet time since the last event.
    pub now: f64,
    /// The events so far.
    pub count: u64,
    /// How far ahead to forecast. Without it, to the end of the first period.
    pub horizon: Option<f64>,
    /// The events so far of an opponent, whose rate is independent and has the same prior.
    pub versus: Option<u64>,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
pub struct Forecast {
    /// The belief now, which can be the next question's prior.
    pub posterior: Belief,
    /// How far ahead it looks.
    pub horizon: f64,
    /// The number of further events.
    pub remaining: Pmf,
    /// The same as if the rate were known to be its posterior mean. It is too sure of itself.
    pub plug_in: Pmf,
    /// How the final score compares with the opponent's, if there is one.
    pub outcome: Option<Outcome>,
}

/// The chances of each result, on the final score.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// More events than the opponent.
    pub win: f64,
    /// As many.
    pub draw: f64,
    /// Fewer.
    pub lose: f64,
}

impl Question {
    /// A stream with no events yet, and no opponent.
    pub fn new(prior: Belief, period: f64, now: f64) -> Question {
        Question { prior, period, now, count: 0, horizon: None, versus: None }
    }

    /// The question with events at these times, in any order. Times may tie.
    pub fn with_events(self, times: &[f64]) -> Result<Question, Error> {
        Ok(Question { count: self.count_of("event", times)?, ..self })
    }

    /// The question with an opponent whose events were at these times.
    pub fn with_opponent(self, times: &[f64]) -> Result<Question, Error> {
        Ok(Question { versus: Some(self.count_of("opponent's event", times)?), ..self })
    }

    fn count_of(&self, what: &str, times: &[f64]) -> Result<u64, Error> {
        require("the present time", self.now, self.now >= 0.0, "a finite number, at least 0")?;
        for (position, &time) in times.iter().enumerate() {
            let requirement = format!("from 0 to the present time, {}", readable(self.now));
            require(
                &format!("the time of {what} {}", position + 1),
                time,
                (0.0..=self.now).contains(&time),
                &requirement,
            )?;
        }
        Ok(times.len() as u64)
    }

    /// The posterior and the forecast.
    pub fn answer(&self) -> Result<Forecast, Error> {
        let Question { prior, period, now, count, .. } = *self;
        self.count_of("event", &[])?;
        require("the period", period, period > 0.0, "a finite number above 0")?;
        let within = format!("within the period of {}, unless there is a horizon", readable(period));
        require("the present time", now, self.horizon.is_some() || now <= period, &within)?;
        let horizon = self.horizon.unwrap_or(period - now);
        require("the horizon", horizon, horizon >= 0.0, "a finite number, at least 0")?;

        let (posterior, ahead) = (prior.after(count, now / period), horizon / period);
        let (remaining, expected) = (posterior.forecast(ahead)?, posterior.mean() * ahead);
        let outcome = self.versus.map(|others| {
            let (ours, theirs) = (
                remaining.plus(count as f64),
                prior.after(others, now / period).forecast(ahead)?.plus(others as f64),
            );
            Ok::<_, Error>(Outcome {
                win: ours.prob_greater(&theirs),
                draw: ours.prob_equal(&theirs),
                lose: ours.prob_less(&theirs),
            })
        });
        Ok(Forecast {
            posterior,
            horizon,
            outcome: outcome.transpose()?,
            plug_in: listed(poisson(expected), expected)?,
            remaining,
        })
    }
}
