//! Round values along an axis, as many as have room for their labels.

use crate::axis::Scale;
use crate::number::{grouped, rounded};

/// More decades than this have no marks between them.
const MOST_DIVIDED: f64 = 8.0;

pub(crate) struct Tick {
    /// How far along the axis it is, from 0 to 1.
    pub share: f64,
    pub label: String,
}

fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(f64::NAN)
}

fn superscript(exponent: i32) -> String {
    let raised = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    exponent.to_string().chars().map(|digit| raised(digit).unwrap_or('⁻')).collect()
}

/// The multiples of `factor` × 10^`place` between two ends, with their labels.
fn multiples(low: f64, high: f64, factor: f64, place: i32) -> Vec<(f64, String)> {
    let (step, magnitude) = (factor * power_of_ten(place), low.abs().max(high.abs()).log10().floor() as i32);
    let is_plain = (-4..7).contains(&magnitude) || (7..15).contains(&magnitude) && magnitude - place > 4;
    let label = |count: f64| match count * factor {
        0.0 => "0".to_owned(),
        _ if is_plain => grouped(&format!("{:.*}", (-place).max(0) as usize, count * step)),
        digits => {
            let shift = (place - magnitude).min(0);
            format!("{}×10{}", rounded(digits * power_of_ten(shift), shift), superscript(place - shift))
        }
    };
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (first..=last)
        .take(100)
        .map(|count| (count as f64 * step, label(count as f64).replace('-', "−")))
        .collect()
}

/// Evenly spaced values, from many to few.
fn even_choices(low: f64, high: f64, is_whole: bool) -> Vec<Vec<(f64, String)>> {
    let finest = ((high - low).log10().floor() as i32).saturating_sub(1).clamp(-320, 308);
    let places = (finest..finest + 3).filter(|&place| place >= 0 || !is_whole || high - low < 1.0);
    places.flat_map(|place| [1.0, 2.0, 5.0].map(|factor| multiples(low, high, factor, place))).collect()
}

/// These multiples of every `stride`th power of ten.
fn decades(scale: Scale, factors: &[u8], stride: i32) -> Vec<(f64, String)> {
    let is_plain = scale.low > -4.0 && scale.high < 6.0;
    let exponents = (scale.low.floor() as i32..=scale.high.floor() as i32).filter(|own| own % stride == 0);
    let tick = |exponent: i32, factor: u8| {
        let value = f64::from(factor) * power_of_ten(exponent);
        let label = match factor {
            _ if is_plain => grouped(&rounded(value, exponent)),
            1 => format!("10{}", superscript(exponent)),
            _ => format!("{factor}×10{}", superscript(exponent)),
        };
        (value, label)
    };
    exponents.flat_map(|exponent| factors.iter().map(move |&factor| tick(exponent, factor))).collect()
}

fn placed(scale: Scale, values: Vec<(f64, String)>) -> Vec<Tick> {
    let ticks = values.into_iter().map(|(value, label)| Tick { share: scale.share(value), label });
    ticks.filter(|tick| (-1e-6..=1.0 + 1e-6).contains(&tick.share)).collect()
}

/// The most ticks that each have the `room` that their labels need, as a share of the axis.
pub(crate) fn ticks(scale: Scale, room: impl Fn(&str) -> f64) -> Vec<Tick> {
    let choices = match scale.high - scale.low {
        _ if !scale.is_log => even_choices(scale.low, scale.high, scale.is_whole),
        ..1.0 => even_choices(10f64.powf(scale.low), 10f64.powf(scale.high).min(f64::MAX), scale.is_whole),
        span => {
            let divided = [&[1, 2, 5][..], &[1, 3]].into_iter().filter(|_| span < 3.0);
            let strided = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500].map(|stride| decades(scale, &[1], stride));
            divided.map(|factors| decades(scale, factors, 1)).chain(strided).collect()
        }
    };
    let has_room =
        |pair: &[Tick]| pair[1].share - pair[0].share >= room(&pair[0].label).max(room(&pair[1].label));
    let mut choices = choices.into_iter().map(|values| placed(scale, values));
    choices.find(|ticks| ticks.windows(2).all(has_room)).unwrap_or_default()
}

/// The unlabelled marks that show a scale to be logarithmic.
pub(crate) fn minor_ticks(scale: Scale) -> Vec<Tick> {
    let is_divided = scale.is_log && scale.high - scale.low <= MOST_DIVIDED;
    placed(scale, if is_divided { decades(scale, &[1, 2, 3, 4, 5, 6, 7, 8, 9], 1) } else { Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64, is_log: bool, is_whole: bool) -> String {
        let ticks = ticks(Scale { low, high, is_log, is_whole }, |_| 0.11);
        ticks.iter().map(|tick| tick.label.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn linear_ticks_are_round() {
        assert_eq!(labels(-0.3, 0.7, false, false), "−0.2 0 0.2 0.4 0.6");
        assert_eq!(labels(-0.1, 2.1, false, true), "0 1 2");
        assert_eq!(labels(0.0, 35e3, false, true), "0 5,000 10,000 15,000 20,000 25,000 30,000 35,000");
        assert_eq!(labels(0.0, 2.1e9, false, true), "0 0.5×10⁹ 1.0×10⁹ 1.5×10⁹ 2.0×10⁹");
        assert_eq!(labels(1e9, 1e9 + 2.0, false, true), "1,000,000,000 1,000,000,001 1,000,000,002");
        assert_eq!(
            labels(1e-12, 5.2e-12, false, false),
            "1.0×10⁻¹² 1.5×10⁻¹² 2.0×10⁻¹² 2.5×10⁻¹² 3.0×10⁻¹² 3.5×10⁻¹² 4.0×10⁻¹² 4.5×10⁻¹² 5.0×10⁻¹²"
        );
    }

    #[test]
    fn logarithmic_ticks_suit_their_span() {
        assert_eq!(labels(0.28, 0.8, true, false), "2 3 4 5 6");
        assert_eq!(labels(-1.0, 1.0, true, false), "0.1 0.2 0.5 1 2 5 10");
        assert_eq!(labels(-0.2, 4.5, true, true), "1 10 100 1,000 10,000");
        assert_eq!(labels(-31.0, 1.0, true, false), "10⁻³⁰ 10⁻²⁵ 10⁻²⁰ 10⁻¹⁵ 10⁻¹⁰ 10⁻⁵ 10⁰");
    }
}
