//! A simulator with the set that surrounds its rows.

use std::sync::Arc;

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Extent, Support};
use rmdp_core::simulator::{Resumable, Tabular};
use rmdp_planning::Criterion;

use super::layout::Layout;
use crate::LearnError;

/// What the tabular learners learn on under any set. The set is no part of a saved learner, so resume with the same one.
///
/// For the learners that sample every pair, a terminal state must offer no actions.
#[derive(Clone)]
pub struct Robust<'a, G> {
    simulator: G,
    set: Held<'a>,
}

#[derive(Clone)]
enum Held<'a> {
    Borrowed(&'a dyn UncertaintySet),
    Shared(Arc<dyn UncertaintySet>),
}

impl Held<'_> {
    pub fn get(&self) -> &dyn UncertaintySet {
        match self {
            Self::Borrowed(set) => *set,
            Self::Shared(set) => &**set,
        }
    }
}

impl<'a, G: Tabular> Robust<'a, G> {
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
        Ok(Self { simulator, set: Held::Borrowed(set) })
    }

    /// The same, for a set that it keeps alive.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn sharing(simulator: G, set: Arc<dyn UncertaintySet>) -> Result<Self, LearnError> {
        Ok(Self { simulator: Robust::new(simulator, &*set)?.simulator, set: Held::Shared(set) })
    }

    pub(super) fn parts(&mut self) -> (&mut G, &dyn UncertaintySet) {
        (&mut self.simulator, self.set.get())
    }

    /// The simulator.
    pub fn simulator(&self) -> &G {
        &self.simulator
    }

    /// The set.
    pub fn set(&self) -> &dyn UncertaintySet {
        self.set.get()
    }
}

impl<G: Resumable> Resumable for Robust<'_, G> {
    type Position = G::Position;

    fn position(&self) -> G::Position {
        self.simulator.position()
    }

    fn resume(&mut self, position: G::Position) {
        self.simulator.resume(position);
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

/// Refuses average cost, which has a `discount` of 1, on a task that `ends`.
pub(super) fn ensure_endless(discount: f64, ends: bool) -> Result<(), LearnError> {
    match discount == 1.0 && ends {
        true => Err(LearnError::Unsupported(
            "relative value iteration needs a task that never ends, and this one has terminal states. \
             Use the plug-in learner or a discount",
        )),
        false => Ok(()),
    }
}
