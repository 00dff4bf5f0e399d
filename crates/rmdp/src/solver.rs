//! The options that say how to solve, and when to stop.

use std::ops::ControlFlow;

use rmdp_core::Progress;
use rmdp_planning::{Criterion, Method, Solver};

use crate::Mistake::{Inapplicable, OutOfRange, Unknown};
use crate::message;
use crate::setting::{
    AVERAGE, DISCOUNT, HORIZON, MAX_ITERATIONS, METHOD, REACH, TOLERANCE, TOTAL, UNTIL, WARM_START,
};
use crate::{Error, StateValues};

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
        _ => Err(Unknown.error(format!(
            "no method is named '{name}': choose policy-iteration (pi), value-iteration (vi), rrvi or limit"
        ))),
    }
}

/// How to solve, and when to stop.
#[derive(Clone, Debug, Default)]
pub struct SolverOptions {
    /// The method. The default is the fastest safe one for the criterion.
    pub method: Option<Method>,
    /// The error bound to stop at, as in [`Solver::tolerance`].
    pub tolerance: Option<f64>,
    /// The most iterations.
    pub max_iterations: Option<u64>,
    /// The values to start from under a discount, or the bias under average cost.
    pub warm_start: Option<StateValues>,
}

impl SolverOptions {
    pub(crate) fn check(&self, criterion: Criterion) -> Result<(), Error> {
        OutOfRange.unless(
            self.tolerance.is_none_or(|tolerance| tolerance > 0.0 && tolerance.is_finite()),
            message!("{} must be positive and finite", TOLERANCE),
        )?;
        OutOfRange
            .unless(self.max_iterations != Some(0), message!("{} must be at least 1", MAX_ITERATIONS))?;
        Inapplicable.unless(
            self.warm_start.is_none()
                || matches!(criterion, Criterion::Discounted { .. } | Criterion::Average { .. }),
            message!("{} applies only to a {} for ever, and to {}", WARM_START, DISCOUNT, AVERAGE),
        )?;
        if criterion.horizon().is_some() {
            Inapplicable.unless(
                self.method.is_none_or(|method| method == Method::ValueIteration),
                message!("with {} the only {} is value-iteration", HORIZON, METHOD),
            )?;
        } else if criterion.is_stopping() {
            Inapplicable.unless(
                self.method.is_none_or(|method| method == Method::PolicyIteration),
                message!("with {}, {} or {} the only {} is policy-iteration", REACH, UNTIL, TOTAL, METHOD),
            )?;
        }
        Inapplicable.unless(
            self.method.is_none_or(|method| method.applies_to(&criterion)),
            message!("this {} does not apply to the criterion; rrvi and limit need {}", METHOD, AVERAGE),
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
