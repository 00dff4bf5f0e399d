//! The columns in which a model table carries its set.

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

/// Other columns are ignored, but ignoring one that was meant as a set would pass a nominal answer
/// off as a robust one.
pub(super) fn refuse_misspelt_set(header: &Header, radius: Option<usize>) -> Result<(), Fault> {
    const ENDS: [[&str; 2]; 5] =
        [["low", "high"], ["lo", "hi"], ["lb", "ub"], ["min", "max"], ["minimum", "maximum"]];
    let is_low_end = |key: &str| {
        ENDS.into_iter().any(|[low, high]| {
            let of_what = key.strip_prefix(low).or(key.strip_suffix(low));
            matches!(of_what, Some("" | "p" | "prob" | "probability" | "ci"))
                && (0..header.width()).any(|column| header.key(column) == key.replace(low, high))
        })
    };
    let resembles_bound = |key: &str| {
        is_low_end(key)
            || ["lower", "upper"].into_iter().any(|bound| {
                key.starts_with(bound)
                    || key.ends_with(bound) && key.starts_with("p")
                    || key.starts_with(&bound[..1]) && strsim::osa_distance(key, bound) <= 1
            })
    };
    let resembles_radius = |key: &str| {
        key.contains("radius")
            || key.contains("radii")
            || RadiusColumn::kinds().any(|(prefix, ..)| {
                matches!(key.strip_prefix(prefix), Some("" | "r" | "rad" | "budget" | "eps" | "epsilon"))
                    || strsim::osa_distance(key, &format!("{prefix}radius")) <= 2
            })
    };
    let unused = |&column: &usize| Some(column) != radius && !matches!(header.key(column), "lower" | "upper");
    let mut others = (0..header.width()).filter(unused);
    let Some(column) = others.find(|&c| resembles_bound(header.key(c)) || resembles_radius(header.key(c)))
    else {
        return Ok(());
    };
    let radii: Vec<_> = RadiusColumn::kinds().map(|(prefix, ..)| format!("{prefix}_radius")).collect();
    Err(header.fault(format!(
        "the column {} looks like part of a set, whose columns are lower and upper, or one of {}; rename it",
        quoted(header.title(column)),
        radii.join(", "),
    )))
}
