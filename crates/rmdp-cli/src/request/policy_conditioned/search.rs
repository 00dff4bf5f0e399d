//! The options of the search for a policy.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::Progress;
use rmdp_planning::policy_conditioned::{
    BeliefPolicy, Beliefs, Method, Problem, Solution, Solver, WorstCase,
};

use crate::request::{Error, require};

/// How to search for a policy, and when to stop.
#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    /// The number of nodes of a grid of beliefs.
    pub grid_nodes: Option<usize>,
    /// Whether to track every reachable belief, however many there are.
    pub exact_beliefs: bool,
    /// `lbfgs`, the default, or `gradient`.
    pub method: Option<String>,
    /// The step size of `gradient`.
    pub step: Option<f64>,
    /// How many random starts `lbfgs` makes besides 0.
    pub starts: Option<usize>,
    /// The seed of those starts. The default is 0.
    pub seed: Option<u64>,
    /// The accuracy, as a share of the range of one step times the horizon.
    pub tolerance: Option<f64>,
    /// The most iterations from each start, and for the worst case.
    pub max_iterations: Option<u64>,
}

impl SearchOptions {
    /// Checks the options of a search or, if the policy is `given`, of finding its worst case.
    ///
    /// # Errors
    /// If an option is out of range, or does not apply.
    pub fn check(&self, given: bool) -> Result<(), Error> {
        let random = self.starts.is_some() || self.seed.is_some();
        require(
            !given || !(random || self.method.is_some() || self.beliefs() != Beliefs::Automatic),
            "--method, --starts, --seed, --grid-nodes and --exact-beliefs do not apply to a given --policy",
        )?;
        require(self.method()? == Method::Lbfgs || !random, "--starts and --seed need --method lbfgs")?;
        require(
            self.grid_nodes.is_none() || !self.exact_beliefs,
            "give either --grid-nodes or --exact-beliefs",
        )?;
        require(self.grid_nodes.is_none_or(|nodes| nodes >= 2), "--grid-nodes must be at least 2")?;
        let positive = |number: Option<f64>| number.is_none_or(|x| x > 0.0 && x.is_finite());
        require(positive(self.step), "--step must be positive and finite")?;
        require(positive(self.tolerance), "--tolerance must be positive and finite")
    }

    /// How the belief is to be represented.
    pub fn beliefs(&self) -> Beliefs {
        let ungridded = if self.exact_beliefs { Beliefs::Exact } else { Beliefs::Automatic };
        self.grid_nodes.map_or(ungridded, Beliefs::Grid)
    }

    /// Finds a policy, and shows `observer` every pass.
    ///
    /// # Errors
    /// If the options are at fault, or the set is empty.
    pub fn solve(
        &self,
        problem: &Problem<'_>,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Solution, Error> {
        self.check(false)?;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed.unwrap_or(0));
        Ok(self.solver()?.observer(observer).solve(problem, &mut rng)?)
    }

    /// Finds the worst case of `policy`, and shows `observer` every pass.
    ///
    /// # Errors
    /// As [`solve`](Self::solve), or if the policy was made for another problem.
    pub fn worst_case(
        &self,
        problem: &Problem<'_>,
        policy: &BeliefPolicy,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<WorstCase, Error> {
        self.check(true)?;
        Ok(self.solver()?.observer(observer).worst_case(problem, policy)?)
    }

    fn method(&self) -> Result<Method, Error> {
        match (self.method.as_deref(), self.step) {
            (None | Some("lbfgs"), None) => Ok(Method::Lbfgs),
            (Some("gradient"), Some(step)) => Ok(Method::GradientStep { step }),
            (None | Some("lbfgs" | "gradient"), _) => {
                Err(Error::usage("--method gradient and --step go together"))
            }
            (Some(name), _) => Err(Error::usage(format!("--method must be lbfgs or gradient, not '{name}'"))),
        }
    }

    fn solver<'a>(&self) -> Result<Solver<'a>, Error> {
        let mut solver = Solver::new().method(self.method()?);
        if let Some(starts) = self.starts {
            solver = solver.random_starts(starts);
        }
        if let Some(tolerance) = self.tolerance {
            solver = solver.tolerance(tolerance);
        }
        if let Some(limit) = self.max_iterations {
            solver = solver.max_iterations(limit);
        }
        Ok(solver)
    }
}
