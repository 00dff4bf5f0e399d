//! A learner with its random stream: the unit that is run, saved and resumed.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{LearnError, Learner};

/// The version of the serialised form. Any other is refused.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "rmdp-training-1")]
    Version1,
}

/// One run of a learner. The same seed gives the same bits, however the run is cut up.
///
/// To pause a run, serialise this and the simulator's
/// [`position`](rmdp_core::simulator::Resumable::position).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training<L> {
    format: Format,
    learner: L,
    rng: ChaCha8Rng,
    samples: u64,
}

impl<L> Training<L> {
    /// A run that has drawn nothing yet. Runs with one seed and different `run` numbers are
    /// independent.
    pub fn new(learner: L, seed: u64, run: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // Stream 0 is left for whatever else the seed generates, such as a random model.
        rng.set_stream(run.wrapping_add(1));
        Self { format: Format::Version1, learner, rng, samples: 0 }
    }

    /// Learns until `samples` next states have been drawn in all. Call it with rising totals to
    /// trace a learning curve, or to stay responsive.
    ///
    /// # Errors
    /// As [`Learner::learn`].
    pub fn run_to<S>(&mut self, simulator: &mut S, samples: u64) -> Result<&L, LearnError>
    where
        L: Learner<S>,
    {
        if samples > self.samples {
            self.learner.learn(simulator, samples - self.samples, &mut self.rng)?;
            self.samples = samples;
        }
        Ok(&self.learner)
    }

    /// As [`Learner::end_episode`].
    pub fn end_episode<S>(&mut self)
    where
        L: Learner<S>,
    {
        self.learner.end_episode();
    }

    /// The learner.
    pub fn learner(&self) -> &L {
        &self.learner
    }

    /// The next states drawn so far.
    pub fn samples(&self) -> u64 {
        self.samples
    }
}
