//! The total of a density over one short stretch.

use std::collections::HashMap;
use std::sync::Arc;

use priorly_graph::{Evaluator, MOST_LANES, Program, Rng};
use rand::RngExt;

use super::rule::{NODES, Rule};

/// Up to so many whole numbers are simply added. More leave room for a rule's nodes to differ.
pub(super) const FEW_TERMS: f64 = 64.0;
/// From so many whole numbers on, the rule for an interval is as good as their own.
const COUNTLESS: f64 = 1e13;
const MOST_RULES: usize = 1000;
/// A polynomial stays within this many times its largest value at the nodes.
const OVERSHOOT: f64 = 2.8;
const MOST_PROPOSALS: usize = 10_000;

/// A total, in logarithms.
#[derive(Clone)]
pub(super) struct Mass {
    pub log: f64,
    pub log_error: f64,
    /// The derivatives of `log` in the parameters.
    pub slopes: Vec<f64>,
}

/// From `low` to `high`. Of whole numbers, `high` is left out.
pub(super) struct Piece {
    pub low: f64,
    pub high: f64,
    pub mass: Mass,
    /// The highest log density seen.
    top: f64,
}

/// Evaluates a density with one set of parameters.
pub(super) struct Gauge {
    evaluator: Evaluator,
    pub is_whole: bool,
    /// The variate, and then the parameters.
    pub point: Vec<f64>,
    rules: HashMap<u64, Arc<Rule>>,
    /// For each value last evaluated, the log density and then its derivatives.
    readings: Vec<f64>,
}

impl Gauge {
    /// `program` gives the log density and its derivative in each of the `parameters`.
    pub(super) fn new(program: Arc<Program>, parameters: usize, is_whole: bool) -> Gauge {
        let (evaluator, point) = (Evaluator::new(program, MOST_LANES), vec![f64::NAN; 1 + parameters]);
        Gauge { evaluator, is_whole, point, rules: HashMap::new(), readings: Vec::new() }
    }

    /// The log density and its derivatives at each of `values`.
    pub(super) fn read(&mut self, values: &[f64]) -> std::slice::ChunksExact<'_, f64> {
        let width = self.point.len();
        self.readings.resize(values.len() * width, 0.0);
        for (values, readings) in values.chunks(MOST_LANES).zip(self.readings.chunks_mut(MOST_LANES * width))
        {
            for (lane, &value) in values.iter().enumerate() {
                self.point[0] = value;
                self.evaluator.set_point(lane, &self.point);
            }
            match self.evaluator.run() {
                Ok(()) => (readings.chunks_mut(width).enumerate())
                    .for_each(|(lane, reading)| self.evaluator.read_outputs(0..width, lane, reading)),
                Err(_) => readings.fill(f64::NAN),
            }
        }
        self.readings.chunks_exact(width)
    }

    fn rule(&mut self, length: f64) -> Arc<Rule> {
        let count = if self.is_whole && length < COUNTLESS { length } else { f64::INFINITY };
        if self.rules.len() > MOST_RULES {
            self.rules.clear();
        }
        self.rules.entry(count.to_bits().swap_bytes()).or_insert_with(|| Arc::new(Rule::new(count))).clone()
    }

    /// Where the density is not a finite number, it counts as 0.
    pub(super) fn measure(&mut self, low: f64, high: f64) -> Piece {
        let (length, is_whole) = (high - low, self.is_whole);
        let rule = (!is_whole || length > FEW_TERMS).then(|| self.rule(length));
        let count = if rule.is_some() { NODES } else { length as usize };
        let mut values = [0.0; FEW_TERMS as usize];
        for (node, value) in values[..count].iter_mut().enumerate() {
            *value = match rule.as_ref().map(|rule| low + rule.shares[node] * length) {
                Some(x) if is_whole => x.round().min(high - 1.0),
                Some(x) => x.min(high),
                None => low + node as f64,
            };
        }
        let mut slopes = vec![0.0; self.point.len() - 1];
        let readings = self.read(&values[..count]).enumerate().filter(|(_, reading)| reading[0].is_finite());
        let top = readings.clone().map(|(_, reading)| reading[0]).fold(f64::NEG_INFINITY, f64::max);
        let (mut mean, mut doubts) = (0.0, [0.0; 2]);
        for (node, reading) in readings {
            let density = (reading[0] - top).exp();
            let share = density * rule.as_ref().map_or(length.recip(), |rule| rule.weights[node]);
            mean += share;
            for (doubt, weights) in doubts.iter_mut().zip(rule.iter().flat_map(|rule| &rule.doubts)) {
                *doubt += density * weights[node];
            }
            for (slope, own) in slopes.iter_mut().zip(&reading[1..]).filter(|pair| pair.1.is_finite()) {
                *slope += share * own;
            }
        }
        slopes.iter_mut().for_each(|slope| *slope = if mean > 0.0 { *slope / mean } else { 0.0 });
        let scaled = |mean: f64| top + length.ln() + mean.max(0.0).ln();
        let mass = Mass { log: scaled(mean), log_error: scaled(doubts[0].abs() + doubts[1].abs()), slopes };
        Piece { low, high, mass, top }
    }

    /// A draw from within a piece, by rejection.
    pub(super) fn draw(&mut self, Piece { low, high, top, .. }: &Piece, rng: &mut Rng) -> Option<f64> {
        (0..MOST_PROPOSALS).find_map(|_| {
            let values = [(); MOST_LANES].map(|()| low + (high - low) * rng.random::<f64>());
            let values = if self.is_whole { values.map(|x| x.floor().min(high - 1.0)) } else { values };
            let accepted = |reading: &[f64]| OVERSHOOT * rng.random::<f64>() < (reading[0] - top).exp();
            self.read(&values).position(accepted).map(|lane| values[lane])
        })
    }
}
