//! The Cholesky factor of an inverse Wishart matrix, with ν degrees of freedom and scale L Lᵀ.

use super::wishart::{Form, variant};
use crate::Family;

pub(super) fn family() -> Family {
    variant("inv_wishart_cholesky", Form { is_inverse: true, is_factor: true })
}
