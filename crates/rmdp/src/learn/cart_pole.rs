//! Learners on CartPole's cells, tiles and small networks. It has no table, so a policy is judged by playing it.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::simulator::{Environment, Episodes, Features};
use rmdp_envs::{Builtin, CartPole, Discretised, Scaled, Tiles};
use rmdp_learning::{
    ActorCritic, Approximator, Behaviour, Candidates, LearnError, Network, QLearning, TabularLearner,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::learners::Built;
use super::run::{Run, Runner};
use super::{Algorithm, LearnRequest, Outcome, Representation};
use crate::Error;
use crate::Mistake::{Inapplicable, OutOfRange};
use crate::message;
use crate::setting::{COORDINATES, EPISODE_LENGTH, SCENARIO};

const DEFAULT_LENGTH: u64 = 200;
/// A test cannot be interrupted, and takes seconds at this length.
const LONGEST_EPISODE: u64 = 100_000;
pub(super) const TEST_EPISODES: u32 = 100;
/// How often `q` acts at random. Uniform actions drop the pole too soon to learn to hold it.
const EXPLORATION: f64 = 0.2;
const TILINGS: usize = 8;
const TILES: usize = 4;

type Cart = Episodes<CartPole>;

/// Whether `request` can run on a built-in `simulator` that has no table.
pub(super) fn check(request: &LearnRequest, simulator: &Builtin) -> Result<(), Error> {
    if !request.is_deep(false) {
        Inapplicable.unless(
            matches!(simulator, Builtin::CartPole(_)),
            "on this simulator use deep-q, or actor-critic with its neural representation",
        )?;
        let runs =
            |algorithm| matches!(algorithm, Algorithm::Q | Algorithm::DeepQ) || algorithm.is_actor_critic();
        Inapplicable.unless(
            runs(request.algorithm),
            format!("{} needs a finite model: on cartpole use {}", request.algorithm, Algorithm::names(runs)),
        )?;
        Inapplicable.unless(
            request.is_contamination() && request.scenarios.is_empty(),
            message!(
                "on cartpole, learners take a discount, and only deep-q and the neural actor-critic take a {} or a set \
                 beyond contamination",
                SCENARIO
            ),
        )?;
    }
    Inapplicable.unless(request.set.coordinates.is_none(), message!("{} needs a model", COORDINATES))?;
    OutOfRange.unless(
        request.episode_length.is_none_or(|steps| steps <= LONGEST_EPISODE),
        message!("on a simulator {} is at most {}", EPISODE_LENGTH, LONGEST_EPISODE.to_string()),
    )
}

impl LearnRequest {
    /// Run number `run` on `cart`.
    pub(super) fn on_cart_pole(&self, cart: CartPole, run: u64) -> Built<'static> {
        let cart = Episodes::new(cart).with_time_limit(self.episode_length.unwrap_or(DEFAULT_LENGTH));
        if self.algorithm == Algorithm::Q {
            let cells = Discretised::new(cart, CartPole::grid());
            let learner = self.q_learning(&cells, None, Behaviour::EpsilonGreedy(EXPLORATION))?;
            return Ok(Box::new(Runner::new(self.training(learner, run), cells, test_table).in_episodes()));
        }
        let (candidates, robustness, region) =
            (Candidates::reservoir(), self.robustness()?, CartPole::region());
        Ok(match self.representation.unwrap_or(Representation::Neural) {
            Representation::Tabular => {
                self.tested(ActorCritic::linear(&cart, CartPole::grid(), candidates, robustness)?, cart, run)
            }
            Representation::Linear => {
                let tiles = Tiles::new(region, TILINGS, TILES).expect("the tiles are few");
                self.tested(ActorCritic::linear(&cart, tiles, candidates, robustness)?, cart, run)
            }
            Representation::Neural => {
                let (units, rng) = (Network::DEFAULT_UNITS, &mut self.weights_rng(run));
                self.tested(
                    ActorCritic::neural(&cart, Scaled::new(region), units, candidates, robustness, rng)?,
                    cart,
                    run,
                )
            }
        })
    }

    fn tested<F, A>(&self, learner: ActorCritic<[f64; 4], F, A>, cart: Cart, run: u64) -> Box<dyn Run>
    where
        F: Features<[f64; 4]> + Serialize + DeserializeOwned + Send + 'static,
        A: Approximator + Serialize + DeserializeOwned + Send + 'static,
    {
        Box::new(Runner::new(self.actor_critic(learner, run), cart, |learner, cart| {
            let mut cart = cart.clone();
            mean_length(|rng| Ok(learner.rollout(&mut cart, u64::MAX, rng)?.steps))
        }))
    }
}

fn test_table(learner: &QLearning, cells: &Discretised<Cart, 4>) -> Result<Outcome, LearnError> {
    let (rule, mut cells) = (learner.estimate(cells)?.rule, cells.clone());
    mean_length(|rng| {
        let (mut cell, mut steps) = (cells.reset(rng), 0);
        while let Some(action) = rule.action(cell) {
            let step = cells.step(action, rng);
            (cell, steps) = (step.next, steps + 1);
            if step.truncated {
                break;
            }
        }
        Ok(steps)
    })
}

/// Tests draw from a stream that no training uses, so that looking changes nothing.
fn mean_length(
    mut episode: impl FnMut(&mut ChaCha8Rng) -> Result<u64, LearnError>,
) -> Result<Outcome, LearnError> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let steps: u64 = (0..TEST_EPISODES).map(|_| episode(&mut rng)).sum::<Result<_, _>>()?;
    Ok(Outcome::MeanReturn(steps as f64 / f64::from(TEST_EPISODES), None))
}
