//! Policies and values as coloured cells: over two coordinates, or state by step.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rmdp_core::{DecisionRule, Model, Names};
use rmdp_planning::Solution;

use super::axis::span;
use super::chart::COLORS;
use super::{Area, Drawn, INK, anchored, render};
use crate::grid::Grid;
use crate::report::text::{self, printable, shortened};

/// The cells of a panel, in pixels, and the room to their left, above and to their right.
const SIDE: i32 = 420;
const LEFT: i32 = 110;
const TOP: i32 = 100;
const KEY: i32 = 150;
/// More cells along a side than this would be too small to see, and swell the file.
const MOST_CELLS: usize = 140;
const MOST_TICKS: usize = 10;
const NAME_LENGTH: usize = 12;
const SHADES: f64 = 64.0;
const NO_NUMBER: RGBColor = RGBColor(190, 190, 190);

/// The policy and the values, or under one gain the bias, of the states on `grid`.
pub fn of_grid(title: &str, subtitle: &str, model: &Model, grid: &Grid, solution: &Solution) -> String {
    let mut states = vec![None; grid.labels[0].len() * grid.labels[1].len()];
    for (state, cell) in grid.cells.iter().enumerate() {
        cell.iter().for_each(|[row, column]| states[row * grid.labels[1].len() + column] = Some(state));
    }
    let state = |row: usize, column: usize| states[row * grid.labels[1].len() + column];
    let (least, largest) = text::extremes(&solution.values);
    let (quantity, values) = match &solution.bias {
        Some(bias) if largest - least <= 2.0 * solution.error_bound.unwrap_or(0.0) => {
            (format!("bias, at a gain of {}", text::number(least, least, 6)), bias)
        }
        Some(_) => ("gain".into(), &solution.values),
        None => ("value".into(), &solution.values),
    };
    let [rows, columns] = grid.labels.clone().map(Names::Listed);
    let axes = [("first coordinate", &rows), ("second coordinate", &columns)];
    let policy = Panel::of_actions(axes, model, |row, column| solution.policy.action(state(row, column)?));
    let values = Panel::of_numbers(&quantity, axes, SIDE, |row, column| Some(values[state(row, column)?]));
    figure(title, subtitle, [policy, values])
}

/// The action of each state at each step, beside the values at the first.
pub fn by_step(title: &str, subtitle: &str, model: &Model, rules: &[DecisionRule], values: &[f64]) -> String {
    let (states, steps, first) = (("state", model.states()), rules.len().into(), 1.into());
    let policy =
        Panel::of_actions([states, ("step", &steps)], model, |state, step| rules[step].action(state));
    let values =
        Panel::of_numbers("value", [states, ("step", &first)], SIDE / 6, |state, _| Some(values[state]));
    figure(title, subtitle, [policy, values])
}

