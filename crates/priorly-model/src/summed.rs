//! The same model with its integer unknowns summed out, which is how a grid takes them.

use priorly_graph::{Expr, Incidence, Indices, Substitution, depends_on, terms_with};

use crate::compile::Role;
use crate::distributions::categorical;
use crate::error::{Error, Result};
use crate::model::{Context, Model, Stage, Unknown};
use crate::statement::About;
use crate::tensor::{Tensor, from_rows};

/// The most combinations of values that are summed, and the most values of labels in all.
const MOST_CASES: f64 = 20_000.0;
const MOST_LABEL_VALUES: f64 = 1e6;

/// A model with no integer unknowns.
pub struct Summed {
    /// Its integers are drawn with its outputs, so what depends on them is random.
    pub model: Model,
    /// Each integer unknown's name, and its possible values.
    pub integers: Vec<(String, Vec<f64>)>,
    /// For each element of each, the chance of each value given the other unknowns.
    chances: Vec<Tensor>,
}

/// The log of the sum over all cases, and each integer's chances and draw.
struct Sum {
    log_total: Expr,
    chances: Vec<Tensor>,
    draws: Vec<Expr>,
}

impl Summed {
    /// `model`, on any scale, with the chances of the integers' values as its only outputs.
    pub fn chances(&self, model: &Model) -> Result<Model> {
        let mut model = Model { outputs: Vec::new(), checks: Vec::new(), ..model.clone() };
        for ((name, _), chances) in self.integers.iter().zip(&self.chances) {
            model.add_output(name, chances, Role::Derived)?;
        }
        Ok(model)
    }
}

fn values(unknown: &Unknown) -> Vec<f64> {
    let reach = unknown.domain.reach();
    (reach.low as i64..=reach.high as i64).map(|value| value as f64).collect()
}

fn count(unknown: &Unknown) -> f64 {
    unknown.domain.reach().high - unknown.domain.reach().low + 1.0
}

/// An impossible case adds nothing, not even to a derivative.
fn guarded(log: Expr) -> Expr {
    log.gt(f64::NEG_INFINITY).select(log, f64::NEG_INFINITY)
}

impl Model {
    /// Sums over every combination of the integers' values, or over each label's own if they share no term.
    pub fn summed_out(&self) -> Result<Summed> {
        let (integers, reals): (Vec<Unknown>, Vec<Unknown>) =
            self.unknowns.iter().cloned().partition(|own| own.domain.is_whole() && !own.symbol.is_empty());
        let mut model = Model { unknowns: reals, ..self.clone() };
        let Some(first) = integers.first() else {
            return Ok(Summed { model, integers: Vec::new(), chances: Vec::new() });
        };
        let symbols: Vec<Expr> = integers.iter().map(|own| own.symbol.clone()).collect();
        let holds_integer = |expr: Expr| depends_on(&[expr], &symbols).contains(&true);
        if let Some(real) = model.unknowns.iter().find(|own| holds_integer(own.value.clone())) {
            let error = Error::new(format!(
                "`{}` is declared in terms of an integer, so it has no one grid",
                real.name
            ));
            return Err(error.at(&real.origin).help("use `sample`".to_owned()));
        }

        let mut total = Expr::from(0.0);
        for statement in model.statements.extract_if(.., |own| holds_integer(own.total())) {
            total = total + statement.total();
        }
        for check in
            model.checks.extract_if(.., |own| own.stage == Stage::Density && holds_integer(own.failures()))
        {
            total = total
                + if check.is_run(Stage::Density) {
                    check.condition.log_indicator(&check.mask)
                } else {
                    0.0.into()
                };
        }
        for own in &integers {
            total = total + Substitution::of([(&own.free, &own.symbol)]).apply(&own.log_jacobian);
        }

        let Sum { log_total, chances, draws } = match integers.as_slice() {
            [labels] => by_label(&total, labels).unwrap_or_else(|| by_case(&total, &integers))?,
            _ => by_case(&total, &integers)?,
        };
        model.add_factor(
            &Context::at(first.origin.clone(), Stage::Density),
            Tensor::scalar(log_total),
            About::Unsaid,
        );
        let mut drawn = Substitution::of(symbols.iter().zip(&draws));
        model.outputs.iter_mut().for_each(|output| output.value = drawn.apply(&output.value));
        model.checks.iter_mut().for_each(|check| *check = check.substituted(&mut drawn));
        Ok(Summed {
            model,
            integers: integers.iter().map(|own| (own.name.clone(), values(own))).collect(),
            chances,
        })
    }
}

