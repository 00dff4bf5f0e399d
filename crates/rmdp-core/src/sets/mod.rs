//! Uncertainty sets and their support functions.
//!
//! For a row with nominal probabilities `p` and outcomes `z`, a set's *support function* is
//! `σ(z) = max q·z` over the distributions `q` in the set. A helpful nature is `−σ(−z)`, which
//! planners obtain by negating the outcomes, so a set only ever maximises.

mod avoid;
mod batch;
mod carried;
mod chi_square;
mod contamination;
mod cvar;
mod error;
mod family;
mod fill;
mod interval;
mod kl;
mod l_infinity;
mod maximize;
mod nominal;
mod radius;
mod ranking;
mod row;
mod s_rectangular;
mod scenarios;
mod tiles;
mod total_variation;
mod wasserstein;

pub use avoid::Forbidden;
pub use batch::RowBatch;
pub use carried::CarriedSet;
pub use chi_square::ChiSquare;
pub use contamination::Contamination;
pub use cvar::Cvar;
pub use error::SetError;
pub use family::{Ball, Family};
pub use interval::Interval;
pub use kl::KullbackLeibler;
pub use l_infinity::LInfinity;
pub use nominal::Nominal;
pub use radius::Radius;
pub use row::{Distribution, Prepared, Row, Scratch, Sweep, Worst};
#[doc(hidden)]
pub use s_rectangular::Move;
pub use s_rectangular::SRectangular;
pub use scenarios::Scenarios;
#[doc(hidden)]
pub use tiles::{Precision, Tiled, Tiles};
pub use total_variation::TotalVariation;
pub use wasserstein::Wasserstein;

use serde::{Deserialize, Serialize};

use crate::Model;

/// The distributions that nature may choose from, for each state-action pair on its own.
///
/// Only [`support`](Self::support) is required. A set written against this trait works with every
/// rectangular planner.
pub trait UncertaintySet: Send + Sync {
    /// The largest expected outcome over the set around `row`.
    ///
    /// If `distribution` is given, it must be set to a member that attains the value. Planners
    /// allow for rounding of `(n + 8) ε max |z|` in a row of `n` successors; any further
    /// inexactness belongs in [`Worst::error`].
    fn support(&self, row: &Row<'_>, scratch: &mut Scratch, distribution: Option<&mut Distribution>)
    -> Worst;

    /// The same support function for whole tiles of rows, which the built-in sets that need only a row have.
    #[doc(hidden)]
    fn tiled(&self) -> Option<Tiled<'_>> {
        None
    }

    /// Checks once that the set fits `model`.
    ///
    /// # Errors
    /// If, say, it has radii or bounds for another number of pairs.
    fn check(&self, _model: &Model) -> Result<(), SetError> {
        Ok(())
    }

    /// Work shared by all the rows of a sweep, such as finding the worst state. Rows get it back
    /// from [`Row::prepared`]. `repriced` is the most successors, in any one row, whose outcome
    /// differs from their entry in `values` because the cost depends on the successor.
    fn prepare(&self, _values: &[f64], _repriced: usize) -> Prepared {
        Box::new(())
    }

    /// How the set lies around the nominal row, which tells planners what they may skip.
    fn extent(&self) -> Extent {
        Extent::Unknown
    }

    /// [`Support::Listed`] promises that nature never leaves a row's listed successors, which lets
    /// planners reason about which states can reach which.
    fn allowed_support(&self) -> Support {
        Support::Full
    }

    /// Whether some member of the set gives the `forbidden` outcomes no probability at all.
    ///
    /// If so, `possible` says of each listed outcome whether such a member can give it some, and
    /// [`Support::Full`] says that it can also give some to any unlisted state that is not forbidden.
    /// The criteria without a discount build the model's graph from these answers. Every value and
    /// outcome of `row` is 0. The default asks [`support`](Self::support) a few times.
    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        avoid::by_probing(self, row, forbidden, possible)
    }

    /// [`support`](Self::support) over the members that give the `forbidden` outcomes no probability, if there are
    /// some. With the default of `None`, planners lower those outcomes until nature avoids them. That is exact for
    /// a polytope, but not where a curved set only touches the face.
    fn support_avoiding(
        &self,
        _row: &Row<'_>,
        _forbidden: &[bool],
        _scratch: &mut Scratch,
        _distribution: &mut Distribution,
    ) -> Option<Worst> {
        None
    }

    /// `R`, if every row's set is `(1 − R) p + R q` with `q` on any states. That is a nominal row and one jump.
    fn contamination(&self) -> Option<f64> {
        None
    }

    /// The set itself, if its radius is shared among a state's actions.
    fn shared_budget(&self) -> Option<&SRectangular> {
        None
    }
}

/// How a set lies around the nominal row `p`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The set is `{p}`, so `σ(z) = p·z`.
    Nominal,
    /// The set contains `p`, and gives no weight where `p` has none.
    Reweighting,
    /// The set contains `p`, so `σ(z) ≥ p·z`.
    AroundNominal,
    /// The set may exclude `p`.
    Unknown,
}

/// Where contamination, total variation and Wasserstein sets may move mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Support {
    /// To any state.
    #[default]
    Full,
    /// To the row's listed successors, those of probability 0 included.
    Listed,
}
