//! The deep learner, and its trajectory.

use rand::Rng;
use rand::seq::IndexedRandom;
use rmdp_core::simulator::{Environment, Observed, Tabular};
use rmdp_core::{DecisionRule, parameter};
use rmdp_planning::Criterion;
use serde::{Deserialize, Serialize};

use super::adam::Adam;
use super::agent::misfit;
use super::exploration::Exploration;
use super::function::Pass;
use super::nature::Nature;
use super::replay::{Move, Replay};
use super::stakes::Stakes;
use super::states::States;
use super::update::Scratch;
use super::{Agent, DeepSet, Differentiable, Perceptron};
use crate::cost_range::CostRange;
use crate::{Decay, Estimate, LearnError, Learner, Schedule, TabularLearner};

const MOST_INPUTS: usize = 4096;
const STEPS_BEFORE_UPDATES: u64 = 1000;
const STEPS_PER_UPDATE: u64 = 4;

/// Robust deep Q-learning or actor-critic, for discounted cost along one trajectory of any [`Observed`] environment.
///
/// A critic fits `Q(s, a)` to the worst case of `c + γ V(s′)` over a [`DeepSet`], on minibatches of earlier steps.
/// `V = π·Q̄`, where `Q̄` is a slowly following copy of the critic, which is also what its [`Agent`] answers from.
///
/// In Q-learning `π` is greedy for the trained critic, whose gaps between actions are doubled by advantage learning.
/// With an [actor](Self::with_actor), `π` is the softmax of its
/// outputs. In the minibatch's states it descends `π·Q`, and the cross-entropy from the critic's best action.
///
/// # Defaults and limits
/// From step 1000 on, every 4 steps, Adam takes a minibatch of 64 from the latest 2¹⁸, with `α = 10⁻³ / (1 + n / 50,000)` after `n` updates.
/// Costs are scaled by the range seen, so their unit does not matter. The trajectory follows `π`, but now and then holds
/// a random action for a heavy-tailed number of steps.
///
/// An observation has at most 4096 numbers. The bits of a run depend on the processor's vector instructions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeepLearner<Critic = Perceptron, Actor = Perceptron> {
    pub(super) agent: Agent<Critic, Actor>,
    pub(super) critic: Critic,
    /// The common part of all values, which is learned apart. A network that has to produce it loses its features.
    pub(super) level: f32,
    pub(super) critic_adam: Adam,
    pub(super) actor_adam: Adam,
    pub(super) schedule: Schedule,
    pub(super) nature: Nature,
    pub(super) replay: Replay,
    exploration: Exploration,
    /// Where the trajectory is, or `None` between episodes.
    here: Option<States>,
}

impl DeepLearner {
    /// Q-learning with the default [`Perceptron`], whose first weights `rng` draws.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn q_learning(
        simulator: &impl Observed,
        discount: f64,
        set: DeepSet,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let critic = Perceptron::new(shape(simulator)?, Perceptron::HIDDEN, rng)?;
        Self::new(simulator, critic, discount, set, rng)
    }

    /// The actor-critic, with a default [`Perceptron`] for each.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn actor_critic(
        simulator: &impl Observed,
        discount: f64,
        set: DeepSet,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let learner = Self::q_learning(simulator, discount, set, rng)?;
        learner.with_actor(Perceptron::new(shape(simulator)?, Perceptron::HIDDEN, rng)?)
    }
}

impl<Critic: Differentiable> DeepLearner<Critic> {
    /// Q-learning with any `critic`. `rng` draws the first weights of any network that the set needs.
    ///
    /// # Errors
    /// If the discount lies outside `[0, 1)`, the set is L-infinity or its radius is out of range, the simulator has no
    /// action or an empty or too long observation, or the critic has another shape.
    pub fn new(
        simulator: &impl Observed,
        critic: Critic,
        discount: f64,
        set: DeepSet,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        Criterion::Discounted { discount }.check()?;
        let (shape, objective, costs) = (shape(simulator)?, simulator.objective(), CostRange::EMPTY);
        let agent = Agent {
            critic: critic.clone(),
            level: 0.0,
            actor: None,
            discount,
            objective,
            costs,
            stakes: Stakes::EMPTY,
        };
        agent.check(shape)?;
        Ok(Self {
            agent,
            critic,
            level: 0.0,
            critic_adam: Adam::default(),
            actor_adam: Adam::default(),
            schedule: Schedule::new(1e-3, Decay { rate: 2e-5, power: 1.0 })?,
            nature: Nature::new(set, shape, simulator.scenario_count(), rng)?,
            replay: Replay::default(),
            exploration: Exploration::default(),
            here: None,
        })
    }
}

impl<Critic: Differentiable, Actor: Differentiable> DeepLearner<Critic, Actor> {
    /// The actor-critic whose policy is the softmax of `actor`.
    ///
    /// # Errors
    /// If its shape is not the critic's.
    pub fn with_actor<Own: Differentiable>(self, actor: Own) -> Result<DeepLearner<Critic, Own>, LearnError> {
        let Self { agent, critic, level, critic_adam, schedule, nature, replay, exploration, here, .. } =
            self;
        let Agent { critic: slow, level: slow_level, discount, objective, costs, stakes, .. } = agent;
        let agent =
            Agent { critic: slow, level: slow_level, actor: Some(actor), discount, objective, costs, stakes };
        agent.check(critic.shape())?;
        let actor_adam = Adam::default();
        Ok(DeepLearner {
            agent,
            critic,
            level,
            critic_adam,
            actor_adam,
            schedule,
            nature,
            replay,
            exploration,
            here,
        })
    }

