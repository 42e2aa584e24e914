//! The distribution of a covariance matrix whose inverse is Wishart, with ν degrees of freedom and scale Σ⁻¹.

use super::wishart::{Form, variant};
use crate::Family;

pub(super) fn family() -> Family {
    variant("inv_wishart", Form { is_inverse: true, is_factor: false })
}
