//! The options that say what the agent optimises.

use rmdp_core::Model;
use rmdp_planning::{Criterion, Offset};

use super::{Error, require};

/// What the agent optimises.
#[derive(Clone, Debug, Default)]
pub struct CriterionOptions {
    /// The weight of the next step against this one.
    pub discount: Option<f64>,
    /// The number of steps, which are undiscounted unless `discount` is given too.
    pub horizon: Option<usize>,
    /// Whether to optimise the long-run payoff per step.
    pub average: bool,
    /// Where the bias is 0: `mean`, or a state's name. The default is the first state.
    pub offset: Option<String>,
}

impl CriterionOptions {
    /// The criterion that the options name, with the states that they name looked up in `model`.
    ///
    /// # Errors
    /// As [`criterion`](Self::criterion), or if the model has no such state.
    pub fn criterion_for(&self, model: &Model) -> Result<Criterion, Error> {
        let criterion = self.criterion()?;
        let offset = match self.offset.as_deref() {
            None => return Ok(criterion),
            Some("mean") => Offset::Mean,
            Some(name) => Offset::State(model.states().lookup()(name).ok_or_else(|| {
                Error::usage(format!("--offset is 'mean' or a state, and no state is named '{name}'"))
            })?),
        };
        Ok(Criterion::Average { offset })
    }

    /// The criterion that the options name, as far as it is known without a model.
    ///
    /// # Errors
    /// If they name none or several, or the discount is out of range.
    pub fn criterion(&self) -> Result<Criterion, Error> {
        if self.average {
            require(
                self.discount.is_none() && self.horizon.is_none(),
                "--average takes neither --discount nor --horizon",
            )?;
            return Ok(Criterion::AVERAGE);
        }
        require(self.offset.is_none(), "--offset applies only with --average")?;
        match (self.discount, self.horizon) {
            (None, None) => Err(Error::usage("give a criterion: --discount G, --horizon N or --average")),
            (Some(discount), None) => {
                let message = format!("--discount must lie in [0, 1) without --horizon, not {discount}");
                require((0.0..1.0).contains(&discount), message)?;
                Ok(Criterion::Discounted { discount })
            }
            (discount, Some(horizon)) => {
                let discount = discount.unwrap_or(1.0);
                require(
                    (0.0..=1.0).contains(&discount),
                    format!("--discount must lie in [0, 1], not {discount}"),
                )?;
                Ok(Criterion::FiniteHorizon { horizon, discount })
            }
        }
    }
}
