//! A solve's course, one row for each iteration.

use std::path::Path;

use rmdp_core::Progress;

use crate::error::Error;
use crate::report::text::extremes;

/// For each iteration: its number, the least and the largest value, and the error bound.
#[derive(Default)]
pub struct Trace(pub Vec<(u64, (f64, f64), Option<f64>)>);

impl Trace {
    /// Adds a row.
    pub fn record(&mut self, progress: &Progress<'_>) {
        self.0.push((progress.iteration, extremes(progress.values), progress.error_bound));
    }

    /// Writes the rows as a table.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Ok(rmdp_io::write_atomically(path, |out| {
            writeln!(out, "iteration,least_value,largest_value,error_bound")?;
            self.0.iter().try_for_each(|(iteration, (least, largest), bound)| {
                let cell = |number: f64| if number.is_nan() { String::new() } else { format!("{number:?}") };
                let [least, largest, bound] = [*least, *largest, bound.unwrap_or(f64::NAN)].map(cell);
                writeln!(out, "{iteration},{least},{largest},{bound}")
            })
        })?)
    }
}
