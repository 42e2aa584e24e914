//! `rate`.

use priorly::files::read_counts;
use priorly::rate::{Belief, Forecast, Question};
use priorly::{Error, Pmf};
use serde_json::{Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Numbers, Rate, Shared};
use crate::table::{significant, table};

/// A forecast's table has at most this many rows, for which counts are grouped if need be.
const MOST_ROWS: f64 = 16.0;

pub(crate) fn rate(arguments: &Rate, shared: &Shared) -> Result<Outcome, Error> {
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
    conclude(
        &if shared.json {
            as_json(&question, &forecast, &warnings).to_string()
        } else {
            as_text(&question, &forecast)
        },
        &warnings,
        &[],
    )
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

fn as_text(question: &Question, forecast: &Forecast) -> String {
    let belief = |(name, belief): (&str, Belief)| {
        [
            &[name.to_owned()],
            [belief.mean(), belief.sd(), belief.shape(), belief.rate()]
                .map(|value| significant(value, 4))
                .as_slice(),
        ]
        .concat()
    };
    let beliefs = [("prior", question.prior), ("posterior", forecast.posterior)].into_iter().map(belief);
    let (low, high) = forecast.remaining.interval(0.9);
    let mut paragraphs = vec![
        table(&["events per period", "mean", "sd", "shape", "rate"], beliefs),
        format!(
            "In the next {}, expect {} more (90% interval: {low} to {high}).",
            forecast.horizon as f32,
            significant(forecast.remaining.mean(), 3)
        ),
        table(
            &["more events", "chance", "at least", "plug-in", "at least"],
            count_rows(forecast).into_iter(),
        ),
        "The plug-in forecast takes the rate as known, so it understates the extremes.".to_owned(),
    ];
    paragraphs.extend(
        forecast.outcome.map(|own| {
            format!("Final score: win {:.3}, draw {:.3}, lose {:.3}.", own.win, own.draw, own.lose)
        }),
    );
    paragraphs.join("\n\n")
}

fn count_rows(Forecast { remaining, plug_in, .. }: &Forecast) -> Vec<Vec<String>> {
    let (low, high) = remaining.interval(0.998);
    let width = ((high - low + 1.0) / MOST_ROWS).ceil();
    let row = |index: usize| {
        let (first, last) = (low + index as f64 * width, low + (index + 1) as f64 * width - 1.0);
        let mut cells = vec![if width == 1.0 { format!("{first}") } else { format!("{first} to {last}") }];
        for pmf in [remaining, plug_in] {
            cells.extend(
                [(pmf.prob_at_least(first) - pmf.prob_greater(last)).max(0.0), pmf.prob_at_least(first)]
                    .map(|chance| format!("{chance:.3}")),
            );
        }
        cells
    };
    (0..=((high - low) / width) as usize).map(row).collect()
}
