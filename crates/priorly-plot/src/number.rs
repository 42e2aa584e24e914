//! Numbers for people.

/// `value` down to the digit worth 10^`place`.
pub fn rounded(value: f64, place: i32) -> String {
    let magnitude = value.abs().log10().floor() as i32;
    match value {
        _ if value.is_nan() => "-".to_owned(),
        _ if value.is_normal() && (magnitude >= 9 || magnitude < -5 && place < -7) => {
            format!("{value:.*e}", (magnitude - place).clamp(1, 12) as usize)
        }
        0.0 if place < -7 => "0".to_owned(),
        _ => format!("{value:.*}", (-place).clamp(0, 15) as usize),
    }
}

/// `value` to so many significant digits.
pub fn significant(value: f64, digits: i32) -> String {
    rounded(value, if value.is_normal() { value.abs().log10().floor() as i32 + 1 - digits } else { 0 })
}

/// A written `number` with commas between its thousands.
pub fn grouped(number: &str) -> String {
    let start = usize::from(number.starts_with('-'));
    let digits = number[start..].bytes().take_while(u8::is_ascii_digit).count();
    let mut text = number.to_owned();
    (1..digits.div_ceil(3)).for_each(|group| text.insert(start + digits - 3 * group, ','));
    text
}
