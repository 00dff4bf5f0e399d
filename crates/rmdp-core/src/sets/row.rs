//! What a support function reads and writes.

use std::any::Any;

use super::UncertaintySet;

/// Whatever a set computes once per sweep.
pub type Prepared = Box<dyn Any + Send + Sync>;

/// One value for every state, with what a set prepared from them.
pub struct Sweep<'a> {
    values: &'a [f64],
    repriced: bool,
    prepared: Prepared,
}

impl<'a> Sweep<'a> {
    /// Prepares `set` for rows over `values`. See [`UncertaintySet::prepare`] for `repriced`.
    pub fn new(set: &dyn UncertaintySet, values: &'a [f64], repriced: usize) -> Self {
        Self { values, repriced: repriced > 0, prepared: set.prepare(values, repriced) }
    }

    /// A sweep in which any outcome may differ from its state's value.
    pub(super) fn with_values(values: &'a [f64], prepared: Prepared) -> Self {
        Self { values, repriced: true, prepared }
    }

    /// The row of `pair`, in a model whose states are this sweep's.
    #[inline]
    pub fn row<'r>(
        &'r self,
        pair: usize,
        targets: &'r [u32],
        nominal: &'r [f64],
        outcomes: &'r [f64],
    ) -> Row<'r> {
        let (values, repriced, prepared) = (self.values, self.repriced, &*self.prepared);
        Row { pair, targets, nominal, outcomes, values, repriced, prepared }
    }
}

/// A nominal row, with the outcome of moving to each state.
///
/// An outcome is the next state's discounted value plus what the transition costs, less a constant
/// that is the same for the whole row. An unlisted state's outcome is its entry in `values`.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The pair's index in its model.
    pub pair: usize,
    /// The next state of each outcome, ascending. Outcomes that differ in cost may share one.
    pub targets: &'a [u32],
    /// Their nominal probabilities, which sum to 1 and may include zeros.
    pub nominal: &'a [f64],
    /// Their outcomes, all finite.
    pub outcomes: &'a [f64],
    /// For every state, its outcome if the row does not list it. Empty for a row on its own.
    pub values: &'a [f64],
    /// Whether a listed outcome may differ from that state's entry in `values`.
    pub repriced: bool,
    prepared: &'a (dyn Any + Send + Sync),
}

impl<'a> Row<'a> {
    /// A row on its own, with no states but those listed. [`Sweep::row`] gives a row of a model.
    ///
    /// # Panics
    /// If the slices are empty or differ in length.
    pub fn new(targets: &'a [u32], nominal: &'a [f64], outcomes: &'a [f64]) -> Self {
        assert!(!targets.is_empty() && targets.len() == nominal.len() && targets.len() == outcomes.len());
        Self { pair: 0, targets, nominal, outcomes, values: &[], repriced: false, prepared: &() }
    }

    pub(super) fn with_outcomes(self, outcomes: &'a [f64]) -> Self {
        Self { outcomes, ..self }
    }

    pub(super) fn around(self, nominal: &'a [f64]) -> Self {
        Self { nominal, ..self }
    }

    /// For a built-in set with full support: a state that does as well as any that the row does not list, with
    /// its outcome.
    #[inline]
    pub fn best_unlisted(&self) -> Option<(u32, f64)> {
        super::ranking::best_unlisted(self)
    }

    /// What [`UncertaintySet::prepare`] returned for this sweep, if it is a `T`.
    #[inline]
    pub fn prepared<T: Any>(&self) -> Option<&'a T> {
        self.prepared.downcast_ref()
    }
}

/// The value of a support function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worst {
    /// The largest expected outcome.
    pub value: f64,
    /// How far `value` may lie from the true maximum, beyond ordinary rounding.
    pub error: f64,
}

impl Worst {
    /// A value that is exact but for rounding.
    #[inline]
    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

/// Nature's choice for one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// The probability of each listed successor.
    pub listed: Vec<f64>,
    /// Distinct states that the row does not list, with their probabilities.
    pub unlisted: Vec<(u32, f64)>,
}

impl Distribution {
    /// Replaces the distribution with one over the listed successors.
    #[inline]
    pub fn assign(&mut self, listed: impl IntoIterator<Item = f64>) {
        self.listed.clear();
        self.listed.extend(listed);
        self.unlisted.clear();
    }
}

/// Memory that a thread reuses from row to row, so that support functions allocate nothing.
#[derive(Debug)]
pub struct Scratch {
    /// What the set left here when it last saw this pair, or NaN. It may speed a search up, and
    /// must not change the answer beyond [`Worst::error`].
    pub warm_start: f64,
    /// An error that the caller can afford. Above 0, a set that iterates may stop once
    /// [`Worst::error`] is this small, and give a distribution that is only near the worst.
    pub accuracy: f64,
    /// Free for any use.
    pub numbers: Vec<f64>,
    /// Free for any use.
    pub indices: Vec<usize>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { warm_start: f64::NAN, accuracy: 0.0, numbers: Vec::new(), indices: Vec::new() }
    }
}
