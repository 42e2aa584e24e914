//! Cuts an interval into pieces until a density's total over it is known, and draws from them.

use priorly_graph::Rng;
use rand::RngExt;

use super::piece::{FEW_TERMS, Gauge, Mass, Piece};
use super::rim::Rim;
use crate::pmf::log_sum_exp;

/// The estimate of the relative error to aim for. The true error is usually far smaller.
const AIM: f64 = 1e-10;
/// With a greater estimate than this, there is no result.
const TOLERABLE: f64 = 1e-5;
const MOST_PIECES: usize = 2500;
/// Nearer than this share of their size, two places are one, and a piece is not split.
const CLOSE: (f64, f64) = (1e-6, 1e-13);

/// A density's total over an interval.
pub(crate) struct Total {
    /// Its logarithm: infinite if it has no end, and NaN if it couldn't be found.
    pub log: f64,
    /// The derivatives of `log` in the parameters.
    pub slopes: Vec<f64>,
}

pub(super) struct Partition {
    pub gauge: Gauge,
    /// The interval and the parameters for which the pieces were cut.
    key: Vec<f64>,
    pieces: Vec<Piece>,
    rims: Vec<Rim>,
    /// The running total of the shares of the pieces and then the rims.
    shares: Vec<f64>,
    pub total: Total,
}

impl Partition {
    pub(super) fn new(gauge: Gauge) -> Partition {
        let total = Total { log: f64::NAN, slopes: Vec::new() };
        Partition { gauge, key: Vec::new(), pieces: Vec::new(), rims: Vec::new(), shares: Vec::new(), total }
    }

    fn masses(&self) -> impl Iterator<Item = &Mass> + Clone {
        self.pieces.iter().map(|piece| &piece.mass).chain(self.rims.iter().map(|rim| &rim.rest))
    }

    /// Totals from above `key[0]` up to `key[1]`, with the rest of `key` as the parameters. The
    /// density is looked at near each of `landmarks`, and near each parameter.
    pub(super) fn cut(&mut self, key: &[f64], landmarks: &[f64]) {
        if self.key == key {
            return;
        }
        key.clone_into(&mut self.key);
        self.gauge.point[1..].copy_from_slice(&key[2..]);
        let (log, mut slopes) = (self.settle(landmarks), vec![0.0; key.len() - 2]);
        let mut shares = std::mem::take(&mut self.shares);
        shares.clear();
        for mass in self.masses().filter(|_| log.is_finite()) {
            let share = (mass.log - log).exp();
            shares.push(shares.last().unwrap_or(&0.0) + share);
            slopes
                .iter_mut()
                .zip(&mass.slopes)
                .filter(|_| share > 0.0)
                .for_each(|(all, own)| *all += share * own);
        }
        (self.shares, self.total) = (shares, Total { log, slopes });
    }

    /// Refines the pieces, and returns the logarithm of their total.
    fn settle(&mut self, landmarks: &[f64]) -> f64 {
        if self.key.iter().any(|number| number.is_nan()) {
            return f64::NAN;
        }
        let rounds = self.refine(landmarks, usize::MAX);
        let (last, best) =
            (rounds.len() - 1, (0..rounds.len()).rev().min_by(|&a, &b| rounds[a].1.total_cmp(&rounds[b].1)));
        let best = best.expect("there was a round");
        let is_tolerable =
            |(log, error): (f64, f64), scale: f64| error <= TOLERABLE * (scale * log.abs()).max(1.0);
        if is_tolerable(rounds[best], 0.0) {
            // Far enough out, most formulas are only rounding error, so more work can do harm.
            if best < last {
                self.refine(landmarks, best);
            }
            return rounds[best].0;
        }
        match rounds[last] {
            (f64::NEG_INFINITY, _) => f64::NEG_INFINITY,
            _ if self.rims.iter().any(|rim| !rim.can_advance() && rim.log_ratio > -1e-9) => f64::INFINITY,
            // So far into a tail that it can't be resolved, the logarithm is still good.
            round if is_tolerable(round, 1e-3) => round.0,
            _ => f64::NAN,
        }
    }

