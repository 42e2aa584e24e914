//! The approach to an end at which a density can't be evaluated: infinity, or a pole.
//!
//! Each piece is twice or half as far from the anchor as the last. Under a power law their masses
//! then fall by a fixed ratio, which gives the mass of all that are left.

use priorly_graph::Rng;
use rand::RngExt;
use rand_distr::Open01;

use super::piece::{Gauge, Mass, Piece};

const DISTANCES: std::ops::Range<f64> = 1e-300..1e300;
/// Nearer to its anchor than this share of it, a distance has too few digits.
const NEAREST: f64 = 1e-9;
/// A first ratio takes two pieces, and its error one more.
const FEWEST_PIECES: usize = 3;

pub(super) struct Rim {
    anchor: f64,
    /// From the anchor to where the pieces so far end.
    offset: f64,
    /// 2 on the way to infinity, and ½ on the way to the anchor.
    growth: f64,
    pieces: usize,
    last: Mass,
    /// The logarithm of the last piece's mass over that of the one before.
    pub log_ratio: f64,
    /// What lies beyond the pieces. Its error is infinite until their masses fall.
    pub rest: Mass,
}

impl Rim {
    /// From `start` to `end`.
    pub(super) fn new(start: f64, end: f64) -> Rim {
        let (anchor, growth) = if end.is_finite() { (end, 0.5) } else { (0.0, 2.0) };
        let rest = Mass { log: f64::NEG_INFINITY, log_error: f64::INFINITY, slopes: Vec::new() };
        Rim {
            anchor,
            offset: start - anchor,
            growth,
            pieces: 0,
            last: rest.clone(),
            log_ratio: f64::NAN,
            rest,
        }
    }

    pub(super) fn can_advance(&self) -> bool {
        let distance = self.offset.abs();
        self.pieces < FEWEST_PIECES || DISTANCES.contains(&distance) && distance > NEAREST * self.anchor.abs()
    }

    /// Adds more pieces, the more of them the further it has come.
    pub(super) fn advance(&mut self, gauge: &mut Gauge, pieces: &mut Vec<Piece>) {
        let goal = (self.pieces + 1 + self.pieces / 4).max(FEWEST_PIECES);
        while self.pieces < goal && self.can_advance() {
            let (from, to) = (self.anchor + self.offset, self.anchor + self.offset * self.growth);
            let piece = gauge.measure(from.min(to), from.max(to));
            (self.offset, self.pieces) = (self.offset * self.growth, self.pieces + 1);
            self.extrapolate(piece.mass.clone());
            pieces.push(piece);
        }
    }

    fn extrapolate(&mut self, new: Mass) {
        self.log_ratio = if new.log == f64::NEG_INFINITY { new.log } else { new.log - self.last.log };
        let fall = -self.log_ratio.exp_m1();
        self.rest = if fall > 0.0 {
            // What the last ratio foretold of this piece and the rest, against what this ratio does.
            let (foretold, found) = (self.rest.log, new.log - fall.ln());
            let gap = if foretold == found { 0.0 } else { -(-(foretold - found).abs()).exp_m1() };
            let slopes = new.slopes.iter().zip(&self.last.slopes).map(|(new, old)| new + (new - old) / fall);
            let log_error = foretold.max(found) + (gap / fall).ln();
            Mass { log: found + self.log_ratio, log_error, slopes: slopes.collect() }
        } else {
            Mass { log: f64::NEG_INFINITY, log_error: f64::INFINITY, slopes: Vec::new() }
        };
        self.last = new;
    }

    /// A draw from the power law that stands for the rest.
    pub(super) fn draw(&self, rng: &mut Rng) -> f64 {
        let share: f64 = rng.sample(Open01);
        (self.anchor + self.offset * share.powf(self.growth.ln() / self.log_ratio)).clamp(f64::MIN, f64::MAX)
    }
}
