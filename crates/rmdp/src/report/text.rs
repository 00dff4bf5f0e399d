//! Names and numbers as people read them.

/// `text` with every character that would act on a terminal, or break an SVG, spelt as an escape.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders_or_breaks = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || reorders_or_breaks || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// [`printable`] text of at most `limit` characters, ending in an ellipsis if it was cut.
pub fn shortened(text: &str, limit: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= limit {
        return text;
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// `value` with the decimals that give `scale` that many significant `digits`, so that a column
/// with one scale lines up. A value that would lose all its digits takes an exponent.
pub fn number(value: f64, scale: f64, digits: usize) -> String {
    let after_first = digits.saturating_sub(1);
    let magnitude = if scale == 0.0 { 0.0 } else { scale.abs().log10().floor() };
    let decimals = (after_first as f64 - magnitude).max(0.0);
    let fits = (-4.0..12.0).contains(&magnitude);
    match value {
        _ if value.is_nan() => "unknown".into(),
        0.0 if !fits => "0".into(),
        _ if fits && (value == 0.0 || value.abs() >= 10f64.powf(-decimals)) => {
            format!("{:.*}", decimals as usize, value + 0.0)
        }
        _ => format!("{value:.after_first$e}"),
    }
}

/// An error bound to two digits, rounded up so that it still holds.
pub fn bound(bound: f64) -> String {
    if bound == 0.0 {
        return "0".into();
    }
    let nearest = format!("{bound:.1e}");
    if nearest.parse().is_ok_and(|shown: f64| shown >= bound) {
        return nearest;
    }
    format!("{:.1e}", bound + 10f64.powf(bound.log10().floor() - 1.0))
}

/// The largest finite absolute value: the scale for a column of [`number`]s.
pub fn scale(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max)
}

/// The first `limit` of `items`, and a count of the rest. `None` if there are none.
pub fn listing(mut items: impl Iterator<Item = impl AsRef<str>>, limit: usize) -> Option<String> {
    let shown: Vec<_> = items.by_ref().take(limit).map(|item| shortened(item.as_ref(), 60)).collect();
    match items.count() {
        _ if shown.is_empty() => None,
        0 => Some(shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}

/// `column a`, `columns a, b`. `None` if there are none.
pub fn columns(titles: &[String]) -> Option<String> {
    let noun = if titles.len() == 1 { "column" } else { "columns" };
    listing(titles.iter(), usize::MAX).map(|titles| format!("{noun} {titles}"))
}

/// `1 state`, `2 states`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The least and the largest of `values`, which are NaN while some value is unknown.
pub fn extremes(values: &[f64]) -> (f64, f64) {
    if values.iter().any(|value| value.is_nan()) {
        return (f64::NAN, f64::NAN);
    }
    let widen = |(low, high): (f64, f64), &value| (low.min(value), high.max(value));
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_bound_is_never_below_the_true_one() {
        assert_eq!([1.21e-7, 1.2e-7, 9.94, 0.0].map(bound), ["1.3e-7", "1.2e-7", "1.0e1", "0"]);
    }

    #[test]
    fn a_small_value_beside_a_large_one_keeps_its_digits() {
        assert_eq!([250.0, -0.0, 3e-9].map(|value| number(value, 250.0, 4)), ["250.0", "0.0", "3.000e-9"]);
    }
}
