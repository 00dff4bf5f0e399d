//! The options that say what the agent optimises.

use rmdp_planning::Criterion;

use super::{Error, require};

/// What the agent optimises.
#[derive(Clone, Debug, Default)]
pub struct CriterionOptions {
    /// The weight of the next step against this one.
    pub discount: Option<f64>,
    /// The number of steps, which are undiscounted unless `discount` is given too.
    pub horizon: Option<usize>,
}

impl CriterionOptions {
    /// The criterion that the options name.
    ///
    /// # Errors
    /// If they name none, or the discount is out of range.
    pub fn criterion(&self) -> Result<Criterion, Error> {
        match (self.discount, self.horizon) {
            (None, None) => Err(Error::usage("give a criterion: --discount G or --horizon N")),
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
