//! Robust Q-learning and TD along a trajectory, and its update under contamination.

use rand::Rng;
use rmdp_core::simulator::{Environment, Step, Tabular};
use rmdp_core::{DecisionRule, parameter};
use rmdp_planning::Criterion;
use serde::{Deserialize, Serialize};

use super::Behaviour;
use super::batched::Batches;
use super::layout::ensure_match;
use super::maximum::Maximum;
use super::robust::ensure_endless;
use super::table::{Entry, Table};
use crate::{Decay, Estimate, LearnError, Learner, Schedule, TabularLearner};

/// Robust Q-learning or, when [`evaluating`](Self::evaluating), robust TD, for the contamination
/// set of radius `R` (Wang and Zou, 2021). Radius 0 gives the ordinary learners.
///
/// With `β = γ (1 − R)`, a step from `(s, a)` to `s′` at cost `c` makes the update
///
/// `Q(s, a) += α [c + β V(s′) + γ R max V − Q(s, a)]`,
///
/// where `V(s)` is the least `Q(s, ·)`, or for TD its mean under the policy. A terminal state has
/// value 0 and counts in the maximum, which a tournament tree keeps. A truncated episode
/// bootstraps from `s′`.
///
/// Without terminal states the term `γ R max V` only adds a constant to `Q`. The learner then
/// leaves it out, learns the nominal value `U` at discount `β`, and reports
/// `V = U + γ R max U / (1 − γ)`, which is far less noisy near discount 1.
///
/// # Any set, and average cost
/// On a [`Robust`](crate::Robust) the radius plays no part. A pair collects its outcomes, `1 + n/4` of them after `n`
/// updates and at most 2¹⁵, and then makes the update
///
/// `Q(s, a) += α [σ(c + γ V) − f − Q(s, a)]`
///
/// around their empirical row, with `α = (1 + (1 − γ) n)^−½`. The offset `f` is as in
/// [`MultilevelQLearning`](crate::MultilevelQLearning), and so is [average cost](Self::average), where `α = (1 + n/10)^−½`.
///
/// # Defaults and limits
/// Actions are uniform. After `n` updates of a pair `α = 1 / (1 + (1 − β) n)`, with `γ` for `β` if
/// there are terminal states. Estimates report a running mean of the iterates. None of this
/// depends on the scale or sign of the costs. The start leaves a relative error near `α`, so 2%
/// takes some `100 / (1 − γ)` visits to each pair.
///
/// Nature is confined to the terminal states and those whose actions have all been tried. A state never acted in reports 0
/// (see [`unvisited`](Estimate::unvisited)), and one seldom acted in keeps a rough value, which spoils
/// the others if it is the worst. So where a trajectory can get stuck, or seldom reaches some
/// states, run short episodes from
/// [uniform starts](rmdp_core::simulator::Sampler::with_uniform_starts).
///
/// Each call of [`learn`](Learner::learn) first checks the table, in time linear in its size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QLearning {
    pub(super) table: Table,
    /// 1 for average cost.
    pub(super) discount: f64,
    radius: f64,
    pub(super) behaviour: Behaviour,
    pub(super) schedule: Option<Schedule>,
    /// Whether a terminal state is known, so that the table holds `V` itself.
    pub(super) episodic: bool,
    /// What it has collected on a [`Robust`](crate::Robust).
    #[serde(default)]
    pub(super) batches: Option<Batches>,
    /// Where the trajectory is, or `None` between episodes.
    pub(super) state: Option<usize>,
}

impl QLearning {
    /// An ordinary learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// If `discount` lies outside `[0, 1)`, or the table does not fit in memory.
    pub fn new(simulator: &impl Tabular, discount: f64) -> Result<Self, LearnError> {
        Criterion::Discounted { discount }.check()?;
        Self::with_discount(simulator, discount)
    }

    /// The same for average cost, which it learns on a [`Robust`](crate::Robust). All states must have one gain.
    ///
    /// # Errors
    /// If there is a terminal state, or the table does not fit in memory.
    pub fn average(simulator: &impl Tabular) -> Result<Self, LearnError> {
        Self::with_discount(simulator, 1.0)
    }

    fn with_discount(simulator: &impl Tabular, discount: f64) -> Result<Self, LearnError> {
        let table = Table::new(simulator)?;
        let (episodic, behaviour) = (table.layout.has_terminal(), Behaviour::Uniform);
        Self { table, discount, radius: 0.0, behaviour, schedule: None, episodic, batches: None, state: None }
            .checked()
    }

    /// Takes the value of `state` as the offset `f`, in place of the mean of `Q`.
    ///
    /// # Errors
    /// If there is no such state.
    pub fn with_reference_state(mut self, state: usize) -> Result<Self, LearnError> {
        self.table.reference = Some(state);
        self.table.check_reference().map(|()| self)
    }

    /// Learns the worst case at radius `R`.
    ///
    /// # Errors
    /// Unless it lies in `[0, 1]`.
    pub fn with_contamination(self, radius: f64) -> Result<Self, LearnError> {
        Self { radius, ..self }.checked()
    }

    /// Evaluates `rule` in place of finding the best one: robust TD.
    ///
    /// # Errors
    /// If the rule does not fit the simulator, or the behaviour never plays one of its actions.
    pub fn evaluating(mut self, rule: DecisionRule) -> Result<Self, LearnError> {
        self.table.layout.check_rule(&rule)?;
        self.table.evaluated = Some(rule);
        self.checked()
    }

    /// Sets how actions are picked.
    ///
    /// # Errors
    /// If the probability lies outside `[0, 1]`, the rule does not fit the simulator, or an action
    /// of the evaluated rule would never be played.
    pub fn with_behaviour(self, behaviour: Behaviour) -> Result<Self, LearnError> {
        Self { behaviour, ..self }.checked()
    }

