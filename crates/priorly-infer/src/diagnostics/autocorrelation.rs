//! R-hat and the effective sample size of chains that are already split and transformed.

use priorly_math::prelude::*;
use priorly_math::{Level, WIDTH, load, splat, with_simd};
use realfft::RealFftPlanner;

use super::{mean, variance};

/// Most chains need only a few lags, which cost less one by one than a Fourier transform does.
const DIRECT_LAGS: usize = 128;
/// So many lags share one pass over the draws.
const TOGETHER: usize = 4;

pub(super) struct Chains {
    /// Each chain less its mean, followed by two lines of zeros, so that products can be taken in whole lines.
    centred: Vec<f64>,
    count: usize,
    len: usize,
    /// The variance of the chains' means.
    between: f64,
    /// The autocovariances at the first lags.
    first: [f64; TOGETHER],
}

impl Chains {
    /// Chains of `len` draws each, one after another.
    pub(super) fn new(values: &[f64], len: usize) -> Chains {
        let stride = len.next_multiple_of(WIDTH) + 2 * WIDTH;
        let means: Vec<f64> = values.chunks(len).map(mean).collect();
        let mut centred = vec![0.0; stride * means.len()];
        for ((room, chain), mean) in centred.chunks_mut(stride).zip(values.chunks(len)).zip(&means) {
            room.iter_mut().zip(chain).for_each(|(room, value)| *room = value - mean);
        }
        let chains =
            Chains { centred, count: means.len(), len, between: variance(&means), first: [0.0; TOGETHER] };
        Chains { first: chains.autocovariances(0), ..chains }
    }

    fn padded(&self) -> impl Iterator<Item = &[f64]> {
        self.centred.chunks(self.centred.len() / self.count)
    }

    /// The means of the chains' autocovariances at `lag` and the next few.
    fn autocovariances(&self, lag: usize) -> [f64; TOGETHER] {
        let totals = with_simd!(Level::new(), simd => {
            let mut sums = [splat(simd, 0.0); TOGETHER];
            for chain in self.padded() {
                let early = chain[..(self.len - lag).next_multiple_of(WIDTH)].as_chunks().0;
                for (early, late) in early.iter().zip(chain[lag..].windows(WIDTH + TOGETHER).step_by(WIDTH)) {
                    for (further, sum) in sums.iter_mut().enumerate() {
                        *sum = load(simd, early).mul_add(load(simd, &late[further..].as_chunks().0[0]), *sum);
                    }
                }
            }
            let mut totals = [0.0; TOGETHER];
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = sum.reduce_sum();
            }
            totals
        });
        totals.map(|total| total / (self.count * self.len) as f64)
    }

    fn all_autocovariances(&self) -> Vec<f64> {
        let (size, mut planner) = ((2 * self.len).next_power_of_two(), RealFftPlanner::new());
        let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
        let (mut signal, mut spectrum, mut power) =
            (forward.make_input_vec(), forward.make_output_vec(), inverse.make_input_vec());
        for chain in self.padded() {
            signal.fill(0.0);
            signal[..self.len].copy_from_slice(&chain[..self.len]);
            forward.process(&mut signal, &mut spectrum).expect("the buffers are the planner's own");
            power.iter_mut().zip(&spectrum).for_each(|(power, value)| power.re += value.norm_sqr());
        }
        inverse.process(&mut power, &mut signal).expect("the buffers are the planner's own");
        signal[..self.len].iter().map(|total| total / (size * self.count * self.len) as f64).collect()
    }

    /// The square root of the variance of all draws over that within chains.
    pub(super) fn rhat(&self) -> f64 {
        let (len, spread) = (self.len as f64, self.first[0]);
        ((spread + self.between) / (spread * len / (len - 1.0))).sqrt()
    }

    /// By Geyer's initial monotone sequence, with the refinements of Vehtari and others' section 3.2.
    pub(super) fn effective_size(&self) -> f64 {
        let (size, spread) = ((self.count * self.len) as f64, self.first[0]);
        let (within, overall) = (spread * self.len as f64 / (self.len as f64 - 1.0), spread + self.between);
        if overall == 0.0 {
            return size;
        }
        let mut known = self.first.to_vec();
        let mut correlation = |lag: usize| {
            match known.len() {
                next if lag < next => {}
                next if next < DIRECT_LAGS => known.extend(self.autocovariances(next)),
                _ => known = self.all_autocovariances(),
            }
            1.0 - (within - known[lag]) / overall
        };
        let (mut lag, mut even, mut odd) = (0, 1.0, correlation(1));
        let (mut total, mut ceiling) = (0.0, f64::INFINITY);
        while lag + 4 < self.len && even + odd > 0.0 {
            ceiling = ceiling.min(even + odd);
            total += ceiling;
            lag += 2;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        // Half of the next pair steadies the estimate for antithetic chains.
        let next = if even > 0.0 || even + odd >= 0.0 { even } else { 0.0 };
        size / (2.0 * total - 1.0 + next).max(1.0 / size.log10())
    }
}
