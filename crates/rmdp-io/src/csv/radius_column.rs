//! The column in which a model table carries a radius for each pair.

use rmdp_core::sets::{Contamination, Cvar, Family, TotalVariation};

use crate::error::{Fault, quoted};
use crate::table::Header;

#[derive(Clone, Copy)]
pub(super) struct RadiusColumn {
    pub column: usize,
    pub family: Family,
    /// The family's radius per unit of the column.
    scale: f64,
}

impl RadiusColumn {
    /// Each column's prefix, family and scale. An L1 distance is twice the total variation.
    fn kinds() -> impl Iterator<Item = (&'static str, Family, f64)> {
        let own = Family::ALL.into_iter().map(|family| (family.name(), family, 1.0));
        own.chain([("l1", Family::TotalVariation, 0.5)])
    }

    pub fn of(header: &Header) -> Result<Option<Self>, Fault> {
        let mut found: Option<Self> = None;
        for (prefix, family, scale) in Self::kinds() {
            let Some(column) = header.find(&[&format!("{prefix}_radius")])? else { continue };
            if header.title(column).contains('%') {
                let title = quoted(header.title(column));
                return Err(header.fault(format!(
                    "the column {title} is in percent; give 0.05 for 5%, and drop the unit"
                )));
            }
            if let Some(other) = found.replace(Self { column, family, scale }) {
                return Err(header.conflict(other.column, column));
            }
        }
        Ok(found)
    }

    /// The family's radius for the number `given` on `line`.
    pub fn checked(self, given: f64, line: u64) -> Result<f64, Fault> {
        let refusal = match self.family {
            Family::Contamination => Contamination::new(given).err(),
            Family::Cvar => Cvar::new(given).err(),
            // The other balls all take any radius from 0 up.
            _ => TotalVariation::new(given).err(),
        };
        refusal.map_or(Ok(self.scale * given), |error| Err(Fault::at(line, error)))
    }
}
