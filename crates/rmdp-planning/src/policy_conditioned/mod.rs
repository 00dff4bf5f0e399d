//! Policy-conditioned uncertainty sets: robust planning from the statistics of a log.
//!
//! A known reference policy `μ` produced trajectories whose summed features average `κ̂`. The set
//! `Ξ` holds every history-dependent dynamics `τ` on a given support under which `μ` has expected
//! features `κ(τ)` within a [`Slack`] of `κ̂`. With `ρ` the expected total reward and `Ent` the
//! entropy of the dynamics along a policy, the [`Solver`] seeks
//!
//! ```text
//! max_π min_{τ∈Ξ} ρ(π,τ) − (Ent(π,τ) + Ent(μ,τ))/λ
//! ```
//!
//! over deterministic history-dependent policies, through its dual `G(ω)` ([`Problem::dual`]).
//! `G` is a maximum of concave functions, one for each policy, so the optimum found is local. The
//! [`WorstCase`] reported for the policy holds regardless.
//!
//! The method is that of Tirinzoni, Chen, Petrik and Ziebart, "Policy-Conditioned Uncertainty Sets
//! for Robust Markov Decision Processes", NeurIPS 2018. The recursion here also counts the actions
//! that `μ` takes and `π` does not, and ranks actions by the game's value.
//!
//! ```
//! use rand::SeedableRng;
//! use rmdp_core::{DecisionRule, ModelBuilder, Objective};
//! use rmdp_planning::policy_conditioned::{Beliefs, Problem, Setting, Solver, Tally};
//!
//! // A bet wins 1 or loses 1, at odds that nobody knows, and passing pays nothing.
//! let mut builder = ModelBuilder::new(["start", "won", "lost"], ["bet", "pass"], Objective::Maximize)?;
//! builder.transition(0, 0, 1, 0.5, 1.0)?.transition(0, 0, 2, 0.5, -1.0)?.transition(0, 1, 2, 1.0, 0.0)?;
//! let support = builder.build()?;
//! let wins = vec![1.0, 0.0, 0.0];
//! let setting = Setting::new(&support, wins, &[1.0, 0.0, 0.0], &DecisionRule::uniform(&support), 1)?;
//!
//! // Four of every five logged bets were won.
//! let mut tally = Tally::new(&setting);
//! for (action, next, count) in [(0, 1, 400), (0, 2, 100), (1, 2, 500)] {
//!     for _ in 0..count {
//!         tally.step(0, action, next)?;
//!         tally.end_episode()?;
//!     }
//! }
//!
//! let problem = Problem::new(&setting, tally.statistics()?, 10.0, Beliefs::Automatic)?;
//! let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
//! let solution = Solver::new().solve(&problem, &mut rng)?;
//! assert_eq!(solution.policy.start().act(0, &mut rng), Some(0));
//! assert!(solution.worst_case.bound > 0.47 && solution.worst_case.support_only == -1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ascent;
mod backward;
mod error;
mod forward;
mod policy;
mod problem;
mod setting;
mod slack;
mod solver;
mod statistics;
mod weights;
mod worst_case;

pub use error::{Error, LogError};
pub use policy::{BeliefPolicy, Tracker};
pub use problem::{Dual, Problem};
pub use setting::Setting;
pub use slack::Slack;
pub use solver::{Method, Solution, Solver};
pub use statistics::{Statistics, Tally};
pub use weights::Beliefs;
pub use worst_case::WorstCase;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(x, y)| x - y).collect()
}
