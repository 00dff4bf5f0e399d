//! A model, and a set around it that holds the truth with a stated confidence.

use std::collections::BTreeSet;

use rmdp_core::memory::ensure_fits;
use rmdp_core::sets::{CarriedSet, Family, Interval};
use rmdp_core::{Model, Names, Objective};

use super::ceilings::{Ceiling, Ceilings};
use super::rows::{Rows, model_of, plain_model_of};
use super::support::{Successors, Support};
use super::tally::{Tally, Transition};
use crate::LearnError;
use crate::payoffs::Payoffs;

/// The one action of a state that the log never leaves. It stands for whichever action is worst.
pub const UNKNOWN_ACTION: &str = "(unknown)";

/// The kind of set to fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// A total-variation ball around each row. Rows stay sparse.
    #[default]
    TotalVariation,
    /// Clopper–Pearson bounds. Each row lists every possible successor.
    Interval,
}

/// How to turn a [`Tally`] into a model and its set.
///
/// With probability `confidence`, every tried pair's true row lies in the set and its true mean
/// cost is at most the model's, however the log was steered or stopped. Then no policy's true cost
/// exceeds its worst case over the set. This assumes no other states, and no payoff out of range.
///
/// ```
/// use rmdp_core::Objective;
/// use rmdp_learning::{Fit, Tally};
///
/// let mut tally = Tally::default();
/// (0..1000).for_each(|step| tally.record(0, 0, step % 2, 1.0, step % 2 == 1));
/// let fitted = Fit::new(0.95).run(&tally, &["busy", "done"].into(), &["work"].into(), Objective::Minimize)?;
/// assert_eq!(fitted.model.probabilities(0), [0.5, 0.5]);
/// assert!(fitted.model.is_terminal(1) && fitted.evidence[0].radius < 0.1);
/// # Ok::<(), rmdp_learning::LearnError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    /// The probability, in `(0, 1)`, with which the set holds the truth.
    pub confidence: f64,
    /// The kind of set.
    pub shape: Shape,
    /// The least and the largest possible payoff. The default is the log's range.
    pub payoff_range: Option<[f64; 2]>,
    /// The possible successors, as far as they are known.
    pub successors: Successors,
    /// Whether each outcome's payoff is exact, and the log shows the worst and the best of each pair that it tries. Only
    /// what another pair pays on the same arrival may go beyond those. A pair with one payoff then needs no margin.
    pub known_payoffs: bool,
    /// Pairs, as `(state, action)`, that the model offers even if the log never tries them, such as a baseline's. Those
    /// pay the worst cost, and may lead anywhere.
    pub offered: Vec<(u32, u32)>,
}

/// What the log says about one pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// How often it was tried: 0 for the [`UNKNOWN_ACTION`], and for a pair that is only offered.
    pub visits: u64,
    /// The most probability that nature may move.
    pub radius: f64,
    /// The log's mean cost, of which the model's cost is an upper bound.
    pub mean_cost: f64,
}

/// The result of a [`Fit`].
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The empirical rows, each paying an upper bound on its mean cost. Untried actions are absent, unless
    /// they are [offered](Fit::offered). Of actions that tie at the worst, all but the one logged most pay a trifle more.
    pub model: Model,
    /// Intervals, or total-variation radii. Those need full support, unless
    /// [`lists_all_successors`](Self::lists_all_successors).
    pub set: CarriedSet,
    /// One entry for each of the model's pairs.
    pub evidence: Vec<Evidence>,
    /// The least and the largest payoff that the fit assumes.
    pub payoff_range: [f64; 2],
    /// Whether every row lists all its possible successors.
    pub lists_all_successors: bool,
    /// How many transitions showed over 256 different payoffs, so that the plain estimate pools close ones.
    pub pooled_transitions: usize,
    plain: Model,
}

impl Fitted {
    /// The plain estimate: each logged outcome, a next state with a payoff, at its frequency. It promises
    /// nothing, but its policy is often the better one when the log is short.
    pub fn plain_model(&self) -> Model {
        self.plain.clone()
    }

    /// The tried pairs, the least known first: by radius, plus the margin on the cost as a share of the payoff range.
    pub fn least_known(&self) -> Vec<usize> {
        let width = (self.payoff_range[1] - self.payoff_range[0]).max(f64::MIN_POSITIVE);
        let margin = |pair: usize| self.model.expected_cost(pair) - self.evidence[pair].mean_cost;
        let doubt = |pair: usize| self.evidence[pair].radius + margin(pair) / width;
        let mut pairs: Vec<_> =
            (0..self.evidence.len()).filter(|&pair| self.evidence[pair].visits > 0).collect();
        pairs.sort_by(|&a, &b| doubt(b).total_cmp(&doubt(a)));
        pairs
    }

    /// The states that are not terminal, and that the log never leaves.
    pub fn never_left(&self) -> impl Iterator<Item = usize> {
        let unknown = |pair: usize| self.evidence[pair].visits == 0;
        (0..self.model.state_count())
            .filter(move |&state| !self.model.is_terminal(state) && self.model.pairs(state).all(unknown))
    }
}

impl Fit {
    /// Total-variation balls at this confidence, with nothing known beyond the log.
    pub fn new(confidence: f64) -> Self {
        Self {
            confidence,
            shape: Shape::default(),
            payoff_range: None,
            successors: Vec::new(),
            known_payoffs: false,
            offered: Vec::new(),
        }
    }