fn figure(title: &str, subtitle: &str, panels: [Panel<'_>; 2]) -> String {
    let width = panels.iter().map(|panel| LEFT + panel.width + KEY).sum::<i32>();
    render((width as u32, (TOP + SIDE + 60) as u32), |area| {
        area.draw_text(&printable(title), &anchored(20, HPos::Center), (width / 2, 24))?;
        area.draw_text(subtitle, &anchored(15, HPos::Center), (width / 2, 50))?;
        panels[0].draw(area, LEFT)?;
        panels[1].draw(area, 2 * LEFT + panels[0].width + KEY)
    })
}

/// An axis's label, and the name of each of its cells.
type Side<'a> = (&'a str, &'a Names);

struct Panel<'a> {
    heading: String,
    axes: [Side<'a>; 2],
    width: i32,
    /// The rows and the columns that are shown, and the colour of each of their cells.
    shown: [Vec<usize>; 2],
    colors: Vec<Option<RGBColor>>,
    /// The key from top to bottom. A colour may go without a name.
    key: Vec<(RGBColor, String)>,
}

impl<'a> Panel<'a> {
    fn new<T>(
        heading: &str,
        axes: [Side<'a>; 2],
        cell: impl Fn(usize, usize) -> Option<T>,
    ) -> (Self, Vec<Option<T>>) {
        let shown = axes
            .map(|(_, names)| (0..names.len()).step_by(names.len().div_ceil(MOST_CELLS)).collect::<Vec<_>>());
        let cells = shown[0].iter().flat_map(|&row| shown[1].iter().map(move |&column| (row, column)));
        let cells = cells.map(|(row, column)| cell(row, column)).collect();
        (
            Self { heading: heading.into(), axes, width: SIDE, shown, colors: Vec::new(), key: Vec::new() },
            cells,
        )
    }

    /// A few actions get distinct colours. More are taken to be amounts, and get shades in their order.
    fn of_actions(
        axes: [Side<'a>; 2],
        model: &Model,
        action: impl Fn(usize, usize) -> Option<usize>,
    ) -> Self {
        let (panel, cells) = Self::new("action", axes, action);
        let mut used: Vec<usize> = cells.iter().flatten().copied().collect();
        used.sort_unstable();
        used.dedup();
        let color = |place: usize| match used.len() <= COLORS.len() {
            true => COLORS[place],
            false => viridis(place as f64 / (used.len() - 1) as f64),
        };
        let entry = |place: usize| (color(place), shortened(&model.actions().get(used[place]), NAME_LENGTH));
        let key = (0..used.len()).step_by(used.len().div_ceil(2 * MOST_TICKS).max(1)).map(entry).collect();
        let colors = cells.iter().map(|cell| Some(color(used.binary_search(cell.as_ref()?).ok()?))).collect();
        Self { colors, key, ..panel }
    }

    fn of_numbers(
        heading: &str,
        axes: [Side<'a>; 2],
        width: i32,
        number: impl Fn(usize, usize) -> Option<f64>,
    ) -> Self {
        let (panel, cells) = Self::new(heading, axes, number);
        let (low, high) = span(cells.iter().flatten().copied());
        let color = |number: f64| match number.is_finite() {
            true => {
                viridis((SHADES * (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).round() / SHADES)
            }
            false => NO_NUMBER,
        };
        let entry = |step: usize| {
            let share = step as f64 / MOST_TICKS as f64;
            let number = (1.0 - share) * high + share * low;
            (color(number), text::number(number, text::scale([low, high]), 4))
        };
        let mut key: Vec<_> = (0..=if high > low { MOST_TICKS } else { 0 }).map(entry).collect();
        if cells.iter().flatten().any(|number| !number.is_finite()) {
            key.push((NO_NUMBER, "not finite".into()));
        }
        Self { colors: cells.into_iter().map(|cell| cell.map(color)).collect(), key, width, ..panel }
    }

    fn draw(&self, area: &Area<'_>, left: i32) -> Drawn {
        let [rows, columns] = self.shown.each_ref().map(|shown| shown.len() as i32);
        let (x, y) = (|column: i32| left + column * self.width / columns, |row: i32| TOP + row * SIDE / rows);
        area.draw_text(&self.heading, &anchored(17, HPos::Center), (left + self.width / 2, TOP - 16))?;
        for (row, colors) in (0..).zip(self.colors.chunks(columns as usize)) {
            let mut end = 0;
            for run in colors.chunk_by(|a, b| a == b) {
                let start = end;
                end = start + run.len() as i32;
                if let Some(color) = run[0] {
                    area.draw(&Rectangle::new([(x(start), y(row)), (x(end), y(row + 1))], color.filled()))?;
                }
            }
        }
        area.draw(&Rectangle::new([(left, TOP), (x(columns), y(rows))], INK))?;
        for (row, name) in self.ticks(0, 2 * MOST_TICKS) {
            area.draw_text(&name, &anchored(13, HPos::Right), (left - 6, (y(row) + y(row + 1)) / 2))?;
        }
        let longest = self.ticks(1, MOST_TICKS).map(|(_, name)| name.chars().count()).fold(1, usize::max);
        for (column, name) in self.ticks(1, MOST_TICKS.min(SIDE as usize / (8 * longest + 10))) {
            area.draw_text(
                &name,
                &anchored(13, HPos::Center),
                ((x(column) + x(column + 1)) / 2, y(rows) + 14),
            )?;
        }
        area.draw_text(self.axes[1].0, &anchored(15, HPos::Center), (left + self.width / 2, y(rows) + 38))?;
        let upright = anchored(15, HPos::Center).transform(FontTransform::Rotate270);
        area.draw_text(self.axes[0].0, &upright, (left - LEFT + 14, TOP + SIDE / 2))?;
        for ((color, name), y) in self.key.iter().zip((TOP..).step_by(20)) {
            area.draw(&Rectangle::new([(x(columns) + 12, y), (x(columns) + 30, y + 18)], color.filled()))?;
            area.draw_text(name, &anchored(13, HPos::Left), (x(columns) + 36, y + 9))?;
        }
        Ok(())
    }

    /// At most `limit` of the cells that are shown along `axis`, each with its name.
    fn ticks(&self, axis: usize, limit: usize) -> impl Iterator<Item = (i32, String)> {
        let (shown, names) = (&self.shown[axis], self.axes[axis].1);
        let every = (0..).zip(shown).step_by(shown.len().div_ceil(limit));
        every.map(|(place, &index)| (place, shortened(&names.get(index), NAME_LENGTH)))
    }
}

/// From dark at 0 to light at 1, evenly to the eye. NaN counts as 0.
fn viridis(share: f64) -> RGBColor {
    ViridisRGB.get_color(if share > 0.0 { share.min(1.0) } else { 0.0 })
}
