//! Reading a model from a table of transitions.

use std::io::Read;

use rmdp_core::Objective;
use rmdp_core::sets::{Contamination, Cvar, Family, TotalVariation};

use super::{ACTION, NEXT_STATE, PROBABILITY, STATE, payoff_column};
use crate::assembly::{Assembly, Transition};
use crate::error::{Fault, quoted};
use crate::labels::Labels;
use crate::table::{Header, Table};
use crate::{ModelFile, ReadOptions};

pub(crate) fn read_model(source: &mut dyn Read, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let (mut table, [state, action, target]) = Table::open(source, [STATE, ACTION, NEXT_STATE])?;
    let columns = Columns::of(table.header(), options.objective)?;
    let mut assembly = Assembly::new(columns.objective, columns.radius.map(|radius| radius.family));
    let (mut states, mut actions) = (Labels::new(), Labels::new());
    while table.advance()? {
        assembly.push(Transition {
            line: table.line(),
            state: label(&table, state, &mut states)?,
            action: label(&table, action, &mut actions)?,
            target: label(&table, target, &mut states)?,
            probability: columns.probability.map(|column| table.number(column)).transpose()?,
            bounds: match columns.bounds {
                Some([lower, upper]) => Some([table.number(lower)?, table.number(upper)?]),
                None => None,
            },
            radius: match columns.radius {
                Some(radius) if !table.is_blank(radius.column) => Some(radius.read(&mut table)?),
                _ => None,
            },
            payoff: table.number(columns.payoff)?,
        })?;
    }
    let ((states, state_indices), (actions, action_indices)) = (states.finish(), actions.finish());
    assembly.renumber(&state_indices, &action_indices);
    assembly.finish(states, actions, options.normalize)
}

#[inline]
fn label(table: &Table<'_>, column: usize, labels: &mut Labels) -> Result<u32, Fault> {
    let number = labels.number(table.text(column)?);
    number.ok_or_else(|| table.fault(format!("there are more than {} states or actions", u32::MAX)))
}

/// Where a model's numbers are.
struct Columns {
    probability: Option<usize>,
    bounds: Option<[usize; 2]>,
    radius: Option<RadiusColumn>,
    payoff: usize,
    objective: Objective,
}

impl Columns {
    fn of(header: &Header, wanted: Option<Objective>) -> Result<Self, Fault> {
        if header.find(&["idoutcome"])?.is_some() {
            let cause =
                "an 'idoutcome' column, which gives several distributions for one action, is not supported";
            return Err(header.fault(cause.into()));
        }
        let radius = RadiusColumn::of(header)?;
        refuse_misspelt_set(header, radius.map(|radius| radius.column))?;
        let bounds = match (header.find(&["lower"])?, header.find(&["upper"])?) {
            (None, None) => None,
            _ => Some([header.require(&["lower"])?, header.require(&["upper"])?]),
        };
        if let (Some([lower, _]), Some(radius)) = (bounds, radius) {
            return Err(header.conflict(lower, radius.column));
        }
        let probability = match bounds {
            Some(_) => header.find(PROBABILITY)?,
            None => Some(header.require(PROBABILITY)?),
        };
        let (payoff, objective) = payoff_column(header)?;
        let meaning = match objective {
            Objective::Minimize => "a 'cost' column is minimised, and cannot be maximised",
            Objective::Maximize => "a 'reward' column is maximised, and cannot be minimised",
        };
        if wanted.is_some_and(|wanted| wanted != objective) {
            return Err(header.fault(meaning.into()));
        }
        Ok(Self { probability, bounds, radius, payoff, objective })
    }
}

#[derive(Clone, Copy)]
struct RadiusColumn {
    column: usize,
    family: Family,
    /// The family's radius per unit of the column.
    scale: f64,
}

impl RadiusColumn {
    /// Each column's prefix, family and scale. An L1 distance is twice the total variation.
    fn kinds() -> impl Iterator<Item = (&'static str, Family, f64)> {
        let own = Family::ALL.into_iter().map(|family| (family.name(), family, 1.0));
        own.chain([("l1", Family::TotalVariation, 0.5)])
    }

    fn of(header: &Header) -> Result<Option<Self>, Fault> {
        let mut found: Option<Self> = None;
        for (prefix, family, scale) in Self::kinds() {
            let Some(column) = header.find(&[&format!("{prefix}_radius")])? else { continue };
            if let Some(other) = found.replace(Self { column, family, scale }) {
                return Err(header.conflict(other.column, column));
            }
        }
        Ok(found)
    }

    fn read(self, table: &mut Table<'_>) -> Result<f64, Fault> {
        let given = table.number(self.column)?;
        let refusal = match self.family {
            Family::Contamination => Contamination::new(given).err(),
            Family::Cvar => Cvar::new(given).err(),
            // The other balls all take any radius from 0 up.
            _ => TotalVariation::new(given).err(),
        };
        refusal.map_or(Ok(self.scale * given), |error| Err(table.fault(error)))
    }
}

/// Other columns are ignored, but ignoring one that was meant as a set would pass a nominal answer
/// off as a robust one.
fn refuse_misspelt_set(header: &Header, radius: Option<usize>) -> Result<(), Fault> {
    let resembles_bound = |key: &str| {
        ["lower", "upper"].into_iter().any(|bound| {
            key.starts_with(bound)
                || key.ends_with(bound) && key.starts_with("p")
                || key.starts_with(&bound[..1]) && strsim::osa_distance(key, bound) <= 1
        })
    };
    let resembles_radius = |key: &str| {
        key.contains("radius")
            || key.contains("radii")
            || RadiusColumn::kinds().any(|(prefix, ..)| {
                key == prefix || strsim::osa_distance(key, &format!("{prefix}radius")) <= 2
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
