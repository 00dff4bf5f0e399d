//! One run of any learner on any simulator, with both types erased.

use rmdp_core::simulator::Resumable;
use rmdp_learning::{Agent, Estimate, LearnError, Learner, TabularLearner, Training};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What a run has to show.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// On a finite simulator: the policy and the values, state by state.
    Table(Estimate),
    /// On a built-in simulator: the mean return of the policy's test episodes, with a deep learner's networks.
    MeanReturn(f64, Option<Box<Agent>>),
    /// In a live environment: a deep learner's networks.
    Agent(Box<Agent>),
}

impl Outcome {
    pub(super) fn of<S>(learner: &impl TabularLearner<S>, simulator: &S) -> Result<Self, LearnError> {
        learner.estimate(simulator).map(Self::Table)
    }
}

/// A learner at work on a simulator, which can be stored in mid-episode and picked up again.
pub(super) trait Run: Send {
    fn samples(&self) -> u64;

    /// Learns until `samples` next states have been drawn in all. The totals on the way change no bit of the result.
    fn run_to(&mut self, samples: u64) -> Result<(), LearnError>;

    fn outcome(&self) -> Result<Outcome, LearnError>;

    fn end_episode(&mut self);

    fn save(&self) -> Result<Vec<u8>, rmp_serde::encode::Error>;

    fn restore(&mut self, bytes: &[u8]) -> Result<(), rmp_serde::decode::Error>;
}

type Report<L, S> = fn(&L, &S) -> Result<Outcome, LearnError>;

/// The one implementation of [`Run`]. `P` is what a checkpoint keeps of the simulator.
pub(super) struct Runner<L, S, P> {
    training: Training<L>,
    simulator: S,
    report: Report<L, S>,
    position: fn(&S) -> P,
    resume: fn(&mut S, P),
}

impl<L, S> Runner<L, S, ()> {
    /// A run that stores nothing of its simulator, as suits a generative model.
    pub fn new(training: Training<L>, simulator: S, report: Report<L, S>) -> Self {
        Self { training, simulator, report, position: |_| (), resume: |_, ()| () }
    }

    /// The same run, storing the simulator's place in its episode too.
    pub fn in_episodes(self) -> Runner<L, S, S::Position>
    where
        S: Resumable,
    {
        let Self { training, simulator, report, .. } = self;
        Runner { training, simulator, report, position: S::position, resume: S::resume }
    }
}

impl<L, S: Send, P: Serialize + DeserializeOwned> Run for Runner<L, S, P>
where
    L: Learner<S> + Serialize + DeserializeOwned + Send,
{
    fn samples(&self) -> u64 {
        self.training.samples()
    }

    fn run_to(&mut self, samples: u64) -> Result<(), LearnError> {
        self.training.run_to(&mut self.simulator, samples).map(drop)
    }

    fn outcome(&self) -> Result<Outcome, LearnError> {
        (self.report)(self.training.learner(), &self.simulator)
    }

    fn end_episode(&mut self) {
        self.training.end_episode::<S>();
    }

    fn save(&self) -> Result<Vec<u8>, rmp_serde::encode::Error> {
        rmp_serde::to_vec_named(&(&self.training, (self.position)(&self.simulator)))
    }

    fn restore(&mut self, bytes: &[u8]) -> Result<(), rmp_serde::decode::Error> {
        let (training, position) = rmp_serde::from_slice(bytes)?;
        self.training = training;
        (self.resume)(&mut self.simulator, position);
        Ok(())
    }
}
