//! The inverse mass matrix, and the leapfrog steps that it shapes.

use priorly_graph::Rng;
use priorly_math::prelude::*;
use priorly_math::{Level, load, splat, with_simd};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::Vector;

/// So many directions are added in one pass.
const TOGETHER: usize = 8;

/// A point of a trajectory.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub position: Vector,
    pub momentum: Vector,
    pub gradient: Vector,
    pub log_density: f64,
    pub energy: f64,
}

/// How far a leapfrog step moves the position, and how far each of its halves moves the momentum.
#[derive(Clone, Copy)]
pub(super) struct Leap {
    pub drift: f64,
    pub kick: f64,
}

impl Leap {
    pub(super) fn plain(step: f64) -> Leap {
        Leap { drift: step, kick: 0.5 * step }
    }

    /// A step that follows an oscillation of this `frequency` exactly: three shears make a rotation (Paeth, 1986).
    /// Like any shears, they keep volume and can be reversed, whatever the density.
    pub(super) fn fitted(step: f64, frequency: f64) -> Leap {
        let angle = step * frequency;
        Leap { drift: angle.sin() / frequency, kick: (0.5 * angle).tan() / frequency }
    }
}

/// D (I + Σ (λ − 1) u uᵀ) D, for a diagonal D and orthonormal directions u. With no directions it
/// is diagonal, and with all of them it is dense.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Metric {
    #[serde(skip, default = "Level::new")]
    level: Level,
    /// D².
    variances: Vector,
    /// D⁻¹.
    inverse_scales: Vector,
    stretches: Vec<Stretch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stretch {
    /// u.
    direction: Vector,
    /// D u.
    scaled: Vector,
    /// λ.
    variance: f64,
}

impl Metric {
    pub(crate) fn diagonal(variances: &[f64]) -> Metric {
        Metric {
            level: Level::new(),
            variances: variances.iter().copied().collect(),
            inverse_scales: variances.iter().map(|variance| variance.sqrt().recip()).collect(),
            stretches: Vec::new(),
        }
    }

    /// Adds a unit `direction`, at right angles to the others, along which the scaled posterior has this `variance`.
    pub(crate) fn stretch(&mut self, direction: Vector, variance: f64) {
        let scaled =
            direction.iter().zip(self.inverse_scales.iter()).map(|(u, inverse)| u / inverse).collect();
        self.stretches.push(Stretch { direction, scaled, variance });
    }

    pub(crate) fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// The diagonal of the whole matrix.
    pub(crate) fn marginal_variances(&self) -> Vec<f64> {
        let mut all = self.variances.to_vec();
        for Stretch { scaled, variance, .. } in &self.stretches {
            all.iter_mut().zip(scaled.iter()).for_each(|(own, part)| *own += (variance - 1.0) * part * part);
        }
        all
    }

    /// pᵀ M⁻¹ p.
    pub(crate) fn squared_norm(&self, momentum: &Vector) -> f64 {
        let mut state =
            State { momentum: momentum.clone(), gradient: Vector::zeros(momentum.len()), ..State::default() };
        self.end_step(&mut state, Leap::plain(0.0));
        2.0 * state.energy
    }

    /// Gives `state` a fresh momentum, and the energy that goes with it.
    pub(super) fn refresh(&self, state: &mut State, rng: &mut Rng) {
        let noise = &mut state.momentum;
        noise.fill_with(|| rng.sample(StandardNormal));
        with_simd!(self.level, simd => {
            state.energy = 0.5 * noise.dot(simd, noise) - state.log_density;
            // The directions are at right angles, so adding one changes no other's share.
            for some in self.stretches.chunks(TOGETHER) {
                let mut factors = [0.0; TOGETHER];
                for (factor, own) in factors.iter_mut().zip(some) {
                    *factor = (own.variance.sqrt().recip() - 1.0) * noise.dot(simd, &own.direction);
                }
                noise.add_multiples(simd, &factors, some, |own| &own.direction);
            }
            for (line, inverse) in noise.lines_mut().iter_mut().zip(self.inverse_scales.lines()) {
                *line = (load(simd, line) * load(simd, inverse)).to_array();
            }
        });
    }

    /// The first part of a leapfrog step: half of the momentum's change, and all of the position's.
    pub(super) fn begin_step(&self, from: &State, to: &mut State, Leap { drift, kick }: Leap) {
        with_simd!(self.level, simd => {
            let old = from.position.lines().iter().zip(from.momentum.lines()).zip(from.gradient.lines());
            let new = to.position.lines_mut().iter_mut().zip(to.momentum.lines_mut()).zip(self.variances.lines());
            for (((position, momentum), gradient), ((new_position, new_momentum), variance)) in old.zip(new) {
                let halfway = load(simd, gradient).mul_add(kick, load(simd, momentum));
                *new_momentum = halfway.to_array();
                *new_position = (load(simd, variance) * drift).mul_add(halfway, load(simd, position)).to_array();
            }
            for some in self.stretches.chunks(TOGETHER) {
                let mut factors = [0.0; TOGETHER];
                for (factor, own) in factors.iter_mut().zip(some) {
                    *factor = drift * (own.variance - 1.0) * to.momentum.dot(simd, &own.scaled);
                }
                to.position.add_multiples(simd, &factors, some, |own| &own.scaled);
            }
        });
    }

    /// The rest of the step, once the new density and gradient are in `state`.
    pub(super) fn end_step(&self, state: &mut State, Leap { kick, .. }: Leap) {
        with_simd!(self.level, simd => {
            let mut squares = splat(simd, 0.0);
            let lines = state.momentum.lines_mut().iter_mut().zip(state.gradient.lines()).zip(self.variances.lines());
            for ((momentum, gradient), variance) in lines {
                let full = load(simd, gradient).mul_add(kick, load(simd, momentum));
                *momentum = full.to_array();
                squares = (full * load(simd, variance)).mul_add(full, squares);
            }
            let mut twice_kinetic = squares.reduce_sum();
            for Stretch { scaled, variance, .. } in &self.stretches {
                twice_kinetic += (variance - 1.0) * state.momentum.dot(simd, scaled).powi(2);
            }
            state.energy = 0.5 * twice_kinetic - state.log_density;
        });
    }

    /// Whether either end of the path from `first` to `last` has begun to move back towards the
    /// other. The sign of `step` says whether `last` is later in time.
    pub(super) fn has_turned(&self, first: &State, last: &State, step: f64) -> bool {
        with_simd!(self.level, simd => {
            let (mut at_first, mut at_last) = (splat(simd, 0.0), splat(simd, 0.0));
            let positions = first.position.lines().iter().zip(last.position.lines());
            for ((from, to), (leaving, arriving)) in positions.zip(first.momentum.lines().iter().zip(last.momentum.lines())) {
                let span = load(simd, to) - load(simd, from);
                at_first = span.mul_add(load(simd, leaving), at_first);
                at_last = span.mul_add(load(simd, arriving), at_last);
            }
            at_first.reduce_sum() * step <= 0.0 || at_last.reduce_sum() * step <= 0.0
        })
    }
}
