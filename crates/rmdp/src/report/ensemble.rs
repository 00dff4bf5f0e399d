//! A policy's values on several models as a few lines and a table.

use std::fmt;

use super::summary::{DIGITS, TABLE_ROWS};
use super::table::{Align, Table};
use super::text::{self, counted, printable};
use crate::Ensemble;

impl fmt::Display for Ensemble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = text::scale(self.members.iter().map(|member| member.value));
        let number = |value| text::number(value, scale, DIGITS);
        writeln!(f, "{}, on {}", printable(&self.description), counted(self.members.len(), "model"))?;
        if let stopped @ 1.. = self.members.iter().filter(|member| !member.converged).count() {
            writeln!(f, "status    not converged on {}", counted(stopped, "model"))?;
        }
        writeln!(f, "mean      {}", number(self.mean))?;
        for &(level, value) in &self.quantiles {
            writeln!(f, "{:10}{}", format!("{}%", (1e8 * level).round() / 1e6), number(value))?;
        }
        let mut table =
            Table::new([("model", Align::Left), ("value", Align::Right), ("error bound", Align::Right)]);
        for member in self.members.iter().take(TABLE_ROWS) {
            let bound = member.error_bound.map_or("none".into(), text::bound);
            table.row([text::shortened(&member.name, 60), number(member.value), bound]);
        }
        write!(f, "\n{table}")?;
        match self.members.len().saturating_sub(TABLE_ROWS) {
            0 => Ok(()),
            more => writeln!(f, "… and {more} more"),
        }
    }
}
