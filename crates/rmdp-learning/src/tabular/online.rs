//! Robust Q-learning and TD under contamination, along a trajectory.

use rand::{Rng, RngExt};
use rmdp_core::simulator::{Environment, Tabular};
use rmdp_core::{DecisionRule, parameter};
use rmdp_planning::Criterion;
use serde::{Deserialize, Serialize};

use super::layout::{ensure_match, ensure_simulator};
use super::maximum::Maximum;
use super::table::{Entry, Table};
use crate::{Decay, Estimate, LearnError, Learner, Schedule, TabularLearner};

/// The value of a state of which nothing is known. It never owns the maximum.
const UNKNOWN: f64 = f64::NEG_INFINITY;

/// How [`QLearning`] picks the actions that it learns from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Behaviour {
    /// Each of the state's actions with equal probability.
    #[default]
    Uniform,
    /// Uniformly with this probability. Otherwise an untried action, or else the best so far.
    EpsilonGreedy(f64),
    /// As this rule says. Q-learning then finds the best policy among the actions that it plays.
    Rule(DecisionRule),
}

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
/// # Defaults and limits
/// Actions are uniform. After `n` updates of a pair `α = 1 / (1 + (1 − β) n)`, with `γ` for `β` if
/// there are terminal states. Estimates report a running mean of the iterates. None of this
/// depends on the scale or sign of the costs. The start leaves a relative error near `α`, so 2%
/// takes some `100 / (1 − γ)` visits to each pair.
///
/// Nature is confined to the terminal states and those acted in. A state never acted in reports 0
/// (see [`unvisited`](Estimate::unvisited)), and one seldom acted in keeps a rough value, which spoils
/// the others if it is the worst. So where a trajectory can get stuck, or seldom reaches some
/// states, run short episodes from
/// [uniform starts](rmdp_core::simulator::Sampler::with_uniform_starts).
///
/// Each call of [`learn`](Learner::learn) first checks the table, in time linear in its size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QLearning {
    table: Table,
    discount: f64,
    radius: f64,
    behaviour: Behaviour,
    schedule: Option<Schedule>,
    /// Whether a terminal state is known, so that the table holds `V` in place of `U`.
    episodic: bool,
    /// Where the trajectory is, or `None` between episodes.
    state: Option<usize>,
}

impl QLearning {
    /// An ordinary learner for the states and actions of `simulator`.
    ///
    /// # Errors
    /// If `discount` lies outside `[0, 1)`, or the table does not fit in memory.
    pub fn new(simulator: &impl Tabular, discount: f64) -> Result<Self, LearnError> {
        let table = Table::new(simulator)?;
        let (episodic, behaviour) = (table.layout.has_terminal(), Behaviour::Uniform);
        Self { table, discount, radius: 0.0, behaviour, schedule: None, episodic, state: None }.checked()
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
        Criterion::Discounted { discount: self.discount }.check()?;
        parameter::fraction("radius", self.radius)?;
        let Table { layout, evaluated, .. } = &self.table;
        let covered = match &self.behaviour {
            Behaviour::Uniform => true,
            Behaviour::EpsilonGreedy(epsilon) => {
                parameter::fraction("probability of exploring", *epsilon)?;
                *epsilon > 0.0 || evaluated.is_none()
            }
            Behaviour::Rule(rule) => {
                layout.check_rule(rule)?;
                let plays = |state, action| rule.actions(state).any(|(played, _)| played == action);
                evaluated.iter().all(|target| {
                    (0..layout.state_count()).all(|s| target.actions(s).all(|(action, _)| plays(s, action)))
                })
            }
        };
        let uncovered = "the behaviour policy must play every action that the evaluated policy does";
        if covered { Ok(()) } else { Err(LearnError::Unsupported(uncovered)) }
    }

    fn check(&self, simulator: &impl Tabular) -> Result<(), LearnError> {
        self.table.check(simulator)?;
        ensure_match(self.episodic || !self.table.layout.has_terminal())?;
        self.check_parameters()
    }

    fn shortened_discount(&self) -> f64 {
        self.discount * (1.0 - self.radius)
    }

