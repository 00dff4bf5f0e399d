//! Sets as users name them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Family, Support};

use crate::Mistake::{Inapplicable, Missing, Unknown};
use crate::error::Error;

/// The set that nature picks from. It parses from `NAME:RADIUS`, `nominal` or `interval`.
#[derive(Clone)]
pub enum SetChoice {
    /// No uncertainty, whatever set the file carries.
    Nominal,
    /// The bounds that the file carries.
    Interval,
    /// The same radius around every nominal row.
    Ball(Family, f64),
    /// A set of the caller's own, with a name for reports.
    Own(String, Arc<dyn UncertaintySet>),
}

impl fmt::Debug for SetChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nominal => f.write_str("nominal"),
            Self::Interval => f.write_str("interval"),
            Self::Ball(family, radius) => write!(f, "{}:{radius:?}", family.name()),
            Self::Own(name, _) => f.write_str(name),
        }
    }
}

impl FromStr for SetChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, radius) = text.split_once(':').map_or((text, None), |(name, radius)| (name, Some(radius)));
        match name.trim().to_ascii_lowercase().as_str() {
            name @ ("nominal" | "interval") => {
                Inapplicable.unless(radius.is_none(), format!("the set '{name}' takes no radius"))?;
                Ok(if name == "nominal" { Self::Nominal } else { Self::Interval })
            }
            name => {
                let kind: SetKind = name.parse()?;
                Ok(kind.at(radius
                    .and_then(|radius| radius.trim().parse().ok())
                    .ok_or_else(|| kind.needs_radius())?))
            }
        }
    }
}

/// A kind of set that takes a radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    /// By the family's own radius.
    Family(Family),
    /// Total variation by its L1 distance, which is twice the radius.
    L1,
}

impl SetKind {
    /// The name that it parses from.
    pub fn name(self) -> &'static str {
        if let Self::Family(family) = self { family.name() } else { "l1" }
    }

    /// The set of this `radius`.
    pub fn at(self, radius: f64) -> SetChoice {
        match self {
            Self::Family(family) => SetChoice::Ball(family, radius),
            Self::L1 => SetChoice::Ball(Family::TotalVariation, 0.5 * radius),
        }
    }

    /// The error of giving the kind where a set is needed.
    pub fn needs_radius(self) -> Error {
        Missing.error(format!("the set '{0}' needs a number, as in {0}:0.1", self.name()))
    }
}

impl FromStr for SetKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut kinds = Family::ALL.map(Self::Family).into_iter().chain([Self::L1]);
        kinds.find(|kind| kind.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = Family::ALL.map(Family::name).join(", ");
            Unknown.error(format!("no set is named '{name}': choose from {known}, l1, interval, nominal"))
        })
    }
}

/// The support named `full` or `listed`.
///
/// # Errors
/// For any other name.
pub fn parse_support(name: &str) -> Result<Support, Error> {
    match name {
        "full" => Ok(Support::Full),
        "listed" => Ok(Support::Listed),
        _ => Err(Unknown.error(format!("the support is 'full' or 'listed', not '{name}'"))),
    }
}

/// Which rows share a radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rectangularity {
    /// `sa`: each state-action pair has the whole radius.
    StateAction,
    /// `s`: a state's actions share one.
    State,
}

impl FromStr for Rectangularity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "sa" => Ok(Self::StateAction),
            "s" => Ok(Self::State),
            _ => Err(Unknown.error(format!("the rectangularity is 'sa' or 's', not '{name}'"))),
        }
    }
}
