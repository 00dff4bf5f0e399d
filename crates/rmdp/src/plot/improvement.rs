//! A policy from a log: its value beside the baseline's, and the evidence for each departure.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::chart::COLORS;
use super::{Area, Axis, Drawn, INK, anchored, font, render};
use crate::Improved;
use crate::report::text::{counted, shortened};

const WIDTH: u32 = 900;
const LABELS: u32 = 330;
const ROW: u32 = 24;
/// The height of a panel's title and axis.
const FRAME: u32 = 110;
const HEADLINE: u32 = 56;
const MOST_DEPARTURES: usize = 20;

/// Named estimates, one above another.
struct Forest {
    title: String,
    axis: Axis,
    /// The label, and any estimate between its two ends.
    rows: Vec<(String, Option<[f64; 3]>)>,
    marks_zero: bool,
}

/// The figure of `improved`.
pub fn improvement(improved: &Improved) -> String {
    let (found, model, payoff) = (&improved.found, &improved.outline, improved.payoff());
    let figures = [("policy", found.estimate), ("baseline", found.baseline_estimate)];
    let values = figures
        .map(|(name, own)| (name.into(), own.ok().map(|own| [own.interval[0], own.value, own.interval[1]])));
    let title = "Estimates, with their intervals".into();
    let mut panels =
        vec![Forest { title, axis: Axis::linear(payoff), rows: values.into(), marks_zero: false }];
    if !found.departures.is_empty() {
        let rows = found.departures.iter().take(MOST_DEPARTURES).map(|own| {
            let [state, action] = [model.states().get(own.state), model.actions().get(own.action)]
                .map(|name| shortened(&name, 14));
            let ends = [-2.0, 0.0, 2.0].map(|errors| own.gain + errors * own.standard_error);
            (
                format!("{state}: {action} ({})", counted(own.steps as usize, "step")),
                own.gain.is_finite().then_some(ends),
            )
        });
        let title = format!("Departures that count most: {} of {}", rows.len(), found.departures.len());
        let axis = Axis::linear("gain from departing once, ± 2 standard errors");
        panels.push(Forest { title, axis, rows: rows.collect(), marks_zero: true });
    }
    render((WIDTH, HEADLINE + panels.iter().map(Forest::height).sum::<u32>()), |area| {
        for (line, y) in [improved.headline(), improved.verdict()].iter().zip([18, 42]) {
            area.draw_text(&shortened(line, 110), &anchored(16, HPos::Center), (WIDTH as i32 / 2, y))?;
        }
        let below = area.split_vertically(HEADLINE).1;
        panels.iter().try_fold(below, |rest, panel| {
            let (own, rest) = rest.split_vertically(panel.height());
            panel.draw(&own).map(|()| rest)
        })?;
        Ok(())
    })
}

impl Forest {
    fn height(&self) -> u32 {
        FRAME + ROW * self.rows.len() as u32
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let (ends, count) =
            (self.rows.iter().flat_map(|(_, ends)| ends.iter().flatten().copied()), self.rows.len() as f64);
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, font(17))
            .margin(14)
            .margin_right(28)
            .x_label_area_size(46)
            .margin_left(LABELS)
            .build_cartesian_2d(self.axis.scale(ends.chain(self.marks_zero.then_some(0.0))), 0.0..count)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().bold_line_style(INK.mix(0.1)).axis_style(INK).label_style(font(15));
        mesh.axis_desc_style(font(16)).x_desc(self.axis.label()).draw()?;
        chart.draw_series(self.marks_zero.then(|| PathElement::new([(0.0, 0.0), (0.0, count)], INK)))?;
        for (row, (label, ends)) in self.rows.iter().enumerate() {
            let height = count - row as f64 - 0.5;
            let y = chart.backend_coord(&(0.0, height)).1 - area.get_base_pixel().1;
            area.draw_text(label, &anchored(15, HPos::Right), (LABELS as i32 - 10, y))?;
            match *ends {
                Some([low, value, high]) => {
                    chart.draw_series([PathElement::new(
                        [(low, height), (high, height)],
                        COLORS[0].stroke_width(2),
                    )])?;
                    chart.draw_series([Circle::new((value, height), 4, COLORS[0].filled())])?;
                }
                None => area.draw_text("too few data", &anchored(14, HPos::Left), (LABELS as i32 + 10, y))?,
            }
        }
        Ok(())
    }
}
