//! A model's serialised form.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Costs, Geometry, Model, ModelError, Names, Objective, Parts, Start, Timing};

/// A model is written in the oldest version that holds it.
#[derive(Serialize, Deserialize)]
pub(super) enum Stored<'a> {
    #[serde(rename = "rmdp-model-1")]
    Version1(Rows<'a>),
    /// Outcomes may share a next state. The start takes the place of the rows' initial state.
    #[serde(rename = "rmdp-model-2")]
    Version2 { rows: Rows<'a>, start: Option<Cow<'a, Start>>, timing: Cow<'a, Timing> },
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Parts")]
pub(super) struct Rows<'a> {
    states: Cow<'a, Names>,
    actions: Cow<'a, Names>,
    pair_starts: Cow<'a, [usize]>,
    pair_actions: Cow<'a, [u32]>,
    row_starts: Cow<'a, [usize]>,
    targets: Cow<'a, [u32]>,
    probabilities: Cow<'a, [f64]>,
    costs: Cow<'a, Costs>,
    objective: Objective,
    initial_state: Option<usize>,
    geometry: Option<Cow<'a, Geometry>>,
}

impl Model {
    /// The oldest version of the stored formats that holds this model: 2 if outcomes share a next
    /// state, play starts in one of several states, or time matters, and otherwise 1.
    pub fn format_version(&self) -> usize {
        let one_start = self.start().is_none_or(|start| start.state().is_some());
        if one_start && !self.shares_targets && self.parts.timing == Timing::Stationary { 1 } else { 2 }
    }
}

impl Serialize for Model {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts = &*self.parts;
        let rows = Rows {
            states: Cow::Borrowed(&parts.states),
            actions: Cow::Borrowed(&parts.actions),
            pair_starts: Cow::Borrowed(&parts.pair_starts),
            pair_actions: Cow::Borrowed(&parts.pair_actions),
            row_starts: Cow::Borrowed(&parts.row_starts),
            targets: Cow::Borrowed(&parts.targets),
            probabilities: Cow::Borrowed(&parts.probabilities),
            costs: Cow::Borrowed(&parts.costs),
            objective: parts.objective,
            initial_state: self.initial_state(),
            geometry: parts.geometry.as_ref().map(Cow::Borrowed),
        };
        let (start, timing) = (self.start().map(Cow::Borrowed), Cow::Borrowed(&parts.timing));
        match self.format_version() {
            1 => Stored::Version1(rows).serialize(serializer),
            _ => Stored::Version2 { rows, start, timing }.serialize(serializer),
        }
    }
}

impl TryFrom<Stored<'_>> for Model {
    type Error = ModelError;

    fn try_from(stored: Stored<'_>) -> Result<Self, ModelError> {
        let (start, timing, rows) = match stored {
            Stored::Version1(rows) => (rows.initial_state.map(Start::from), Timing::Stationary, rows),
            Stored::Version2 { rows, start, timing } => {
                (start.map(Cow::into_owned), timing.into_owned(), rows)
            }
        };
        Self::try_from(Parts {
            states: rows.states.into_owned(),
            actions: rows.actions.into_owned(),
            pair_starts: rows.pair_starts.into_owned(),
            pair_actions: rows.pair_actions.into_owned(),
            row_starts: rows.row_starts.into_owned(),
            targets: rows.targets.into_owned(),
            probabilities: rows.probabilities.into_owned(),
            costs: rows.costs.into_owned(),
            objective: rows.objective,
            timing,
            start,
            geometry: rows.geometry.map(Cow::into_owned),
        })
    }
}
