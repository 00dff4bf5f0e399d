//! The game between the agent and nature that every criterion comes down to.
//!
//! Its equation, for each state `s`, is
//!
//! ```text
//! leak · V(s) = min over a of σ(c + discount · (V − V(s)))
//! ```
//!
//! The right side is the state's *advantage*. With `leak = 1 − discount` this is the discounted Bellman
//! equation. With a discount of 1 and a tiny leak, `leak · V` tends to the gain and `V` to the total cost,
//! while every policy still has finite values.

use std::ops::Range;

use rayon::iter::Either;
use rmdp_core::dynamics::GeneratedModel;
use rmdp_core::memory::{OutOfMemory, ensure_fits};
use rmdp_core::model::RowView;
use rmdp_core::sets::{Extent, SRectangular, Support};
use rmdp_core::{DecisionRule, Model, UncertaintySet};

use crate::criterion::Nature;
use crate::problem::Problem;
use crate::span::Span;
use crate::workers::Workers;

/// All values are costs, which the agent minimises.
#[derive(Clone, Copy)]
pub(crate) struct Game<'a> {
    /// Only an outline, if the rows are `generated`.
    pub model: &'a Model,
    /// The rows at hand. Generated ones are there only within the backup of a block.
    pub rows: RowView<'a>,
    pub generated: Option<&'a GeneratedModel>,
    pub set: &'a dyn UncertaintySet,
    /// Where nature may move mass in the states at hand.
    pub support: Support,
    pub nature: Nature,
    /// The agent's policy, if it is not free to choose.
    pub rule: Option<&'a DecisionRule>,
    pub discount: f64,
    pub leak: f64,
    /// Whether the model's costs count.
    pub has_costs: bool,
    /// What every step costs besides.
    pub step_cost: f64,
    /// Where durations count: a time `η` no longer than any of them. A pair of duration `τ` then acts with
    /// probability `η/τ` and otherwise waits, so that the gain per step is `η` times that per unit of time.
    pub time_step: Option<f64>,
    pub restriction: Option<Restriction<'a>>,
    /// How far each probability may lie from that of the row that it stands for.
    pub row_error: f64,
    pub workers: Workers<'a>,
}

/// Keeps play within classes of states.
#[derive(Clone, Copy)]
pub(crate) struct Restriction<'a> {
    /// Each state's class. Nature avoids the outcomes in any other.
    pub classes: &'a [u32],
    /// Whether the agent may choose each pair.
    pub pairs: &'a [bool],
}

impl<'a> Game<'a> {
    /// The game of `problem` at `step`.
    pub fn new(problem: &Problem<'a>, step: usize, discount: f64) -> Self {
        Self {
            model: problem.model,
            rows: if problem.generated.is_some() { RowView::default() } else { RowView::of(problem.model) },
            generated: problem.generated,
            set: problem.set,
            support: problem.set.allowed_support(),
            nature: problem.nature,
            rule: problem.policy.and_then(|policy| policy.rule(step)),
            discount,
            leak: 1.0 - discount,
            has_costs: true,
            step_cost: 0.0,
            time_step: None,
            restriction: None,
            row_error: 0.0,
            workers: problem.workers,
        }
    }

    /// The same game on a stored `model`.
    pub fn on(self, model: &'a Model) -> Self {
        Self { model, rows: RowView::of(model), generated: None, ..self }
    }

    /// Whether this process can search the whole graph.
    pub fn has_graph(&self) -> bool {
        self.generated.is_none() && self.workers.is_alone()
    }

    /// Whether the chain of a policy has one entry for all the outcomes that share a next state, to save memory.
    pub fn merges_outcomes(&self) -> bool {
        self.generated.is_some() && self.model.shares_targets()
    }

    /// The mean number of entries that a pair gives that chain.
    pub fn chain_width(&self) -> f64 {
        let listed = self.model.transition_count() as f64 / self.model.pair_count() as f64;
        self.generated.map_or(listed, GeneratedModel::mean_successors)
    }

    /// Checks that the chain of generated rows fits in memory. That of stored ones is no larger than they are.
    pub fn ensure_chain_fits(&self) -> Result<(), OutOfMemory> {
        let entries = self.generated.map_or(0.0, |_| (self.chain_width() + 2.0) * self.state_count() as f64);
        ensure_fits("the Markov chain of a policy", 16.0 * entries)
    }

    pub fn state_count(&self) -> usize {
        self.model.state_count()
    }

    /// The pairs of `state`, or none if another process has them.
    #[inline(always)]
    pub fn pairs(&self, state: usize) -> Range<usize> {
        let pairs = self.model.pairs(state);
        if self.workers.owns(state) { pairs } else { pairs.start..pairs.start }
    }

    #[inline(always)]
    pub fn allows(&self, pair: usize) -> bool {
        self.restriction.is_none_or(|restriction| restriction.pairs[pair])
    }

    /// The pairs of `state` that the agent may play.
    #[inline(always)]
    pub fn playable(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        match self.rule.filter(|_| self.workers.owns(state)) {
            Some(rule) => Either::Left(rule.pairs(self.model, state).map(|(pair, _)| pair)),
            None => Either::Right(self.pairs(state).filter(|&pair| self.allows(pair))),
        }
    }

