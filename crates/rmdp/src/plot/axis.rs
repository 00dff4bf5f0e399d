//! Linear, logarithmic and named axes.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::report::text::{printable, shortened};

const TICKS: usize = 8;
const NAME_LENGTH: usize = 14;

/// One side of a chart. It spans the data.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Linear,
    Log,
    Named(Vec<(f64, String)>),
}

impl Axis {
    /// An axis with evenly spaced numbers.
    pub fn linear(label: &str) -> Self {
        Self { label: printable(label), kind: Kind::Linear }
    }

    /// An axis with evenly spaced powers of ten. Points that are not positive are left out.
    pub fn log(label: &str) -> Self {
        Self { label: printable(label), kind: Kind::Log }
    }

    /// A linear axis with these names at these positions, in place of numbers.
    pub fn named(label: &str, names: impl IntoIterator<Item = (f64, impl AsRef<str>)>) -> Self {
        let names = names.into_iter().map(|(at, name)| (at, shortened(name.as_ref(), NAME_LENGTH)));
        Self { label: printable(label), kind: Kind::Named(names.collect()) }
    }

    pub(super) fn label(&self) -> &str {
        &self.label
    }

    /// Where `value` lies along the axis. It is not finite if the axis cannot show the value.
    pub(super) fn position(&self, value: f64) -> f64 {
        if matches!(self.kind, Kind::Log) { value.log10() } else { value }
    }

    /// The scale that holds these positions, with a margin.
    pub(super) fn scale(&self, positions: impl Iterator<Item = f64>) -> Scale {
        let named = if let Kind::Named(names) = &self.kind { &names[..] } else { &[] };
        let (low, high) = span(positions.chain(named.iter().map(|&(at, _)| at)));
        let size = low.abs().max(high.abs());
        let margin = match self.kind {
            Kind::Named(_) => (0.02 * (high - low)).max(0.5),
            _ if high - low > 1e-9 * size => 0.04 * (high - low),
            _ if size > 0.0 => 0.1 * size,
            _ => 1.0,
        };
        let range = low - margin..high + margin;
        let ticks = match &self.kind {
            Kind::Named(names) => names.clone(),
            Kind::Linear => round_numbers(range.clone()),
            Kind::Log => log_ticks(&range),
        };
        Scale { range, ticks }
    }
}

/// The least and greatest finite value, or zeros if there are none.
pub(super) fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|(low, high), (value, _)| (low.min(value), high.max(value))).unwrap_or_default()
}

/// Round numbers in `range`, with their labels.
fn round_numbers(range: Range<f64>) -> Vec<(f64, String)> {
    // Plotters' search has absolute thresholds, so it gets a range whose width is near 1.
    let exponent = (range.end - range.start).log10().floor();
    let unit = 10f64.powf(exponent);
    if !unit.is_normal() {
        return Vec::new();
    }
    let points = RangedCoordf64::from(range.start / unit..range.end / unit).key_points(TICKS);
    let rounded = |point: f64| format!("{point:.2}e{exponent}").parse().ok();
    points.into_iter().filter_map(rounded).map(|value: f64| (value, tick_label(value))).collect()
}

/// Powers of ten, or round numbers in a range that holds fewer than two.
fn log_ticks(range: &Range<f64>) -> Vec<(f64, String)> {
    let (first, last) = (range.start.ceil() as i32, range.end.floor() as i32);
    if last <= first {
        let ticks = round_numbers(10f64.powf(range.start)..10f64.powf(range.end));
        return ticks.into_iter().map(|(value, label)| (value.log10(), label)).collect();
    }
    let plain = first >= -3 && last <= 4;
    let label = |power| if plain { 10f64.powi(power).to_string() } else { format!("1e{power}") };
    let step = ((last - first) as usize).div_ceil(TICKS);
    (first..=last).step_by(step).map(|power| (f64::from(power), label(power))).collect()
}

fn tick_label(value: f64) -> String {
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

/// An axis fitted to data.
#[derive(Clone)]
pub(super) struct Scale {
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// The number of characters in the longest tick label.
    pub(super) fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.chars().count()).fold(0, usize::max)
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, pixels: (i32, i32)) -> i32 {
        let Range { start, end } = self.range;
        RangedCoordf64::from(start..end).map(&position.clamp(start, end), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = if hint.weight().allow_light_points() { &[] } else { &self.ticks[..] };
        ticks.iter().map(|&(at, _)| at).filter(|at| self.range.contains(at)).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, position: &f64) -> String {
        self.ticks.iter().find(|(at, _)| at == position).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
