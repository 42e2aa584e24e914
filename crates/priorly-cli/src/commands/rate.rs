//! `rate`.

use priorly::files::read_counts;
use priorly::plot::{RateView, View};
use priorly::rate::{Belief, Forecast, Question};
use priorly::{Error, Pmf};
use serde_json::{Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Numbers, Rate, Shared};
use crate::pictures::Story;

pub(crate) fn rate(arguments: &Rate, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(&arguments.history)?;
    let mut warnings = Vec::new();
    let mut question = Question {
        horizon: arguments.horizon,
        ..Question::new(prior(arguments, &mut warnings)?, arguments.period, arguments.now)
    };
    question.count = arguments.count.unwrap_or(0);
    if let Some(Numbers(times)) = &arguments.events {
        question = question.with_events(times)?;
    }
    if let Some(Numbers(times)) = &arguments.versus {
        question = question.with_opponent(times)?;
    }
    let forecast = question.answer()?;
    let view = RateView::new(&question, &forecast).with_warnings(&warnings);
    let result = if shared.json {
        as_json(&question, &forecast, &warnings).to_string()
    } else {
        view.text().to_string()
    };
    arguments.pictures.write(conclude(&result, &warnings, &[]), &view, &Story::default(), shared)
}

fn prior(arguments: &Rate, warnings: &mut Vec<String>) -> Result<Belief, Error> {
    if let Some(Numbers(numbers)) = &arguments.prior {
        let [shape, rate] = numbers[..] else {
            return Err(Error::input(format!(
                "--prior takes a shape and a rate, as in 1.3,1, but was given {numbers:?}"
            )));
        };
        return Belief::new(shape, rate);
    }
    let columns: Vec<&str> = arguments.column.iter().map(String::as_str).collect();
    let counts = arguments
        .history
        .iter()
        .map(|path| read_counts(path, &columns))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let learnt = Belief::from_history(&counts)?;
    warnings.extend(learnt.warning(counts.len()));
    Ok(learnt.prior)
}

/// What the command prints with `--json`.
pub fn as_json(question: &Question, forecast: &Forecast, warnings: &[String]) -> Value {
    let belief = |belief: Belief| json!({ "shape": belief.shape(), "rate": belief.rate() });
    let counts =
        |pmf: &Pmf| json!({ "mean": pmf.mean(), "sd": pmf.sd(), "pmf": pmf.masses().collect::<Vec<_>>() });
    let mut result = json!({
        "prior": belief(question.prior),
        "posterior": belief(forecast.posterior),
        "rate": { "mean": forecast.posterior.mean(), "sd": forecast.posterior.sd() },
        "horizon": forecast.horizon,
        "remaining": counts(&forecast.remaining),
        "plug_in": counts(&forecast.plug_in),
        "warnings": warnings,
    });
    if let Some(outcome) = forecast.outcome {
        result["outcome"] = json!({ "win": outcome.win, "draw": outcome.draw, "lose": outcome.lose });
    }
    result
}
