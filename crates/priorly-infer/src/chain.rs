//! A chain between transitions: plain data, with nothing borrowed and no coroutine alive.

use std::sync::Arc;

use priorly_graph::Rng;
use priorly_model::Reading;
use serde::{Deserialize, Serialize};

use crate::coroutines::Lanes;
use crate::nuts::{Glide, Metric, Vector};
use crate::streams::Stream;
use crate::warmup::Window;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chain {
    pub index: usize,
    pub rng: Rng,
    /// The whole point, if NUTS doesn't move all of it.
    pub point: Option<Vec<f64>>,
    /// The part that NUTS moves.
    pub position: Vector,
    pub gradient: Vector,
    pub log_density: f64,
    /// Chains share these, so a checkpoint keeps them apart.
    #[serde(skip, default = "no_metric")]
    pub metric: Arc<Metric>,
    pub step_size: f64,
    /// With this, its paths have a set length. Without it, NUTS chooses each.
    pub glide: Option<Glide>,
    /// What it has seen in this window of the warm-up.
    pub window: Window,
    /// How many points each of the density's checks has rejected.
    pub rejections: Vec<u64>,
}

fn no_metric() -> Arc<Metric> {
    Arc::new(Metric::diagonal(&[]))
}

impl Chain {
    /// A chain that has no starting point yet.
    pub(crate) fn new(index: usize, seed: u64, dimension: usize, checks: usize) -> Chain {
        Chain {
            index,
            rng: Stream::Chain(index).rng(seed),
            point: None,
            position: Vector::zeros(dimension),
            gradient: Vector::zeros(dimension),
            log_density: f64::NEG_INFINITY,
            metric: Arc::new(Metric::diagonal(&vec![1.0; dimension])),
            step_size: 1.0,
            glide: None,
            window: Window::default(),
            rejections: vec![0; checks],
        }
    }

    /// Leaves the length of its paths to NUTS from now on.
    pub(crate) fn use_nuts(&mut self) {
        self.step_size = self.glide.take().map_or(self.step_size, |own| own.nuts_step);
    }

    /// How much its log density would vary at equilibrium, for a normal posterior.
    pub(crate) fn natural_spread(&self) -> f64 {
        (0.5 * self.whole_point().len() as f64).sqrt().max(1.0)
    }

    pub(crate) fn whole_point(&self) -> &[f64] {
        self.point.as_deref().unwrap_or(&self.position)
    }

    /// Brings the density and its gradient up to date, after other steps have moved the point.
    pub(crate) async fn refresh(&mut self, lanes: &Lanes<'_>) {
        self.point.iter().for_each(|point| lanes.condition_on(point));
        self.log_density = lanes.evaluate(&self.position, &mut self.gradient).await.log_density;
    }

    pub(crate) fn count_rejection(&mut self, reading: Reading) {
        if let Some(check) = reading.rejected_by {
            self.rejections[check] += 1;
        }
    }
}
