//! The category, from 1 to K, into which K − 1 cut points c sort a normal variable with mean η.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::categorical::{category, chosen, up_to};
use crate::{Domain, Family, Multivariate, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::scalar("eta", Domain::finite()), Slot::vector("c", Domain::Ordered)];
    Multivariate::new(
        "ordered_probit",
        category(),
        parameters,
        |_| Ok(Vec::new()),
        |k, [eta, cuts]| {
            let (rank, eta) = (k.get(0), eta.get(0));
            let below = rank.gt(1.0).select(chosen(cuts, &k.map(|k| k - 1.0))? - &eta, f64::NEG_INFINITY);
            let above = rank.le(cuts.size() as f64).select(chosen(cuts, k)? - &eta, f64::INFINITY);
            Ok(super::std_normal()
                .log_probability_between(Tensor::scalar(below), Tensor::scalar(above))?
                .get(0))
        },
    )
    .bounds(|[_, cuts]| up_to(cuts, 1))
    .generator(|rng, [eta, cuts], value| {
        let latent = eta[0] + rng.sample::<f64, _>(StandardNormal);
        value[0] = 1.0 + cuts.partition_point(|&cut| cut < latent) as f64;
        Some(())
    })
    .build()
}
