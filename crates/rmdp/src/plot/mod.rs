//! Figures, as SVG text that needs no fonts to make.

mod axis;
mod chart;
mod heat_map;
mod improvement;
mod lake;
mod solution;

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use axis::Axis;
pub use chart::{LineChart, Mark, Series, stack};
pub use improvement::improvement;
pub use solution::solution;

use crate::Error;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const INK: RGBColor = RGBColor(34, 34, 34);

/// Writes a figure whole, or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn save(path: &Path, svg: &str) -> Result<(), Error> {
    Ok(rmdp_io::write_atomically(path, |out| out.write_all(svg.as_bytes()))?)
}

fn render(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    area.fill(&WHITE)
        .and_then(|()| draw(&area))
        .and_then(|()| area.present())
        .expect("writing to a string succeeds");
    drop(area);
    svg
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// Text whose middle, left or right end lies at the point given.
fn anchored(size: u32, side: HPos) -> TextStyle<'static> {
    font(size).pos(Pos::new(side, VPos::Center))
}
