//! From logged transitions to a better policy, or to a model with a confidence set, and back.

mod bounds;
mod ceilings;
mod fit;
mod improve;
mod rows;
mod support;
mod tally;
mod trajectories;

pub use fit::{Evidence, Fit, Fitted, Shape, UNKNOWN_ACTION};
pub use improve::{Departure, Figure, Improve, Improvement, LoggedStep, Withheld};
pub use support::Successors;
pub use tally::{Arrival, Tally};
pub use trajectories::trajectories;

use rmdp_core::parameter::{self, OutOfRange};

fn check_doubt(confidence: f64, payoff_range: Option<[f64; 2]>) -> Result<(), OutOfRange> {
    parameter::require(
        confidence > 0.0 && confidence < 1.0,
        "confidence",
        "above 0 and below 1",
        confidence,
    )?;
    parameter::non_negative("width of the cost range", payoff_range.map_or(0.0, |[low, high]| high - low))
}
