//! The options that say how to solve, and when to stop.

use std::ops::ControlFlow;

use clap::Args;
use rmdp_core::Progress;
use rmdp_planning::{Criterion, Method, Solver};

use super::{Error, require};

/// The method named `policy-iteration` (`pi`), `value-iteration` (`vi`), `rrvi` or `limit`.
///
/// # Errors
/// For any other name.
pub fn parse_method(name: &str) -> Result<Method, Error> {
    match name {
        "policy-iteration" | "pi" => Ok(Method::PolicyIteration),
        "value-iteration" | "vi" => Ok(Method::ValueIteration),
        "rrvi" => Ok(Method::RelativeValueIteration),
        "limit" => Ok(Method::Limit),
        _ => Err(Error::usage(format!(
            "no method is named '{name}': choose policy-iteration (pi), value-iteration (vi), rrvi or limit"
        ))),
    }
}

/// How to solve, and when to stop.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Solver")]
pub struct SolverOptions {
    /// policy-iteration (pi, the default) or value-iteration (vi, the only one with --horizon);
    /// with --average also rrvi (the default there) or limit. --reach, --until and --total have
    /// policy-iteration alone
    #[arg(long, value_name = "NAME", value_parser = parse_method)]
    pub method: Option<Method>,
    /// Stop once the error bound is this small [default: 1e-8 of the largest value or cost;
    /// 1e-4 with --method limit]
    #[arg(long, value_name = "ERROR", allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
    /// Stop after N iterations, with the best result so far
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_iterations: Option<u64>,
}

impl SolverOptions {
    pub(super) fn check(&self, criterion: Criterion) -> Result<(), Error> {
        require(
            self.tolerance.is_none_or(|tolerance| tolerance > 0.0 && tolerance.is_finite()),
            "--tolerance must be positive and finite",
        )?;
        require(self.max_iterations != Some(0), "--max-iterations must be at least 1")?;
        if criterion.horizon().is_some() {
            require(
                self.method.is_none_or(|method| method == Method::ValueIteration),
                "with --horizon the only --method is value-iteration",
            )?;
        } else if criterion.is_stopping() {
            require(
                self.method.is_none_or(|method| method == Method::PolicyIteration),
                "with --reach, --until or --total the only --method is policy-iteration",
            )?;
        }
        require(
            self.method.is_none_or(|method| method.applies_to(&criterion)),
            "this --method does not apply to the criterion; rrvi and limit need --average",
        )
    }

    /// The solver that the options describe, which shows `observer` every iteration.
    pub fn solver<'a>(
        &self,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send + 'a,
    ) -> Solver<'a> {
        let mut solver = Solver::new().observer(observer);
        if let Some(method) = self.method {
            solver = solver.method(method);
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
