//! Robust actor-critic under contamination, and the ARPL and RARL baselines.

mod acting;
mod candidates;
mod nature;
mod update;
mod view;

use rand::Rng;
use rmdp_core::parameter;
use rmdp_core::simulator::{Features, OneHot, Simulator, Tabular};
use serde::{Deserialize, Serialize};

pub use acting::Rollout;
pub use candidates::Candidates;
use nature::Nature;
pub use nature::Variant;
use update::Position;

use crate::{Approximator, Decay, LearnError, Linear, Network, Robustness, Schedule};

/// A softmax actor that descends the robust policy gradient, with action values from a critic
/// (after Wang and Zou, 2022). It needs a generative model, since it restarts the simulator in the
/// worst state.
///
/// Every sample moves the critic, without differentiating the target:
///
/// `Q(s,a) += η [c + β V(s′) + γR M(V) − Q(s,a)]`, with `V = π·Q` and `M` over the [`Candidates`].
///
/// Three samples in four come from a walk that acts uniformly a fifth of the time and restarts
/// about every 20 steps. The fourth follows the actor under the worst kernel, restarting with
/// probability `1 − γ`. It visits states in proportion to the `x` of
/// [`policy_gradient`](crate::policy_gradient), and in each one moves the logits by
///
/// `−α π(a|s) (Q(s,a) − V(s)) / g`,
///
/// where `g` is the state's largest `|Q − V|` or, if that is more, its running mean over states.
///
/// # Defaults
/// Steps are changes of the outputs ([`Approximator::adjust`]), and the critic counts in units of
/// the largest cost seen, so they suit any scale of costs. After `n` samples, with `d` features
/// and `k` actions, `η = 0.2 / (1 + n / (5000 d k))^0.6` and `α = 0.05`.
///
/// # Traps
/// - The critic's values are far noisier than the policy, since its step falls slowly. Evaluate the
///   policy if its value matters.
/// - Only a table is sure to be stable. A linear or neural critic can diverge, which is an error,
///   or settle on a poor policy, which cannot be detected. Compare several seeds.
/// - With rewards and terminal states, as in CartPole, the worst state is terminal. The robust
///   learner is then the ordinary one at discount `β`, and a large radius makes it short-sighted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActorCritic<State, F, A> {
    robustness: Robustness,
    variant: Variant,
    actor_step: Schedule,
    critic_step: Schedule,
    features: F,
    actor: A,
    critic: A,
    candidates: Candidates<State>,
    nature: Nature,
    /// The critic's walk and the actor's. `None` is about to restart.
    walks: [Option<Position<State>>; 2],
    /// The largest absolute cost seen, in which the critic counts.
    unit: f64,
    /// The running mean of the largest `|Q − V|`.
    spread: f64,
    samples: u64,
    next_refresh: u64,
}

impl ActorCritic<usize, OneHot, Linear> {
    /// A table each for the actor and the critic, with every state a candidate.
    ///
    /// # Errors
    /// If no state has an action, or tables of all states by all actions do not fit in memory.
    pub fn tabular(simulator: &impl Tabular, robustness: Robustness) -> Result<Self, LearnError> {
        Self::linear(simulator, OneHot::new(simulator.state_count()), Candidates::all(simulator)?, robustness)
    }
}

impl<State: Clone, F: Features<State>> ActorCritic<State, F, Linear> {
    /// An actor and a critic that are linear in `features`.
    ///
    /// # Errors
    /// If there are no features or actions, or the weights do not fit in memory.
    pub fn linear(
        simulator: &impl Simulator<State = State>,
        features: F,
        candidates: Candidates<State>,
        robustness: Robustness,
    ) -> Result<Self, LearnError> {
        let zero = Linear::new(features.dimension(), simulator.action_count())?;
        Self::new(features, zero.clone(), zero, candidates, robustness)
    }
}

impl<State: Clone, F: Features<State>> ActorCritic<State, F, Network> {
    /// The default for a continuous state: networks of 20 units, and a reservoir of candidates.
    ///
    /// Give it the coordinates, scaled to about 1. It then balances CartPole in 300,000 samples,
    /// and copes with a large radius better than tile features do.
    ///
    /// # Errors
    /// As [`neural`](Self::neural).
    pub fn continuous(
        simulator: &impl Simulator<State = State>,
        features: F,
        robustness: Robustness,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        Self::neural(simulator, features, Network::DEFAULT_UNITS, Candidates::reservoir(), robustness, rng)
    }

    /// Two networks on `features`, with `units` hidden units each, initialised from `rng`.
    ///
    /// # Errors
    /// If there are no features, units or actions, or the weights do not fit in memory.
    pub fn neural(
        simulator: &impl Simulator<State = State>,
        features: F,
        units: usize,
        candidates: Candidates<State>,
        robustness: Robustness,
        rng: &mut impl Rng,
    ) -> Result<Self, LearnError> {
        let mut network = || Network::new(features.dimension(), units, simulator.action_count(), rng);
        let (actor, critic) = (network()?, network()?);
        Self::new(features, actor, critic, candidates, robustness)
    }
}

impl<State: Clone, F: Features<State>, A: Approximator> ActorCritic<State, F, A> {
    /// A learner with any representation. Each function has one output for each action.
    ///
    /// # Errors
    /// If the functions are empty, or their shapes do not fit each other and the features.
    pub fn new(
        features: F,
        actor: A,
        critic: A,
        candidates: Candidates<State>,
        robustness: Robustness,
    ) -> Result<Self, LearnError> {
        let (dimension, actions) = actor.shape();
        if critic.shape() != actor.shape() || dimension != features.dimension() {
            return Err(LearnError::Unsupported("the actor, the critic and the features differ in shape"));
        }
        parameter::require(dimension > 0, "number of features", "at least 1", 0.0)?;
        parameter::require(actions > 0, "number of actions", "at least 1", 0.0)?;
        Ok(Self {
            robustness,
            variant: Variant::Robust,
            actor_step: Schedule::constant(0.05)?,
            critic_step: Schedule::new(
                0.2,
                Decay { rate: 1.0 / (5000.0 * dimension as f64 * actions as f64), power: 0.6 },
            )?,
            features,
            actor,
            critic,
            candidates,
            nature: Nature::default(),
            walks: [None, None],
            unit: f64::MIN_POSITIVE,
            spread: 0.0,
            samples: 0,
            next_refresh: 0,
        })
    }

    /// Runs a baseline in place of the robust learner.
    #[must_use]
    pub fn with_variant(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// Sets `α`, by samples drawn.
    #[must_use]
    pub fn with_actor_step(self, actor_step: Schedule) -> Self {
        Self { actor_step, ..self }
    }

    /// Sets `η`, by samples drawn. At 1 the critic jumps to each target, and above 2 it diverges.
    #[must_use]
    pub fn with_critic_step(self, critic_step: Schedule) -> Self {
        Self { critic_step, ..self }
    }
}
