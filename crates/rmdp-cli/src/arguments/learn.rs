//! The arguments that say what learns, and how.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use rmdp::envs::Builtin;
use rmdp::learn::{
    Algorithm, BehaviourPolicy, LearnRequest, Representation, parse_parameterization, sample_count,
};
use rmdp::learning::{Decay, Parameterization, Schedule};
use rmdp::{Error, Input};

use super::{CriterionArguments, SetArguments};
use crate::error::{usage, worded};

const ALGORITHMS: &str = "\
The learner

  Under any set with a radius:
    q, td                     along trajectories, with either criterion; td evaluates a --policy
    mlmc-q                    Q-learning from any pair, with --discount
    rvi-q, rvi-td             the same with --average; rvi-td evaluates a --policy
    plug-in                   estimates the model and solves it, with either criterion
    deep-q                    a network, along trajectories, with --discount
    actor-critic              the same with an actor; under contamination also tables and tiles
  With --discount, under contamination:
    tdc                       the value of a --policy, along trajectories
    policy-gradient           and smoothed-policy-gradient
    smoothed-actor-critic     the actor-critic with a smooth maximum
    arpl, rarl                baselines: perturbed observations, and a learning adversary

With no --set, each is the ordinary learner.";

#[derive(Args)]
pub struct LearnArguments {
    /// q, td, tdc, mlmc-q, rvi-q, rvi-td, plug-in, policy-gradient, actor-critic, and more in --help
    #[arg(long, value_name = "NAME", long_help = ALGORITHMS)]
    pub algorithm: Algorithm,
    /// The step A, or A / (1 + RATE n)^POWER after n updates [default: the learner's own]
    #[arg(long, value_name = "A[,RATE,POWER]", value_parser = parse_step_size, allow_negative_numbers = true)]
    pub step_size: Option<Schedule>,
    /// How an actor-critic holds its policy and values [default: tabular; neural on a simulator]
    #[arg(long, value_name = "tabular|linear|neural")]
    pub representation: Option<Representation>,
    /// How policy gradient makes a policy of its parameters [default: direct]
    #[arg(long, alias = "parameterisation", value_name = "direct|softmax", value_parser = parse_parameterization)]
    pub parameterization: Option<Parameterization>,
    /// Restart an episode after N steps [default: 20 on a model; Gymnasium's for deep learners; else 200]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub episode_length: Option<u64>,
    /// How sharp a smoothed learner's maximum is, over the largest cost [default: 100]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    pub smoothing: Option<f64>,
    /// The chance that a multi-level estimate stops at each level [default: 0.5]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub level_probability: Option<f64>,
    /// How often q or td acts at random, and not greedily [default: always; 0.2 on cartpole]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub exploration: Option<f64>,
    /// The policy that q or td follows [default: uniform; for td, the --policy]
    #[arg(long, alias = "behavior", value_name = "POLICY", value_hint = ValueHint::FilePath)]
    pub behaviour: Option<PathBuf>,
    /// The simulator with other physics; repeat it for more. Nature picks the worst, or with --set nominal they are mixed
    #[arg(long, value_name = "SIMULATOR")]
    pub scenario: Vec<Builtin>,
    /// Make N independent runs, and report their mean with a 95% interval
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    pub runs: usize,
    #[command(flatten)]
    pub criterion: CriterionArguments,
    #[command(flatten)]
    pub set: SetArguments,
}

impl LearnArguments {
    pub fn request(self, seed: u64) -> Result<LearnRequest, Error> {
        Ok(LearnRequest {
            algorithm: self.algorithm,
            step_size: self.step_size,
            representation: self.representation,
            parameterization: self.parameterization,
            episode_length: self.episode_length,
            smoothing: self.smoothing,
            level_probability: self.level_probability,
            exploration: self.exploration,
            behaviour: self.behaviour.map(|path| BehaviourPolicy::Table(Input::File(path))),
            scenarios: self.scenario,
            runs: self.runs,
            seed,
            criterion: self.criterion.into(),
            set: self.set.try_into()?,
        })
    }
}

/// A count of samples, written as `20000000` or `2e7`.
pub fn parse_samples(text: &str) -> Result<u64, String> {
    sample_count(text.trim().parse().unwrap_or(f64::NAN)).map_err(|error| worded(&error))
}

/// A constant step `A`, or `A,RATE,POWER` for `A / (1 + RATE n)^POWER`.
fn parse_step_size(text: &str) -> Result<Schedule, Error> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[step]) => Schedule::constant(step).map_err(usage),
        Ok(&[initial, rate, power]) => Schedule::new(initial, Decay { rate, power }).map_err(usage),
        _ => Err(usage("give one number A, or A,RATE,POWER for the step A / (1 + RATE n)^POWER")),
    }
}
