//! The series and continued fractions of the incomplete gamma and beta functions, with their derivatives.
//! Each gives the logarithm of what multiplies the function's leading factor, or `None` if it doesn't converge.

use std::ops::{Add, Div, Mul, Sub};

/// Near the mean, a shape of a takes about 9 √a terms.
const MOST_TERMS: u32 = 30_000_000;
const TOLERANCE: f64 = 4e-16;

/// A number, and then its derivatives in up to four arguments.
#[derive(Clone, Copy, Debug)]
pub struct Jet(pub [f64; 5]);

impl Jet {
    /// Each of these numbers as an argument.
    pub fn arguments<const N: usize>(values: [f64; N]) -> [Jet; N] {
        std::array::from_fn(|own| {
            Jet(std::array::from_fn(|at| if at == 0 { values[own] } else { f64::from(at == own + 1) }))
        })
    }

    fn through(self, value: f64, slope: f64) -> Jet {
        Jet(std::array::from_fn(|at| if at == 0 { value } else { slope * self.0[at] }))
    }

    fn ln(self) -> Jet {
        self.through(self.0[0].ln(), self.0[0].recip())
    }

    fn ln_1p(self) -> Jet {
        self.through(self.0[0].ln_1p(), (1.0 + self.0[0]).recip())
    }
}

impl From<f64> for Jet {
    fn from(value: f64) -> Jet {
        Jet([value, 0.0, 0.0, 0.0, 0.0])
    }
}

impl<T: Into<Jet>> Add<T> for Jet {
    type Output = Jet;
    fn add(self, other: T) -> Jet {
        let other = other.into();
        Jet(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl<T: Into<Jet>> Sub<T> for Jet {
    type Output = Jet;
    fn sub(self, other: T) -> Jet {
        self.add(Jet(other.into().0.map(|own| -own)))
    }
}

impl Mul<f64> for Jet {
    type Output = Jet;
    fn mul(self, factor: f64) -> Jet {
        Jet(self.0.map(|own| own * factor))
    }
}

impl Mul for Jet {
    type Output = Jet;
    fn mul(self, other: Jet) -> Jet {
        self * other.0[0] + other.through(0.0, self.0[0])
    }
}

impl Div for Jet {
    type Output = Jet;
    fn div(self, other: Jet) -> Jet {
        let inverse = other.0[0].recip();
        let quotient = self * inverse;
        quotient + (other * inverse).through(0.0, -quotient.0[0])
    }
}

/// The sum of the terms from 1 on, which ends when neither it nor any derivative changes.
fn sum(mut total: Jet, mut term: impl FnMut(f64) -> Jet) -> Option<Jet> {
    for n in 1..MOST_TERMS {
        let step = term(n.into());
        total = total + step;
        if !total.0[0].is_finite() {
            return None;
        }
        if !step.0.iter().zip(total.0).any(|(step, total)| step.abs() > TOLERANCE * total.abs()) {
            return Some(total);
        }
    }
    None
}

/// `first` + a₁ / (b₁ + a₂ / (b₂ + …)), by Steed's method, which adds the differences of the convergents.
fn fraction(first: Jet, terms: impl Fn(f64) -> [Jet; 2]) -> Option<Jet> {
    let (mut ratio, mut step) = (Jet::from(0.0), Jet::from(-1.0));
    sum(first, |n| {
        let [a, b] = terms(n);
        let carried = if n == 1.0 { a } else { a * ratio };
        ratio = Jet::from(1.0) / if n == 1.0 { b } else { b + carried };
        step = step * carried * ratio * -1.0;
        step
    })
}

/// 1 + a Σ r₁ … rₙ / (a + n), which keeps the digits of 1 − itself at a tiny shape.
fn small_series(a: Jet, ratio: impl Fn(f64) -> Jet) -> Option<Jet> {
    let mut product = Jet::from(1.0);
    let rest = sum(0.0.into(), |n| {
        product = product * ratio(n);
        product / (a + n)
    });
    Some((a * rest?).ln_1p())
}

/// For x < 1, P(a, x) Γ(a + 1) / xᵃ. Otherwise, the smaller tail over e⁻ˣ xᵃ / Γ(a + 1): P if x < a, or else Q.
pub fn gamma([a, x]: [Jet; 2]) -> Option<Jet> {
    if x.0[0] < 1.0 {
        small_series(a, |n| x * (-1.0 / n))
    } else if x.0[0] < a.0[0] {
        let mut term = Jet::from(1.0);
        let total = sum(term, |n| {
            term = term * x / (a + n);
            term
        });
        total.map(Jet::ln)
    } else {
        let gap = x - a + 1.0;
        Some(a.ln() - fraction(gap, |n| [(a - n) * n, gap + 2.0 * n])?.ln())
    }
}

/// With y = 1 − x and x (b + 1) ≤ y (a + 1): for a < 1, Iₓ(a, b) a B(a, b) / xᵃ, and otherwise
/// Iₓ(a, b) B(a, b) / (xᵃ yᵇ). The fraction is DiDonato and Morris's (1992), which doesn't cancel near x = 1.
pub fn beta([a, b, x, y]: [Jet; 4]) -> Option<Jet> {
    if a.0[0] < 1.0 {
        return small_series(a, |n| x * (b - n) * (-1.0 / n));
    }
    let gap = a * y - b * x + 1.0;
    let terms = |n: f64| {
        let (below, share) = (a + (2.0 * n - 1.0), (b - n) * x * n / (a + (2.0 * n - 1.0)));
        let numerator = (a + (n - 1.0)) / below * (a + b + (n - 1.0)) * x * share;
        [numerator, share + (a + n) / (below + 2.0) * (gap + (y + 1.0) * n) + n]
    };
    Some(fraction(a / (a + 1.0) * gap, terms)?.ln() * -1.0)
}
