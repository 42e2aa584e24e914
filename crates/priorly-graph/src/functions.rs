//! The operators and functions of the expression language.

use std::ops;

use crate::expr::Expr;
use crate::primitive::Primitive;

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl<T: Into<Expr>> ops::$name<T> for &Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                Expr::map(Primitive::$name, &[self, &other.into()])
            }
        }
        impl<T: Into<Expr>> ops::$name<T> for Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                ops::$name::$method(&self, other)
            }
        }
        impl ops::$name<&Expr> for f64 {
            type Output = Expr;
            fn $method(self, other: &Expr) -> Expr {
                ops::$name::$method(Expr::from(self), other)
            }
        }
        impl ops::$name<Expr> for f64 {
            type Output = Expr;
            fn $method(self, other: Expr) -> Expr {
                ops::$name::$method(self, &other)
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl ops::Neg for &Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        Expr::map(Primitive::Neg, &[self])
    }
}

impl ops::Neg for Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        -&self
    }
}

impl std::iter::Sum for Expr {
    fn sum<I: Iterator<Item = Expr>>(terms: I) -> Expr {
        terms.fold(Expr::from(0.0), |total, term| total + term)
    }
}

macro_rules! methods {
    ($($(#[$doc:meta])* $method:ident($($other:ident),*) = $primitive:ident;)+) => {
        impl Expr {$(
            $(#[$doc])*
            pub fn $method(&self $(, $other: impl Into<Expr>)*) -> Expr {
                Expr::map(Primitive::$primitive, &[self $(, &$other.into())*])
            }
        )+}
    };
}

methods! {
    /// 1 / x.
    recip() = Recip;
    /// x².
    square() = Square;
    /// √x.
    sqrt() = Sqrt;
    /// x to a power.
    pow(exponent) = Pow;
    /// x × `other`, but 0 where x is 0, even if `other` or its derivative is infinite or NaN.
    guarded_mul(other) = GuardedMul;
    /// x, which derivatives treat as a constant.
    detach() = Detach;
    /// |x|.
    abs() = Abs;
    /// The smaller of the two, passing over a NaN.
    min(other) = Min;
    /// The larger of the two, passing over a NaN.
    max(other) = Max;
    /// x rounded down.
    floor() = Floor;
    /// x rounded towards 0.
    trunc() = Trunc;
    /// The nearest whole number, with halves rounded away from 0.
    round() = Round;
    /// What is left after division, with the sign of x.
    remainder(divisor) = Remainder;
    /// 1 where x < `other`, and 0 elsewhere.
    lt(other) = Less;
    /// 1 where x ≤ `other`, and 0 elsewhere.
    le(other) = LessOrEqual;
    /// 1 where x = `other`, and 0 elsewhere.
    eq(other) = Equal;
    /// 1 where neither is 0, and 0 elsewhere.
    and(other) = And;
    /// 0 where both are 0, and 1 elsewhere.
    or(other) = Or;
    /// `then` where x is not 0, and `otherwise` where it is. The one not chosen adds nothing to the
    /// value or to any derivative, even if it is NaN.
    select(then, otherwise) = Select;
    /// e^x.
    exp() = Exp;
    /// e^x − 1.
    exp_m1() = Expm1;
    /// The natural logarithm.
    ln() = Log;
    /// ln(1 + x).
    ln_1p() = Log1p;
    /// ln(1 − e^x).
    ln_1m_exp() = Log1mExp;
    /// ln |Γ(x)|.
    lgamma() = Lgamma;
    /// ψ(x), the derivative of ln Γ.
    digamma() = Digamma;
    /// ln Γ(x + n) − ln Γ(x), without their cancellation.
    ln_rising(n) = LogRising;
    /// The logarithm of the beta function B(x, `other`).
    lbeta(other) = Lbeta;
    /// The error function.
    erf() = Erf;
    /// 1 − erf x.
    erfc() = Erfc;
    /// Φ(x), the standard normal's cdf.
    normal_cdf() = NormalCdf;
    /// ln Φ(x).
    normal_ln_cdf() = NormalLogCdf;
    /// Φ⁻¹(x).
    normal_quantile() = NormalQuantile;
    /// The sine.
    sin() = Sin;
    /// The cosine.
    cos() = Cos;
    /// The tangent.
    tan() = Tan;
    /// The inverse sine.
    asin() = Asin;
    /// The inverse cosine.
    acos() = Acos;
    /// The angle of the point (`across`, x).
    atan2(across) = Atan2;
    /// The hyperbolic tangent.
    tanh() = Tanh;
}

impl Expr {
    /// 1 where x > `other`, and 0 elsewhere.
    pub fn gt(&self, other: impl Into<Expr>) -> Expr {
        other.into().lt(self)
    }

    /// 1 where x ≥ `other`, and 0 elsewhere.
    pub fn ge(&self, other: impl Into<Expr>) -> Expr {
        other.into().le(self)
    }

    /// 0 where x = `other`, and 1 elsewhere.
    pub fn ne(&self, other: impl Into<Expr>) -> Expr {
        self.eq(other).not()
    }

    /// 1 where x is 0, and 0 elsewhere.
    pub fn not(&self) -> Expr {
        self.eq(0.0)
    }

    /// 0 where x is 0, and 1 elsewhere.
    pub fn truth(&self) -> Expr {
        use Primitive::*;
        let is_flag = [Less, LessOrEqual, Equal, And, Or].iter().any(|&test| self.applies(test).is_some());
        if is_flag { self.clone() } else { self.not().not() }
    }

    /// x rounded up.
    pub fn ceil(&self) -> Expr {
        0.0 - (-self).floor()
    }

    /// The hyperbolic cosine.
    pub fn cosh(&self) -> Expr {
        0.5 * (self.exp() + (-self).exp())
    }

    /// ln(1 − x).
    pub fn ln_1m(&self) -> Expr {
        (-self).ln_1p()
    }

    /// x ln y, which is 0 where x is 0, even at y = 0.
    pub fn xlogy(&self, y: &Expr) -> Expr {
        self.guarded_mul(y.ln())
    }

    fn with_decay(&self, primitive: Primitive, other: &Expr) -> Expr {
        // e^−|x| doesn't care for the sign, so x and −x can share it.
        let signless = match self.applies(Primitive::Neg) {
            Some([inner]) if other.number() == Some(0.0) => inner,
            _ => self,
        };
        Expr::map(primitive, &[self, other, &Expr::map(Primitive::Decay, &[signless, other])])
    }

    /// ln(e^x + e^`other`).
    pub fn ln_add_exp(&self, other: impl Into<Expr>) -> Expr {
        self.with_decay(Primitive::LogAddExp, &other.into())
    }

    /// ln(e^x − e^`other`).
    pub fn ln_diff_exp(&self, other: &Expr) -> Expr {
        other.eq(f64::NEG_INFINITY).select(self, self + (other - self).ln_1m_exp())
    }

    /// ln(1 − e^(−e^x)), which stays near x where e^x underflows.
    pub fn ln_1m_exp_neg_exp(&self) -> Expr {
        self.lt(-40.0).select(self, (-self.exp()).ln_1m_exp())
    }

    /// ln(1 + e^x).
    pub fn softplus(&self) -> Expr {
        self.ln_add_exp(0.0)
    }

    /// 1 / (1 + e^−x), the inverse of the logit.
    pub fn logistic(&self) -> Expr {
        self.with_decay(Primitive::Share, &Expr::from(0.0))
    }

    /// The logarithm of [`Expr::logistic`].
    pub fn ln_logistic(&self) -> Expr {
        -(-self).softplus()
    }

    /// The logarithm of the binomial coefficient, x choose `k`.
    pub fn ln_choose(&self, k: &Expr) -> Expr {
        let fewer = k.min(self - k);
        (self - &fewer + 1.0).ln_rising(&fewer) - (fewer + 1.0).lgamma()
    }
}
