//! Robust policy gradient under contamination.

mod descent;
mod gradient;
mod parameterization;
mod sampled;

pub use descent::{Descended, Descent};
pub use gradient::{Gradient, policy_gradient};
pub use parameterization::Parameterization;
pub use sampled::PolicyGradient;