    /// What turns the table's values into robust ones.
    fn shift(&self, field: impl Fn(&Entry) -> f64 + Copy) -> f64 {
        if self.episodic {
            return 0.0;
        }
        let worst = self.table.values(field).flatten().reduce(f64::max).unwrap_or(0.0);
        self.discount * self.radius / (1.0 - self.discount) * worst
    }

    /// Turns `U` into `V`, when an episode ends in a state that was not declared terminal.
    fn become_episodic(&mut self) -> Result<(), LearnError> {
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

    /// The step sizes and state values, which follow from the saved state.
    fn derived(&self) -> Result<(Schedule, Maximum), LearnError> {
        let contraction = if self.episodic { self.discount } else { self.shortened_discount() };
        let schedule = self
            .schedule
            .map_or_else(|| Schedule::new(1.0, Decay { rate: 1.0 - contraction, power: 1.0 }), Ok)?;
        let values = self.table.values(|entry| entry.latest).map(|value| value.unwrap_or(UNKNOWN));
        Ok((schedule, Maximum::new(values.collect())))
    }

    /// The pair to play, unless `state` has none.
    #[inline]
    fn choose(&self, state: usize, rng: &mut impl Rng) -> Option<usize> {
        let layout = &self.table.layout;
        if state >= layout.state_count() || layout.is_terminal(state) {
            return None;
        }
        match &self.behaviour {
            Behaviour::EpsilonGreedy(epsilon) if !rng.random_bool(*epsilon) => {
                self.table.least(state, |entry| (entry.updates > 0, entry.latest))
            }
            Behaviour::Uniform | Behaviour::EpsilonGreedy(_) => Some(rng.random_range(layout.pairs(state))),
            Behaviour::Rule(rule) => {
                let draw: f64 = rng.random();
                let reached =
                    |(pair, mass), (next, p)| if mass > draw { (pair, mass) } else { (next, mass + p) };
                layout.played(rule, state).reduce(reached).map(|(pair, _)| pair)
            }
        }
    }
}

impl<S: Environment + Tabular> Learner<S> for QLearning {
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check(simulator)?;
        let (shortened, contaminated) = (self.shortened_discount(), self.discount * self.radius);
        let (mut schedule, mut values) = self.derived()?;
        for _ in 0..samples {
            let state = self.state.take().unwrap_or_else(|| simulator.reset(rng));
            let Some(pair) = self.choose(state, rng) else {
                return ensure_simulator(false, || format!("is in state {state}, which has no actions"));
            };
            let step = simulator.step(self.table.layout.action(pair), rng);
            self.table.layout.check_step(pair, &step)?;
            let terminated = step.terminated || self.table.layout.is_terminal(step.next);
            if terminated && !self.episodic {
                self.become_episodic()?;
                (schedule, values) = self.derived()?;
            }

            let next = values.numbers()[step.next];
            let mut target = step.cost + if terminated || next == UNKNOWN { 0.0 } else { shortened * next };
            let needs_maximum = self.episodic && contaminated > 0.0;
            if needs_maximum {
                target += contaminated * values.largest().max(0.0);
            }
            self.table.entries[pair].update(target, &schedule)?;
            let value = self.table.value(state, |entry| entry.latest).unwrap_or(UNKNOWN);
            if needs_maximum {
                values.set(state, value)
            } else {
                values.set_untracked(state, value)
            }
            self.state = (!terminated && !step.truncated).then_some(step.next);
        }
        Ok(())
    }
}

impl<S: Environment + Tabular> TabularLearner<S> for QLearning {
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        self.check(simulator)?;
        let shift = self.shift(|entry| entry.mean);
        let costs = self.table.values(|entry| entry.mean).map(|value| value.map_or(0.0, |v| v + shift));
        let Table { layout, .. } = &self.table;
        let unknown = |&state: &usize| {
            !layout.is_terminal(state) && self.table.value(state, |entry| entry.mean).is_none()
        };
        let unvisited = (0..layout.state_count()).filter(unknown).collect();
        Ok(Estimate { unvisited, ..Estimate::new(self.table.rule(), self.table.reported(costs)?) })
    }
}
