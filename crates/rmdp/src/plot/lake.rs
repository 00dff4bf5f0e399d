//! A lake as a map: values as colour, and the policy as arrows.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use rmdp_envs::{FrozenLake, Tile};
use rmdp_planning::Solution;

use super::axis::span;
use super::{Area, Drawn, INK, anchored, render};
use crate::report::text;

/// The most tiles along one side of a map that is still worth drawing.
pub const MAX_SIDE: usize = 100;

const MARGIN: i32 = 24;
const HEADER: i32 = 76;
const KEY_WIDTH: i32 = 120;
/// Tiles at least this wide have room for words and numbers.
const LABELLED_TILE: i32 = 48;
/// Left, down, right and up, on a screen whose second axis points down.
const DIRECTIONS: [(f64, f64); 4] = [(-1.0, 0.0), (0.0, 1.0), (1.0, 0.0), (0.0, -1.0)];
const HOLE: RGBColor = RGBColor(55, 60, 70);
const INFINITE: RGBColor = RGBColor(190, 190, 190);
const GOAL: RGBColor = RGBColor(240, 195, 60);

pub fn svg(title: &str, subtitle: &str, lake: &FrozenLake, solution: &Solution) -> String {
    let (rows, columns) = (lake.rows() as i32, lake.columns() as i32);
    let side = (600 / rows.max(columns)).clamp(16, 120);
    let width = (columns * side + KEY_WIDTH + 2 * MARGIN).max(720);
    let left = (width - columns * side - KEY_WIDTH) / 2;
    let on_ice = |&state: &usize| matches!(lake.tile(state), Tile::Start | Tile::Frozen);
    let (low, high) = span((0..solution.values.len()).filter(on_ice).map(|state| solution.values[state]));
    let map = Map { lake, solution, side, low: low.min(0.0), high };

    render((width as u32, (HEADER + (rows * side).max(120) + MARGIN) as u32), |area| {
        area.draw_text(&text::printable(title), &anchored(20, HPos::Center), (width / 2, 26))?;
        area.draw_text(subtitle, &anchored(15, HPos::Center), (width / 2, 52))?;
        for state in 0..rows * columns {
            let corner = (left + state % columns * side, HEADER + state / columns * side);
            map.draw_tile(&area.clone().shrink(corner, (side, side)), state as usize)?;
        }
        map.draw_key(area, left + columns * side + MARGIN, (rows * side).clamp(120, 400))
    })
}

struct Map<'a> {
    lake: &'a FrozenLake,
    solution: &'a Solution,
    /// The width of a tile in pixels.
    side: i32,
    low: f64,
    high: f64,
}

impl Map<'_> {
    fn draw_tile(&self, area: &Area<'_>, state: usize) -> Drawn {
        let (side, value, tile) = (self.side, self.solution.values[state], self.lake.tile(state));
        let share = if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.0 };
        let color = match tile {
            Tile::Hole => HOLE,
            Tile::Goal => GOAL,
            _ if value.is_infinite() => INFINITE,
            Tile::Start | Tile::Frozen => shade(share),
        };
        area.draw(&Rectangle::new([(1, 1), (side - 1, side - 1)], color.filled()))?;
        for (action, probability) in
            self.solution.policy.rule(0).into_iter().flat_map(|rule| rule.actions(state))
        {
            draw_arrow(area, side, DIRECTIONS[action], probability)?;
        }
        if side < LABELLED_TILE {
            return Ok(());
        }
        let (style, middle) = (anchored((side as u32 / 5).clamp(12, 18), HPos::Center), side / 2);
        match tile {
            Tile::Hole => return area.draw_text("hole", &style.color(&WHITE), (middle, middle)),
            Tile::Goal => return area.draw_text("goal", &style, (middle, middle)),
            Tile::Start => area.draw_text("start", &style, (middle, side / 7))?,
            Tile::Frozen => {}
        }
        area.draw_text(&text::number(value, value, 3), &style, (middle, side - side / 7))
    }

    fn draw_key(&self, area: &Area<'_>, left: i32, height: i32) -> Drawn {
        const BANDS: i32 = 40;
        for band in 0..BANDS {
            let edge = |band| HEADER + band * height / BANDS;
            let color = shade(1.0 - f64::from(band) / f64::from(BANDS - 1));
            area.draw(&Rectangle::new([(left, edge(band)), (left + 16, edge(band + 1))], color.filled()))?;
        }
        for (value, y) in [(self.high, HEADER + 8), (self.low, HEADER + height - 8)] {
            area.draw_text(&text::number(value, self.high, 3), &anchored(15, HPos::Left), (left + 22, y))?;
        }
        Ok(())
    }
}

/// From near white at 0 to a blue at 1 on which dark text is still clear.
fn shade(share: f64) -> RGBColor {
    let mix = |from: f64, to: f64| (from + share.clamp(0.0, 1.0) * (to - from)) as u8;
    RGBColor(mix(240.0, 80.0), mix(246.0, 160.0), mix(252.0, 220.0))
}

/// A sure action's arrow crosses the middle of the tile. Others leave it, the likelier the larger.
fn draw_arrow(area: &Area<'_>, side: i32, (dx, dy): (f64, f64), probability: f64) -> Drawn {
    let size = f64::from(side) * if side < LABELLED_TILE { 0.7 } else { 0.4 } * probability.sqrt();
    let (middle, tail) = (f64::from(side) / 2.0, if probability < 1.0 { 0.0 } else { -0.5 });
    let outline =
        [(0.0, 0.06), (0.55, 0.06), (0.55, 0.26), (1.0, 0.0), (0.55, -0.26), (0.55, -0.06), (0.0, -0.06)];
    let corners = outline.map(|(along, across): (f64, f64)| {
        let (along, across) = (size * (along + tail), size * across);
        (
            (middle + along * dx - across * dy).round() as i32,
            (middle + along * dy + across * dx).round() as i32,
        )
    });
    area.draw(&Polygon::new(corners, INK))
}