    /// The states that `state` lists, with repeats, in the pairs that it may play and perhaps in others.
    #[inline(always)]
    pub fn successors(&self, state: usize) -> &'a [u32] {
        let mut pairs = self.pairs(state);
        if let Some(rule) = self.rule.filter(|_| !pairs.is_empty()) {
            let mut played = rule.pairs(self.model, state).map(|(pair, _)| pair);
            pairs = played.next().map_or(0..0, |first| first..played.last().unwrap_or(first) + 1);
        }
        let parts = self.model.parts();
        &parts.targets[parts.row_starts[pairs.start]..parts.row_starts[pairs.end]]
    }

    /// Whether a step from `state` may end there again, as far as its own rows show.
    #[inline(always)]
    pub fn may_stay(&self, state: usize) -> bool {
        let (pairs, starts) = (self.pairs(state), &self.model.parts().row_starts);
        let targets = &self.model.parts().targets[starts[pairs.start]..starts[pairs.end]];
        targets.is_empty() || self.time_step.is_some() || targets.contains(&(state as u32))
    }

    /// Whether nature must avoid going from `state` to `target`.
    #[inline(always)]
    pub fn blocks(&self, state: usize, target: usize) -> bool {
        self.restriction.is_some_and(|Restriction { classes, .. }| classes[state] != classes[target])
    }

    #[inline(always)]
    pub fn expected_cost(&self, pair: usize) -> f64 {
        if self.has_costs { self.model.expected_cost(pair) } else { 0.0 }
    }

    /// The mean size of the costs of `pair`.
    #[inline(always)]
    pub fn cost_size(&self, pair: usize) -> f64 {
        if self.has_costs { self.model.cost_size(pair).mean } else { 0.0 }
    }

    #[inline(always)]
    pub fn transition_costs(&self, pair: usize) -> Option<&'a [f64]> {
        self.rows.transition_costs(pair).filter(|_| self.has_costs)
    }

    #[inline(always)]
    pub fn has_transition_costs(&self) -> bool {
        self.has_costs && self.model.has_transition_costs()
    }

    /// The next state and the cost of each outcome of `pair`.
    #[inline(always)]
    pub fn outcomes(&self, pair: usize) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        let (costs, expected) = (self.transition_costs(pair), self.expected_cost(pair));
        let targets = self.rows.targets(pair).iter().enumerate();
        targets.map(move |(index, &target)| (target as usize, costs.map_or(expected, |costs| costs[index])))
    }

    /// The probability that `pair` acts in a step.
    #[inline(always)]
    pub fn rate(&self, pair: usize) -> f64 {
        self.time_step.and_then(|step| Some(step / self.model.durations()?[pair])).unwrap_or(1.0)
    }

    /// The range of what a step can cost in `states`.
    pub fn cost_range(&self, states: impl Iterator<Item = usize>) -> Span {
        let mut span = Span::EMPTY;
        states.for_each(|state| {
            self.playable(state).for_each(|pair| {
                let rate = self.rate(pair);
                span = span.including(rate * self.expected_cost(pair));
                self.transition_costs(pair)
                    .unwrap_or_default()
                    .iter()
                    .for_each(|cost| span = span.including(rate * cost));
            });
        });
        let [low, high] = self.workers.max([-span.low, span.high]);
        Span { low: -low, high }
    }

    /// The size of an answer of this `magnitude`. One of 0 is measured by the costs that its rounding
    /// came from.
    pub fn size_of(&self, magnitude: f64) -> f64 {
        if magnitude > 0.0 {
            return magnitude;
        }
        let pairs = (0..self.state_count()).flat_map(|state| self.pairs(state));
        let sizes = pairs.filter(|&pair| self.has_costs && self.allows(pair));
        let sizes = sizes.map(|pair| self.rate(pair) * self.model.cost_size(pair).largest);
        let [largest] = self.workers.max([sizes.fold(0.0, f64::max)]);
        if largest > 0.0 { largest } else { 1.0 }
    }

    pub fn is_nominal(&self) -> bool {
        self.set.extent() == Extent::Nominal
    }

    /// Whether the agent and nature both choose, and on opposite sides.
    pub fn has_two_players(&self) -> bool {
        self.rule.is_none() && self.nature == Nature::Adverse && !self.is_nominal()
    }

    /// The set, if it is s-rectangular and that matters. Two players on one side settle on a single
    /// action, which then has the whole radius.
    pub fn shared_budget(&self) -> Option<&'a SRectangular> {
        self.set.shared_budget().filter(|_| self.nature == Nature::Adverse || self.rule.is_some())
    }

    /// Whether a state may play several actions.
    pub fn mixes(&self) -> bool {
        self.shared_budget().is_some() || self.rule.is_some_and(|rule| !rule.is_deterministic())
    }

    /// Turns `costs` into the model's own payoffs, with exactly 0 for terminal states.
    pub fn report(&self, costs: &mut [f64]) {
        let (objective, starts) = (self.model.objective(), &self.model.parts().pair_starts);
        for (cost, (start, end)) in costs.iter_mut().zip(starts.iter().zip(&starts[1..])) {
            *cost = if start == end { 0.0 } else { objective.signed(*cost) };
        }
        self.workers.share(0..costs.len(), costs);
    }
}
