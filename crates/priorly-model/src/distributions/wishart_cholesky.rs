//! The Cholesky factor of a Wishart matrix, with ν degrees of freedom and scale L Lᵀ.

use super::wishart::{Form, variant};
use crate::Family;

pub(super) fn family() -> Family {
    variant("wishart_cholesky", Form { is_inverse: false, is_factor: true })
}