    /// Checks the settings.
    ///
    /// # Errors
    /// If the confidence is out of range, or the payoff range is not a finite interval.
    pub fn check(&self) -> Result<(), LearnError> {
        Ok(super::check_doubt(self.confidence, self.payoff_range)?)
    }

    /// Fits the log in `tally`, whose numbers index `states` and `actions`.
    ///
    /// # Errors
    /// As [`check`](Self::check); if the log is empty, or contradicts the range or the successors;
    /// or if the intervals would not fit in memory.
    pub fn run(
        &self,
        tally: &Tally,
        states: &Names,
        actions: &Names,
        objective: Objective,
    ) -> Result<Fitted, LearnError> {
        self.check()?;
        let [low, high] = self.range_of(tally)?;
        let entries = tally.entries();
        let seen = entries.iter().map(|&(transition, _)| transition);
        let mut mentioned = seen
            .clone()
            .map(|t| (t.state, Some(t.action), t.next.unwrap_or(t.state)))
            .chain(self.successors.iter().copied())
            .chain(self.offered.iter().map(|&(state, action)| (state, Some(action), state)));
        if mentioned.any(|(s, a, t)| {
            s.max(t) as usize >= states.len() || a.is_some_and(|a| a as usize >= actions.len())
        }) {
            return Err(LearnError::Log("uses a state or an action that has no name".into()));
        }
        let support = Support::new(states, seen, &self.successors);
        let tried: Vec<_> =
            entries.chunk_by(|(a, _), (b, _)| (a.state, a.action) == (b.state, b.action)).collect();
        let is_untried = |&(state, action): &(u32, u32)| {
            let place =
                tried.binary_search_by_key(&(state, action), |steps| (steps[0].0.state, steps[0].0.action));
            place.is_err() && !support.is_terminal(state as usize)
        };
        let untried: BTreeSet<(u32, u32)> = self.offered.iter().copied().filter(is_untried).collect();
        if self.shape == Shape::Interval {
            let pairs = tried
                .iter()
                .map(|steps| (steps[0].0.state, steps[0].0.action))
                .chain(untried.iter().copied());
            let length =
                |(state, action)| support.of(state, action).map_or(support.states.len(), |row| row.len());
            let transitions: f64 = pairs.map(|pair| length(pair) as f64).sum();
            ensure_fits("an interval for every possible successor", 64.0 * transitions)?;
        }
        let shared = Rows {
            fit: self,
            support: &support,
            actions,
            objective,
            tried: tried.len(),
            ceilings: [1.0, -1.0]
                .map(|sign| self.ceilings(&entries, [low, high], |payoff| sign * objective.signed(payoff))),
        };
        let mut rows = tried.iter().map(|steps| shared.tried(steps)).collect::<Result<Vec<_>, _>>()?;
        rows.extend(untried.into_iter().map(|(state, action)| shared.untried(state, action)));
        let actions = shared.add_states_never_left(&mut rows);
        rows.sort_by_key(|row| (row.state, row.action));
        shared.break_ties(&mut rows);

        let model = model_of(&rows, support.states, actions, objective)?;
        let ends = |side: usize| rows.iter().flat_map(|row| &row.bounds).map(|ends| ends[side]).collect();
        let set = match self.shape {
            Shape::TotalVariation => CarriedSet::Radii {
                family: Family::TotalVariation,
                radii: rows.iter().map(|row| row.evidence.radius).collect(),
            },
            Shape::Interval => CarriedSet::Interval(Interval::new(&model, ends(0), ends(1))?),
        };
        Ok(Fitted {
            plain: plain_model_of(&rows, &model)?,
            pooled_transitions: entries.iter().filter(|(_, payoffs)| payoffs.is_pooled()).count(),
            model,
            set,
            evidence: rows.iter().map(|row| row.evidence).collect(),
            payoff_range: [low, high],
            lists_all_successors: rows.iter().all(|row| row.complete),
        })
    }

    /// Those of `cost`, for payoffs in this `range`.
    fn ceilings(
        &self,
        entries: &[(Transition, &Payoffs)],
        range: [f64; 2],
        cost: impl Fn(f64) -> f64,
    ) -> Ceilings {
        let worst = cost(range[0]).max(cost(range[1]));
        let (usual, cost) = (Ceiling { going_on: worst, ending: worst }, &cost);
        let steps = entries.iter().flat_map(|&(step, payoffs)| {
            payoffs.outcomes().map(move |own| (step.state, step.action, step.arrival(), cost(own.mean)))
        });
        if self.known_payoffs { Ceilings::known(usual, steps) } else { Ceilings::even(usual) }
    }

    fn range_of(&self, tally: &Tally) -> Result<[f64; 2], LearnError> {
        let [least, most] = tally.range().ok_or_else(|| LearnError::Log("is empty".into()))?;
        match self.payoff_range.unwrap_or([least, most]) {
            [low, high] if !(high - low).is_finite() => {
                Err(LearnError::Log("has payoffs too far apart to subtract".into()))
            }
            [low, high] if low <= least && most <= high => Ok([low, high]),
            [low, high] => {
                Err(LearnError::Log(format!("has payoffs from {least} to {most}, outside {low} to {high}")))
            }
        }
    }
}
