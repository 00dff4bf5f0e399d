//! The options of the search for a policy.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::{Model, Progress, Stop};
use rmdp_planning::policy_conditioned::{
    BeliefPolicy, Beliefs, Method, Problem, Solution, Solver, WorstCase,
};

use super::LoadedProblem;
use crate::Error;
use crate::Mistake::{Inapplicable, Missing, OutOfRange, Unknown};
use crate::message;
use crate::setting::{EXACT_BELIEFS, GRID_NODES, METHOD, POLICY, SEED, STARTS, STEP, TOLERANCE};

/// How to search for a policy, and when to stop.
#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    /// The beliefs to interpolate between. By default every belief is tracked if they are few, and else 21.
    pub grid_nodes: Option<usize>,
    /// Tracks every reachable belief, however many there are.
    pub exact_beliefs: bool,
    /// The ascent. The default is L-BFGS.
    pub method: Option<Method>,
    /// The random starts of L-BFGS, besides the one at 0. The default is 8.
    pub starts: Option<usize>,
    /// Their seed. The default is 0.
    pub seed: Option<u64>,
    /// The accuracy, as a share of one step's range times the horizon. The default is 10⁻⁷.
    pub tolerance: Option<f64>,
    /// The most iterations from each start, and for the worst case. The default is 1000.
    pub max_iterations: Option<u64>,
}

/// The method named `lbfgs`, or `gradient` with its `step`.
///
/// # Errors
/// For any other name, or if only one of `gradient` and a step is given.
pub fn parse_search_method(name: Option<&str>, step: Option<f64>) -> Result<Option<Method>, Error> {
    match (name, step) {
        (None | Some("lbfgs"), None) => Ok(name.map(|_| Method::Lbfgs)),
        (Some("gradient"), Some(step)) => Ok(Some(Method::GradientStep { step })),
        (None | Some("lbfgs" | "gradient"), _) => {
            Err(Missing.error(message!("{} and {} go together", METHOD.to("gradient"), STEP)))
        }
        (Some(name), _) => {
            Err(Unknown.error(message!("{} must be lbfgs or gradient, not '{}'", METHOD, name)))
        }
    }
}

/// A policy, and what is known of it.
pub struct Answer {
    /// The policy found, or the one given.
    pub policy: BeliefPolicy,
    /// Its guarantee.
    pub worst_case: WorstCase,
    /// The search, unless the policy was given.
    pub solution: Option<Solution>,
    /// Its expected total on the model that it was run on.
    pub model_return: Option<f64>,
}

impl Answer {
    /// Why the search or the worst case stopped short, if either did.
    pub fn stop(&self) -> Stop {
        let search = self.solution.as_ref().map(|solution| solution.stop);
        search.filter(|&stop| stop != Stop::Converged).unwrap_or(self.worst_case.stop)
    }
}

impl SearchOptions {
    /// Checks the options of a search or, if the policy is `given`, of finding its worst case.
    ///
    /// # Errors
    /// If an option is out of range, or does not apply.
    pub fn check(&self, given: bool) -> Result<(), Error> {
        let random = self.starts.is_some() || self.seed.is_some();
        Inapplicable.unless(
            !given || !(random || self.method.is_some() || self.beliefs() != Beliefs::Automatic),
            message!(
                "{}, {}, {}, {} and {} do not apply to a given {}",
                METHOD,
                STARTS,
                SEED,
                GRID_NODES,
                EXACT_BELIEFS,
                POLICY
            ),
        )?;
        Inapplicable.unless(
            self.method() == Method::Lbfgs || !random,
            message!("{} and {} need {}", STARTS, SEED, METHOD.to("lbfgs")),
        )?;
        Inapplicable.unless(
            self.grid_nodes.is_none() || !self.exact_beliefs,
            message!("give either {} or {}", GRID_NODES, EXACT_BELIEFS),
        )?;
        OutOfRange.unless(
            self.grid_nodes.is_none_or(|nodes| nodes >= 2),
            message!("{} must be at least 2", GRID_NODES),
        )?;
        let step = if let Method::GradientStep { step } = self.method() { Some(step) } else { None };
        let positive = |number: Option<f64>| number.is_none_or(|x| x > 0.0 && x.is_finite());
        OutOfRange.unless(positive(step), message!("{} must be positive and finite", STEP))?;
        OutOfRange.unless(positive(self.tolerance), message!("{} must be positive and finite", TOLERANCE))
    }

    fn beliefs(&self) -> Beliefs {
        let ungridded = if self.exact_beliefs { Beliefs::Exact } else { Beliefs::Automatic };
        self.grid_nodes.map_or(ungridded, Beliefs::Grid)
    }

    /// Finds the worst case of the `given` policy, or without one the best policy, and its expected
    /// total on the model `run_on`. `observer` sees every pass.
    ///
    /// # Errors
    /// If the options are at fault, the set is empty, or the policy or the model is another problem's.
    pub fn run(
        &self,
        loaded: &LoadedProblem,
        given: Option<BeliefPolicy>,
        run_on: Option<&Model>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Answer, Error> {
        self.check(given.is_some())?;
        let (setting, solver) = (loaded.setting()?, self.solver().observer(observer));
        let other = run_on.map(|model| loaded.start_in(model).map(|start| (model, start))).transpose()?;
        let problem = Problem::new(&setting, loaded.statistics.clone(), loaded.lambda, self.beliefs())?;
        let (worst_case, policy, solution) = match given {
            Some(policy) => (solver.worst_case(&problem, &policy)?, policy, None),
            None => {
                let found = solver.solve(&problem, &mut ChaCha8Rng::seed_from_u64(self.seed.unwrap_or(0)))?;
                (found.worst_case, found.policy.clone(), Some(found))
            }
        };
        let model_return = other.map(|(model, start)| policy.expected_return(model, &start)).transpose()?;
        Ok(Answer { policy, worst_case, solution, model_return })
    }

    fn method(&self) -> Method {
        self.method.unwrap_or(Method::Lbfgs)
    }

    fn solver<'a>(&self) -> Solver<'a> {
        let mut solver = Solver::new().method(self.method());
        if let Some(starts) = self.starts {
            solver = solver.random_starts(starts);
        }
        if let Some(tolerance) = self.tolerance {
            solver = solver.tolerance(tolerance);
        }
        if let Some(limit) = self.max_iterations {
            solver = solver.max_iterations(limit);
        }
        solver
    }
}
