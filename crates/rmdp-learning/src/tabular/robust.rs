//! A generative model with the set that surrounds its rows.

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Extent, Support};
use rmdp_core::simulator::{GenerativeModel, Tabular};
use rmdp_planning::Criterion;

use super::layout::Layout;
use crate::LearnError;

/// What [`MultilevelQLearning`](crate::MultilevelQLearning) and [`PlugIn`](crate::PlugIn) learn
/// on. The set is no part of a saved learner, so resume with the same one.
///
/// A terminal state must offer no actions, since these learners sample every pair.
#[derive(Clone)]
pub struct Robust<'a, G> {
    simulator: G,
    set: &'a dyn UncertaintySet,
}

impl<'a, G: GenerativeModel + Tabular> Robust<'a, G> {
    /// Puts `set` around each row of `simulator`. Pairs are numbered as in a model, by state and
    /// then action, so a set may have a radius for each.
    ///
    /// # Errors
    /// If the set was made for other states or pairs, or may move mass to a row's listed
    /// successors of probability 0, which no sample shows. That excludes intervals, L-infinity
    /// balls and [`Support::Listed`].
    pub fn new(simulator: G, set: &'a dyn UncertaintySet) -> Result<Self, LearnError> {
        let only_reweights = matches!(set.extent(), Extent::Nominal | Extent::Reweighting);
        if set.allowed_support() == Support::Listed && !only_reweights {
            return Err(LearnError::Unsupported(
                "the set depends on the successors that a model lists, which samples do not show. \
                 Use a set on full support, or one that only reweights the row, such as KL",
            ));
        }
        // A set checks itself against a model, and only this one's states and pairs matter.
        set.check(&Layout::new(&simulator)?.model(|_| [(0, 1.0, 0.0)])?)?;
        Ok(Self { simulator, set })
    }

    /// The generative model.
    pub fn simulator(&self) -> &G {
        &self.simulator
    }

    /// The set.
    pub fn set(&self) -> &'a dyn UncertaintySet {
        self.set
    }
}

/// The discount of a criterion with an infinite horizon: 1 for average cost.
pub(super) fn discount_of(criterion: &Criterion) -> Result<f64, LearnError> {
    criterion.check()?;
    match *criterion {
        Criterion::Discounted { discount } => Ok(discount),
        Criterion::Average { .. } => Ok(1.0),
        _ => Err(LearnError::Unsupported("learning needs a discount or average cost")),
    }
}
