//! What one chain gathers during one window of the warm-up.

use serde::{Deserialize, Serialize};

use crate::nuts::{Transition, Vector};

/// Running means and sums of squared deviations (Welford, 1962).
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub means: Vec<f64>,
    pub squares: Vec<f64>,
}

impl Moments {
    pub(crate) fn add(&mut self, values: &[f64], count: usize) {
        self.means.resize(values.len(), 0.0);
        self.squares.resize(values.len(), 0.0);
        let share = 1.0 / count as f64;
        for ((mean, squares), value) in self.means.iter_mut().zip(&mut self.squares).zip(values) {
            let before = value - *mean;
            *mean += before * share;
            *squares += before * (value - *mean);
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Window {
    pub positions: Moments,
    pub gradients: Moments,
    pub log_densities: Vec<f64>,
    /// Some positions with their gradients, for finding correlations.
    pub kept: Vec<(Vector, Vector)>,
    pub divergences: usize,
    /// Whether its last iteration was a rush towards the posterior.
    pub is_rushing: bool,
    /// How many gradients it took.
    pub steps: usize,
}

impl Window {
    pub(crate) fn len(&self) -> usize {
        self.log_densities.len()
    }

    /// Trying a rush costs a few gradients, so after one has failed it is tried only now and then.
    pub(crate) fn may_rush(&self) -> bool {
        self.is_rushing || self.len().is_multiple_of(4)
    }

    pub(crate) fn add(
        &mut self,
        position: &Vector,
        gradient: &Vector,
        log_density: f64,
        transition: &Transition,
        keep: bool,
    ) {
        self.log_densities.push(log_density);
        self.positions.add(position, self.log_densities.len());
        self.gradients.add(gradient, self.log_densities.len());
        self.steps += transition.steps as usize;
        self.divergences += usize::from(transition.is_divergent);
        if keep {
            self.kept.push((position.clone(), gradient.clone()));
        }
    }
}