fn by_label(total: &Expr, labels: &Unknown) -> Option<Result<Sum>> {
    let (symbol, len) = (&labels.symbol, labels.symbol.len());
    let (terms, rest) = terms_with(total, std::slice::from_ref(symbol));
    let incidence = Incidence::of(&terms, symbol).filter(|own| len > 1 && own.is_separate())?;
    if count(labels) > MOST_CASES || count(labels) * len as f64 > MOST_LABEL_VALUES {
        return None;
    }
    let values = values(labels);
    let score = |&value: &f64| {
        let mut trial = Substitution::of([(symbol, &Expr::from(value).repeat(len))]);
        guarded(incidence.totals(&terms.iter().map(|term| trial.apply(term)).collect::<Vec<_>>()))
    };
    let sum = || {
        let scores = Tensor::from_cells([values.len()], values.iter().map(score));
        let log_totals = scores.cells().reduce(|a, b| a.ln_add_exp(b)).expect("there is a value");
        let chances = from_rows(&scores.map(|score| (score - &log_totals).exp()), len);
        let chances = Tensor::new([len, values.len()], chances);
        let draws = categorical(chances.clone()).draw(&1.0.into(), 1, None)?.flat()? + (values[0] - 1.0);
        let log_total = log_totals.sum() + &rest;
        Ok(Sum { log_total, chances: vec![chances], draws: vec![draws] })
    };
    Some(sum())
}

fn by_case(total: &Expr, integers: &[Unknown]) -> Result<Sum> {
    let cases: f64 = integers.iter().map(|own| count(own).powf(own.symbol.len() as f64)).product();
    if cases > MOST_CASES {
        let names: Vec<String> = integers.iter().map(|own| format!("`{}`", own.name)).collect();
        let error = Error::new(format!(
            "the values of {} make more than {MOST_CASES} combinations, which is the most that a grid sums",
            names.join(" and ")
        ));
        return Err(error.at(&integers[0].origin).help("use `sample`, which takes any number".to_owned()));
    }
    // For each element of each integer, which of its values each case has.
    let (cases, mut stride) = (cases as usize, 1);
    let mut digits = |count: usize| {
        let digits: Indices = (0..cases).map(|case| (case / stride % count) as u32).collect();
        stride *= count;
        digits
    };
    let tables: Vec<(Expr, Vec<Indices>)> = (integers.iter())
        .map(|own| (values(own).into(), (0..own.symbol.len()).map(|_| digits(count(own) as usize)).collect()))
        .collect();
    let log_of = |case: usize| {
        let mut trial = Substitution::default();
        for (own, (values, elements)) in integers.iter().zip(&tables) {
            trial.bind(
                &own.symbol,
                values.gather(elements.iter().map(|digits| digits[case]).collect::<Indices>()),
            );
        }
        trial.apply(total)
    };
    let logs = Tensor::new([cases], guarded(Expr::concat((0..cases).map(log_of))));
    let shares = logs.ln_softmax()?.map(Expr::exp);
    let (case, flat) = (categorical(shares.clone()).draw(&1.0.into(), 1, None)?.get(0) - 1.0, shares.flat()?);
    let (chances, draws) = (tables.iter())
        .map(|(values, elements)| {
            let chances =
                elements.iter().map(|digits| Expr::scatter(values.len(), [(flat.clone(), digits.clone())]));
            let draws = elements.iter().map(|digits| values.gather(digits.clone()).look_up(&case));
            (Tensor::new([elements.len(), values.len()], Expr::concat(chances)), Expr::concat(draws))
        })
        .unzip();
    Ok(Sum { log_total: logs.ln_sum_exp()?, chances, draws })
}