    /// Sets Adam's step size for every network, as a function of the earlier updates.
    #[must_use]
    pub fn with_schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// The policy and the values so far.
    pub fn agent(&self) -> &Agent<Critic, Actor> {
        &self.agent
    }

    fn check(&self, simulator: &impl Observed) -> Result<(), LearnError> {
        let shape = shape(simulator)?;
        self.agent.check(shape)?;
        let fits = self.critic.shape() == shape
            && self.nature.fits(shape, simulator.scenario_count())
            && self.replay.fits(shape)
            && self.here.iter().all(|here| here.holds(1, shape));
        if fits { Ok(()) } else { Err(misfit()) }
    }

    fn observe(&mut self, States { observations, .. }: &States) {
        self.critic.observe(observations);
        self.agent.critic.observe(observations);
        self.agent.actor.iter_mut().for_each(|actor| actor.observe(observations));
    }

    fn choose(&mut self, here: &States, pass: &mut Pass, rng: &mut impl Rng) -> Result<usize, LearnError> {
        if !here.allowed.contains(&true) {
            return Err(LearnError::Simulator("allows no action in a state that is not terminal".into()));
        }
        if let Some(action) = self.exploration.action(&here.allowed, self.agent.stakes.differ(), rng) {
            return Ok(action);
        }
        let policy: Vec<_> = self.agent.policy(&self.agent.critic, here, pass).iter().enumerate().collect();
        let drawn = policy.choose_weighted(rng, |(_, p)| **p);
        drawn.map(|&(action, _)| action).map_err(|_| LearnError::Diverged { what: "the actor" })
    }

    /// Takes a step of the trajectory, and keeps it.
    fn step(
        &mut self,
        simulator: &mut (impl Environment + Observed),
        pass: &mut Pass,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let here = match self.here.take() {
            Some(here) => here,
            None => {
                let start = simulator.reset(rng);
                let start = States::of(simulator, &start)?;
                self.observe(&start);
                start
            }
        };
        let action = self.choose(&here, pass, rng)?;
        let step = simulator.step(action, rng);
        let (cost, mut next) = (step.cost as f32, States::of(simulator, &step.next)?);
        if !cost.is_finite() {
            let payoff = simulator.objective().signed(step.cost);
            return Err(LearnError::Simulator(format!("gave the payoff {payoff:?} for action {action}")));
        }
        if step.terminated {
            next.allowed.fill(false);
        } else {
            self.observe(&next);
        }
        self.agent.costs.include(step.cost);
        self.agent.stakes.include(cost, !next.allowed.contains(&true));
        self.nature.observe(&here.observations, cost, &next.observations);
        self.replay.add(
            &here,
            Move { action: action as u32, scenario: simulator.scenario() as u32, cost },
            &next,
        );
        self.here = (!step.truncated && next.allowed.contains(&true)).then_some(next);
        Ok(())
    }
}

impl<S, Critic, Actor> Learner<S> for DeepLearner<Critic, Actor>
where
    S: Environment + Observed,
    Critic: Differentiable,
    Actor: Differentiable,
{
    fn learn(&mut self, simulator: &mut S, samples: u64, rng: &mut impl Rng) -> Result<(), LearnError> {
        self.check(simulator)?;
        let (mut room, mut scratch, mut pass) = (self.nature.room()?, Scratch::default(), Pass::default());
        for _ in 0..samples {
            self.step(simulator, &mut pass, rng)?;
            if self.replay.added == STEPS_BEFORE_UPDATES {
                self.level = self.agent.stakes.common_cost() / (1.0 - self.agent.discount) as f32;
                self.agent.level = self.level;
            }
            if self.replay.added >= STEPS_BEFORE_UPDATES && self.replay.added.is_multiple_of(STEPS_PER_UPDATE)
            {
                self.update(&mut scratch, &mut room, rng)?;
            }
        }
        Ok(())
    }

    fn end_episode(&mut self) {
        self.here = None;
    }
}

impl<S, Critic, Actor> TabularLearner<S> for DeepLearner<Critic, Actor>
where
    S: Environment + Observed + Tabular,
    Critic: Differentiable,
    Actor: Differentiable,
{
    fn estimate(&self, simulator: &S) -> Result<Estimate, LearnError> {
        let (mut rows, mut values) = (Vec::<Vec<_>>::new(), Vec::new());
        for state in 0..simulator.state_count() {
            let decision = self.agent.decide_in(simulator, &state)?;
            values.push(decision.as_ref().map_or(0.0, |decision| decision.value));
            let probabilities = decision.map_or(Vec::new(), |decision| decision.probabilities);
            rows.push(probabilities.into_iter().enumerate().filter(|&(_, p)| p > 0.0).collect());
        }
        let rule = match self.agent.actor {
            Some(_) => DecisionRule::randomized(rows)?,
            None => DecisionRule::deterministic(rows.iter().map(|row| Some(row.first()?.0))),
        };
        Ok(Estimate::new(rule, values))
    }
}

fn shape(simulator: &impl Observed) -> Result<(usize, usize), LearnError> {
    let (inputs, actions) = (simulator.observation_size(), simulator.action_count());
    let fits = (1..=MOST_INPUTS).contains(&inputs);
    parameter::require(fits, "size of an observation", "from 1 to 4096", inputs as f64)?;
    parameter::require(actions > 0, "number of actions", "at least 1", 0.0)?;
    Ok((inputs, actions))
}
