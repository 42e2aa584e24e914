//! The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale Σ.

use crate::{Domain, Family, Slot, Tensor};

pub(super) fn family() -> Family {
    super::multi_student_t_cholesky::by_factor(
        "multi_student_t",
        Slot::matrix("Sigma", Domain::Covariance),
        Tensor::cholesky,
    )
}
