//! Line charts with a legend and optional bands.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::Scale;
use super::{Area, Axis, Drawn, INK, anchored, font, render};
use crate::report::text::printable;

const PANEL: (u32, u32) = (860, 380);
/// About the widest that a character of a label gets, in pixels.
const CHARACTER: u32 = 8;
/// Okabe and Ito's colours, which stay distinct under colour blindness.
pub(super) const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    /// A solid line through the points.
    #[default]
    Line,
    /// A solid line of this many pixels, which shows beside thinner ones that are drawn over it.
    Wide(u32),
    /// A dashed line, as for a reference value.
    Dashed,
    /// A dot at each point.
    Dots,
}

/// Points in one colour.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// The name in the legend. A series with an empty name is not listed there.
    pub name: String,
    /// The points `(x, y)`.
    pub points: Vec<(f64, f64)>,
    /// A shaded band through `(x, low, high)`, which may be empty.
    pub band: Vec<(f64, f64, f64)>,
    /// How the points are drawn.
    pub mark: Mark,
}

impl Series {
    /// A solid line with no band.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), ..Self::default() }
    }
}

/// Series on shared axes. Points that are not finite are left out.
///
/// ```
/// use rmdp::plot::{Axis, LineChart, Series};
///
/// let chart = LineChart {
///     title: "Convergence".into(),
///     x: Axis::linear("sweep"),
///     y: Axis::log("error bound"),
///     series: vec![Series::line("tv", [(1.0, 0.5), (2.0, 0.01), (3.0, 2e-4)])],
/// };
/// assert!(chart.svg().contains("error bound"));
/// ```
#[derive(Clone, Debug)]
pub struct LineChart {
    /// The line above the chart.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What to draw.
    pub series: Vec<Series>,
}

/// One figure with the charts above one another, and their plotting areas lined up.
pub fn stack(charts: &[LineChart]) -> String {
    let longest_tick = charts.iter().map(|chart| chart.scales().1.longest_label()).fold(0, usize::max);
    let names =
        charts.iter().flat_map(|chart| &chart.series).map(|series| printable(&series.name).chars().count());
    let legend = names.filter(|&length| length > 0).max().map_or(0, |length| 40 + CHARACTER * length as u32);
    render((PANEL.0 + legend, PANEL.1 * charts.len() as u32), |area| {
        charts.iter().zip(area.split_evenly((charts.len(), 1))).try_for_each(|(chart, panel)| {
            let (plot, legend) = panel.split_horizontally(PANEL.0);
            chart.draw(&plot, 40 + CHARACTER * longest_tick as u32)?;
            chart.draw_legend(&legend)
        })
    })
}

impl LineChart {
    /// The chart as a figure of its own.
    pub fn svg(&self) -> String {
        stack(std::slice::from_ref(self))
    }

    fn scales(&self) -> (Scale, Scale) {
        let points = || self.series.iter().flat_map(|series| self.points(series).chain(self.outline(series)));
        (self.x.scale(points().map(|(x, _)| x)), self.y.scale(points().map(|(_, y)| y)))
    }

    fn position(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.position(x), self.y.position(y))
    }

    fn points(&self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        series
            .points
            .iter()
            .map(|&point| self.position(point))
            .filter(|(x, y)| x.is_finite() && y.is_finite())
    }

    /// The edge of a series' band. Where the axis cannot show an end, the band runs off the chart.
    fn outline(&self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        let upper = series.band.iter().map(|&(x, _, high)| (x, high));
        let lower = series.band.iter().rev().map(|&(x, low, _)| (x, low));
        let positions = upper.chain(lower).map(|point| self.position(point));
        positions.filter(|(x, _)| x.is_finite()).map(|(x, y)| (x, y.max(f64::NEG_INFINITY)))
    }

    fn colored(&self) -> impl Iterator<Item = (&Series, RGBColor)> {
        self.series.iter().zip(COLORS.into_iter().cycle())
    }

    fn draw(&self, area: &Area<'_>, left_margin: u32) -> Drawn {
        let (x, y) = self.scales();
        let mut chart = ChartBuilder::on(area)
            .caption(printable(&self.title), font(20))
            .margin(14)
            .margin_right(28)
            .x_label_area_size(46)
            .y_label_area_size(left_margin)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(INK.mix(0.1))
            .axis_style(INK)
            .label_style(font(15))
            .axis_desc_style(font(17))
            .x_desc(self.x.label())
            .y_desc(self.y.label())
            .draw()?;
        for (series, color) in self.colored().filter(|(series, _)| !series.band.is_empty()) {
            chart.draw_series([Polygon::new(self.outline(series).collect::<Vec<_>>(), color.mix(0.18))])?;
        }
        for (series, color) in self.colored() {
            let pixels: Vec<_> = self.points(series).map(|point| chart.backend_coord(&point)).collect();
            let (left, top) = area.get_base_pixel();
            draw_mark(
                area,
                series.mark,
                pixels.into_iter().map(|(x, y)| (x - left, y - top)).collect(),
                color,
            )?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area<'_>) -> Drawn {
        let named = self.colored().filter(|(series, _)| !series.name.is_empty());
        for ((series, color), y) in named.zip((56..).step_by(22)) {
            let sample = if series.mark == Mark::Dots { vec![(12, y)] } else { vec![(0, y), (24, y)] };
            draw_mark(area, series.mark, sample, color)?;
            area.draw_text(&printable(&series.name), &anchored(15, HPos::Left), (32, y))?;
        }
        Ok(())
    }
}

fn draw_mark(area: &Area<'_>, mark: Mark, pixels: Vec<(i32, i32)>, color: RGBColor) -> Drawn {
    match mark {
        Mark::Line if pixels.len() > 1 => area.draw(&PathElement::new(pixels, color.stroke_width(2))),
        Mark::Wide(width) if pixels.len() > 1 => {
            area.draw(&PathElement::new(pixels, color.stroke_width(width)))
        }
        Mark::Dashed if pixels.len() > 1 => {
            area.draw(&DashedPathElement::new(pixels, 6, 4, color.stroke_width(2)))
        }
        _ => {
            let radius = if pixels.len() > 100 { 2 } else { 4 };
            pixels.into_iter().try_for_each(|pixel| area.draw(&Circle::new(pixel, radius, color.filled())))
        }
    }
}
