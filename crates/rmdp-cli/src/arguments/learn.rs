//! The arguments that say what learns, and how.

use clap::Args;
use rmdp::Error;
use rmdp::learn::{Algorithm, LearnRequest, Representation, parse_parameterization, sample_count};
use rmdp::learning::{Decay, Parameterization, Schedule};

use super::{CriterionArguments, SetArguments};
use crate::error::{usage, worded};

const ALGORITHMS: &str = "\
The learner

  With --discount, under contamination:
    q                         Q-learning along trajectories
    td, tdc                   the value of a --policy, along trajectories
    policy-gradient           and smoothed-policy-gradient
    actor-critic              and smoothed-actor-critic
    arpl, rarl                baselines: perturbed observations, and a learning adversary
  Under any set with a radius:
    mlmc-q                    Q-learning, with --discount
    rvi-q, rvi-td             with --average; rvi-td evaluates a --policy
    plug-in                   estimates the model and solves it, with either criterion

With no --set, each is the ordinary learner.";

#[derive(Args)]
pub struct LearnArguments {
    /// q, td, tdc, mlmc-q, rvi-q, rvi-td, plug-in, policy-gradient, actor-critic, and more in --help
    #[arg(long, value_name = "NAME", long_help = ALGORITHMS)]
    pub algorithm: Algorithm,
    /// The step A, or A / (1 + RATE n)^POWER after n updates [default: the learner's own]
    #[arg(long, value_name = "A[,RATE,POWER]", value_parser = parse_step_size, allow_negative_numbers = true)]
    pub step_size: Option<Schedule>,
    /// How an actor-critic holds its policy and values [default: tabular; neural on cartpole]
    #[arg(long, value_name = "tabular|linear|neural")]
    pub representation: Option<Representation>,
    /// How policy gradient makes a policy of its parameters [default: direct]
    #[arg(long, alias = "parameterisation", value_name = "direct|softmax", value_parser = parse_parameterization)]
    pub parameterization: Option<Parameterization>,
    /// Restart an episode after N steps [default: 20; 200 on cartpole]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub episode_length: Option<u64>,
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
        let Self {
            algorithm,
            step_size,
            representation,
            parameterization,
            episode_length,
            runs,
            criterion,
            set,
        } = self;
        let (criterion, set) = (criterion.into(), set.try_into()?);
        Ok(LearnRequest {
            algorithm,
            step_size,
            representation,
            parameterization,
            episode_length,
            runs,
            seed,
            criterion,
            set,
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
