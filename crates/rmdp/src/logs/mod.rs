//! Requests that read or write a log.

mod fit;
mod improve;
mod loaded;
mod naming;
mod simulate;

use rmdp_core::Policy;

pub use fit::{FitRequest, FittedLog, parse_shape};
pub use improve::{ImproveRequest, Improved};
pub use loaded::{LoadedLog, LogOptions};
pub use simulate::SimulateRequest;

/// The `(state, action)` of all that `policy` may do, once for each step.
fn pairs_of(policy: &Policy) -> impl Iterator<Item = (u32, u32)> {
    policy.rules().iter().flat_map(|rule| {
        (0..rule.state_count())
            .flat_map(|state| rule.actions(state).map(move |(action, _)| (state as u32, action as u32)))
    })
}
