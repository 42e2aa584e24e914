//! What is asked of an axis, and the scale that then fits the data.

/// The room left beyond the data at each end, as a share of their span.
const MARGIN: f64 = 0.04;
/// Beyond this, a span could overflow.
const LARGEST: f64 = 1e307;

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub label: String,
    pub is_log: bool,
    /// An end that is not finite follows the data.
    pub range: [f64; 2],
    pub names: Vec<String>,
}

/// The ends of an axis, after any logarithm.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub low: f64,
    pub high: f64,
    pub is_log: bool,
    /// Whether its data are whole numbers, so that its ticks should be.
    pub is_whole: bool,
}

/// NaN if the value can't be shown.
fn transformed(value: f64, is_log: bool) -> f64 {
    let own = if is_log { value.log10() } else { value };
    if own.is_finite() { own.clamp(-LARGEST, LARGEST) } else { f64::NAN }
}

impl Axis {
    pub(crate) fn new(label: String) -> Axis {
        Axis { label, is_log: false, range: [f64::NEG_INFINITY, f64::INFINITY], names: Vec::new() }
    }

    /// Whether a value is in its range. NaN, which stands for a rule's whole length, is.
    pub(crate) fn admits(&self, value: f64) -> bool {
        value.is_nan() || !(value < self.range[0] || value > self.range[1]) && (value > 0.0 || !self.is_log)
    }

    /// The scale that shows `values`, and `reach` on each side. If they `are_grounded`, it has no margin below 0.
    pub(crate) fn fit(&self, values: impl Iterator<Item = f64>, reach: f64, are_grounded: bool) -> Scale {
        if !self.names.is_empty() {
            return Scale { low: -0.6, high: self.names.len() as f64 - 0.4, is_log: false, is_whole: true };
        }
        let (is_log, mut is_whole, mut least, mut most) = (self.is_log, true, f64::NAN, f64::NAN);
        for value in values.filter(|value| value.is_finite()) {
            is_whole &= value.fract() == 0.0;
            least = least.min(transformed(value - reach, is_log));
            most = most.max(transformed(value + reach, is_log));
        }
        let fixed = self.range.map(|end| Some(transformed(end, is_log)).filter(|end| !end.is_nan()));
        let (low, high) = (fixed[0].unwrap_or(least), fixed[1].unwrap_or(most));
        let middle = [low.midpoint(high), low, high].into_iter().find(|own| !own.is_nan()).unwrap_or(0.0);
        let is_spread = high - low > (1e-13 * middle.abs()).max(1e-300);
        let margin = match (is_spread, middle.abs()) {
            (true, _) => MARGIN * (high - low),
            (false, size) if is_log || size < 1e-290 || is_whole && size < 1e3 => 1.0,
            (false, size) => 0.05 * size,
        };
        let (low, high) = if is_spread { (low, high) } else { (middle, middle) };
        let is_low_kept =
            are_grounded && low == 0.0 && !is_log || fixed[0] == Some(low) && (is_spread || low == 0.0);
        Scale {
            low: if is_low_kept { low } else { low - margin },
            high: if is_spread && fixed[1].is_some() { high } else { high + margin },
            is_log,
            is_whole,
        }
    }
}

impl Scale {
    /// How far along the axis a value is, where its ends are 0 and 1. It is NaN if the value can't be shown.
    pub(crate) fn share(self, value: f64) -> f64 {
        ((transformed(value, self.is_log) - self.low) / (self.high - self.low)).clamp(-1e9, 1e9)
    }
}