    /// Starts afresh, and returns the log total and its relative error before each round of splitting.
    fn refine(&mut self, landmarks: &[f64], most_rounds: usize) -> Vec<(f64, f64)> {
        self.begin(landmarks);
        let mut rounds = Vec::new();
        loop {
            let log = log_sum_exp(&self.masses().map(|mass| mass.log).collect::<Vec<_>>());
            let is_empty = log == f64::NEG_INFINITY;
            let error = if is_empty {
                f64::INFINITY
            } else {
                self.masses().map(|mass| (mass.log_error - log).exp()).sum()
            };
            rounds.push((log, error));
            let (aim, count) = ((1e-14 * log.abs()).clamp(AIM, 1e-3), self.pieces.len());
            if error <= aim || rounds.len() > most_rounds || count > MOST_PIECES {
                return rounds;
            }
            // Work goes first to the worst, since what they find may make the rest negligible.
            let worst = self.pieces.iter().filter(|piece| middle(piece, self.gauge.is_whole).is_some());
            let worst = worst.map(|piece| piece.mass.log_error).fold(f64::NEG_INFINITY, f64::max);
            let limit = log + (aim / self.masses().count() as f64).ln();
            for index in 0..count {
                let piece = &self.pieces[index];
                if piece.mass.log_error > limit.max(worst - 7.0)
                    && let Some(middle) = middle(piece, self.gauge.is_whole)
                {
                    let halves =
                        [self.gauge.measure(piece.low, middle), self.gauge.measure(middle, piece.high)];
                    self.pieces.extend(halves);
                    self.pieces.swap_remove(index);
                }
            }
            for rim in self.rims.iter_mut().filter(|rim| is_empty || rim.rest.log_error > limit) {
                rim.advance(&mut self.gauge, &mut self.pieces);
            }
            if self.pieces.len() == count {
                return rounds;
            }
        }
    }

    fn begin(&mut self, landmarks: &[f64]) {
        let is_whole = self.gauge.is_whole;
        let place = |x: f64| if is_whole { x.floor() + 1.0 } else { x };
        let (low, high) = (place(self.key[0]), place(self.key[1]));
        self.pieces.clear();
        self.rims.clear();
        if low >= high {
            return;
        }
        // A parameter is often a location or a scale, or else a rate.
        let hints = landmarks.iter().chain(self.key[2..].iter().take(super::MOST_LANDMARKS));
        let hints = hints.flat_map(|&x| [x, x.recip()]).chain([0.0]).map(place);
        let hints = hints.filter(|x| x.abs() < 1e290 && (!is_whole || x.abs() > FEW_TERMS));
        let apart = |a: f64, b: f64| !(b - a).is_finite() && a < b || b - a > CLOSE.0 * a.abs();
        let mut places: Vec<f64> = hints.filter(|&x| apart(low, x) && apart(x, high)).collect();
        places.extend([low, high].into_iter().filter(|end| end.is_finite()));
        places.extend((is_whole && low < 0.0 && high > 0.0).then_some(0.0));
        let reach = places.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        let reach = match is_whole {
            true => (2.0 * reach).max(FEW_TERMS).log2().ceil().exp2(),
            false => {
                if reach > 0.0 {
                    2.0 * reach
                } else {
                    1.0
                }
            }
        };
        for end in [low, high].into_iter().filter(|end| end.is_infinite()) {
            places.push(reach.copysign(end));
            self.rims.push(Rim::new(reach.copysign(end), end));
        }
        places.sort_by(f64::total_cmp);
        places.dedup_by(|later, earlier| *later != high && !apart(*earlier, *later));

        let is_regular: Vec<bool> = match is_whole {
            true => vec![true; places.len()],
            false => {
                self.gauge.read(&places).map(|own| own.iter().all(|number| number.is_finite())).collect()
            }
        };
        for (ends, is_regular) in places.windows(2).zip(is_regular.windows(2)) {
            let (middle, mut inner) = (ends[0].midpoint(ends[1]), [ends[0], ends[1]]);
            for (end, _) in inner.iter_mut().zip(is_regular).filter(|pair| !pair.1) {
                self.rims.push(Rim::new(middle, std::mem::replace(end, middle)));
            }
            self.pieces.extend((inner[0] < inner[1]).then(|| self.gauge.measure(inner[0], inner[1])));
        }
        self.rims.iter_mut().for_each(|rim| rim.advance(&mut self.gauge, &mut self.pieces));
    }

    pub(super) fn draw(&mut self, rng: &mut Rng) -> Option<f64> {
        let target = rng.random::<f64>() * self.shares.last()?;
        let index = self.shares.partition_point(|&share| share <= target);
        match self.pieces.get(index) {
            Some(piece) => self.gauge.draw(piece, rng),
            None => {
                let draw = self.rims.get(index - self.pieces.len())?.draw(rng);
                Some(if self.gauge.is_whole { draw.floor() } else { draw })
            }
        }
    }
}

/// Where to split a piece, unless it is too short.
fn middle(&Piece { low, high, .. }: &Piece, is_whole: bool) -> Option<f64> {
    let is_wide = low / high > 4.0 && high != 0.0 || high / low > 4.0 && low != 0.0;
    let middle =
        if is_wide { (low.abs().sqrt() * high.abs().sqrt()).copysign(low) } else { low.midpoint(high) };
    let middle = if is_whole { middle.round() } else { middle };
    (high - low > CLOSE.1 * middle.abs() && low < middle && middle < high).then_some(middle)
}