    /// Sets the step size, as a function of the pair's earlier updates.
    #[must_use]
    pub fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), ..self }
    }

    fn checked(self) -> Result<Self, LearnError> {
        self.check_parameters().map(|()| self)
    }

    fn check_parameters(&self) -> Result<(), LearnError> {
        parameter::fraction("discount", self.discount)?;
        parameter::fraction("radius", self.radius)?;
        ensure_endless(self.discount, self.episodic)?;
        self.behaviour.check(&self.table)
    }

    pub(super) fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        self.table.check(simulator)?;
        ensure_match(self.episodic || !self.table.layout.has_terminal())?;
        self.check_parameters()
    }

    fn shortened_discount(&self) -> f64 {
        self.discount * (1.0 - self.radius)
    }

    /// What turns the table's values into robust ones, or under average cost the gain.
    fn shift(&self, field: impl Fn(&Entry) -> f64 + Copy) -> f64 {
        if self.episodic {
            return 0.0;
        }
        if self.batches.is_some() || self.discount == 1.0 {
            return self.offset(field) / if self.discount < 1.0 { 1.0 - self.discount } else { 1.0 };
        }
        let highest = |states: &mut dyn Iterator<Item = usize>| {
            states.filter_map(|state| self.table.value(state, field)).reduce(f64::max)
        };
        let mut states = 0..self.table.layout.state_count();
        let mut settled = states.clone().filter(|&state| self.behaviour.has_tried_all(&self.table, state));
        let worst = highest(&mut settled).or_else(|| highest(&mut states)).unwrap_or(0.0);
        self.discount * self.radius / (1.0 - self.discount) * worst
    }

    /// Makes the table hold `V`, as when an episode ends in a state that was not declared terminal.
    pub(super) fn become_episodic(&mut self) -> Result<(), LearnError> {
        ensure_endless(self.discount, true)?;
        let shift = self.shift(|entry| entry.latest);
        if !self.table.entries.iter().all(|e| (e.latest + shift).is_finite() && (e.mean + shift).is_finite())
        {
            return Err(LearnError::Diverged { what: "an action value" });
        }
        for entry in self.table.entries.iter_mut().filter(|entry| entry.updates > 0) {
            entry.latest += shift;
            entry.mean += shift;
        }
        self.episodic = true;
        Ok(())
    }

    /// The step sizes, the states' values, and those that nature may pick. They follow from the saved state.
    fn derived(&self) -> Result<(Schedule, Vec<f64>, Maximum), LearnError> {
        let contraction = if self.episodic { self.discount } else { self.shortened_discount() };
        let schedule = self
            .schedule
            .map_or_else(|| Schedule::new(1.0, Decay { rate: 1.0 - contraction, power: 1.0 }), Ok)?;
        let values: Vec<f64> =
            self.table.values(|entry| entry.latest).map(|value| value.unwrap_or(0.0)).collect();
        let open =
            values.iter().enumerate().map(|(state, &value)| self.open_to_nature(state, value)).collect();
        Ok((schedule, values, Maximum::new(open)))
    }

    #[inline]
    fn open_to_nature(&self, state: usize, value: f64) -> f64 {
        if self.behaviour.has_tried_all(&self.table, state) { value } else { f64::NEG_INFINITY }
    }

    /// Takes a step of the trajectory, and gives its state and its pair. It has terminated in a terminal state too.
    #[inline]
    pub(super) fn step(
        &mut self,
        simulator: &mut impl Environment<State = usize>,
        rng: &mut impl Rng,
    ) -> Result<(usize, usize, Step<usize>), LearnError> {
        let state = self.state.take().unwrap_or_else(|| simulator.reset(rng));
        let stuck = || LearnError::Simulator(format!("is in state {state}, which has no actions"));
        let pair = self.behaviour.choose(&self.table, state, rng).ok_or_else(stuck)?;
        let step = simulator.step(self.table.layout.action(pair), rng);
        self.table.layout.check_step(pair, &step)?;
        self.table.costs.include(step.cost);
        let terminated = step.terminated || self.table.layout.is_terminal(step.next);
        self.state = (!terminated && !step.truncated).then_some(step.next);
        Ok((state, pair, Step { terminated, ..step }))
    }
}

impl<S: Environment + Tabular> Learner<S> for QLearning {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check(simulator)?;
        if self.discount == 1.0 || self.batches.is_some() {
            return Err(LearnError::Unsupported(
                "average cost, and a run begun under a set, need a `Robust` simulator",
            ));
        }
        let (shortened, contaminated) = (self.shortened_discount(), self.discount * self.radius);
        let (mut schedule, mut values, mut worst) = self.derived()?;
        for _ in 0..samples {
            let (state, pair, step) = self.step(simulator, rng)?;
            if step.terminated && !self.episodic {
                self.become_episodic()?;
                (schedule, values, worst) = self.derived()?;
            }
            let mut target = step.cost + if step.terminated { 0.0 } else { shortened * values[step.next] };
            let needs_maximum = self.episodic && contaminated > 0.0;
            if needs_maximum {
                target += contaminated * worst.largest().max(0.0);
            }
            self.table.entries[pair].update(target, &schedule)?;
            values[state] = self.table.value(state, |entry| entry.latest).unwrap_or(0.0);
            if needs_maximum {
                worst.set(state, self.open_to_nature(state, values[state]));
            }
        }
        Ok(())
    }

    fn end_episode(&mut self) {
        self.state = None;
    }
}

impl<S: Environment + Tabular> TabularLearner<S> for QLearning {
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        self.check(simulator)?;
        self.table.estimate(self.shift(|entry| entry.mean), self.discount)
    }
}
