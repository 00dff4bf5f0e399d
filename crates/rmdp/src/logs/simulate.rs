//! Writing a log of a policy on a model.

use std::ops::ControlFlow;
use std::path::Path;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::memory::ensure_fits;
use rmdp_core::simulator::Sampler;
use rmdp_core::{DecisionRule, Model, Policy};
use rmdp_learning::{LearnError, trajectories};

use crate::Mistake::{Missing, OutOfRange};
use crate::setting::{EPISODES, HORIZON, SAMPLES};
use crate::{Error, LoadedModel, ModelOptions, message};

/// A log drawn from a model. It stops at `samples` or `episodes`, whichever comes first.
#[derive(Clone, Debug, Default)]
pub struct SimulateRequest {
    /// The most steps in all.
    pub samples: Option<u64>,
    /// The most episodes.
    pub episodes: Option<u64>,
    /// The steps after which a new episode starts. By default only a terminal state ends one.
    pub horizon: Option<usize>,
    /// The seed of the draws, and of a random built-in model.
    pub seed: u64,
}

impl SimulateRequest {
    /// Checks the options, and reads or generates the model.
    ///
    /// # Errors
    /// If the log would be empty or might never end, or as [`ModelOptions::load`].
    pub fn load(&self, source: &ModelOptions) -> Result<LoadedModel, Error> {
        self.check()?;
        ModelOptions { generated: true, ..source.clone() }.load_seeded(self.seed)
    }

    /// Writes a log of `policy`, or of uniformly drawn actions, and returns its steps and episodes.
    /// If `observer` breaks, the log ends there.
    ///
    /// # Errors
    /// If the log would be empty or might never end, the policy does not fit, or the file cannot be
    /// written.
    pub fn write(
        &self,
        LoadedModel { file, generated, .. }: &LoadedModel,
        policy: Option<Policy>,
        out: &Path,
        observer: impl Fn() -> ControlFlow<()>,
    ) -> Result<(usize, u64), Error> {
        self.check()?;
        let model = &file.model;
        let sampler = generated.as_ref().map_or_else(|| Sampler::new(model), Sampler::from);
        let policy = policy.map_or_else(|| self.uniform_policy(model), Ok)?;
        let mut written = (0, 0);
        let steps = trajectories(sampler, &policy, self.horizon, ChaCha8Rng::seed_from_u64(self.seed))?
            .take(self.samples.map_or(usize::MAX, |samples| samples as usize))
            .take_while(|&(episode, ..)| self.episodes.is_none_or(|limit| episode < limit))
            .take_while(|_| observer().is_continue())
            .inspect(|&(episode, ..)| written = (written.0 + 1, episode + 1));
        rmdp_io::write_log(out, model, steps)?;
        Ok(written)
    }

    fn uniform_policy(&self, model: &Model) -> Result<Policy, Error> {
        let Some(last) = model.last_step() else { return Ok(DecisionRule::uniform(model).into()) };
        let horizon = self.horizon.ok_or_else(|| {
            Missing.error(message!("the model's rows depend on the 'step', so it needs {}", HORIZON))
        })?;
        let bytes = 100.0 * model.state_count() as f64 * horizon.min(last + 1) as f64 + 32.0 * horizon as f64;
        ensure_fits("a policy for every step of this horizon", bytes).map_err(LearnError::from)?;
        let mut rules: Vec<_> =
            (0..horizon.min(last + 1)).map(|step| DecisionRule::uniform_at(model, step)).collect();
        rules.resize(horizon, DecisionRule::uniform_at(model, last + 1));
        Ok(Policy::TimeDependent(rules))
    }

    fn check(&self) -> Result<(), Error> {
        Missing.unless(
            self.samples.is_some() || self.episodes.is_some() && self.horizon.is_some(),
            message!(
                "give {}, or both {} and {}, since an episode may never end by itself",
                SAMPLES,
                EPISODES,
                HORIZON
            ),
        )?;
        OutOfRange.unless(
            self.samples != Some(0) && self.episodes != Some(0) && self.horizon != Some(0),
            message!("{}, {} and {} must be at least 1", SAMPLES, EPISODES, HORIZON),
        )
    }
}
