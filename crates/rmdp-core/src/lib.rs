//! Models, policies and uncertainty sets for robust Markov decision processes.
//!
//! The agent minimises cost and nature maximises it, by choosing each row of the transition
//! kernel from an [`UncertaintySet`] around the [`Model`]'s nominal row.
//!
//! ```
//! use rmdp_core::sets::{Row, Scratch, TotalVariation};
//! use rmdp_core::UncertaintySet;
//!
//! // Nature may move a tenth of the mass, and moves it from the outcome 0 to the outcome 10.
//! let set = TotalVariation::new(0.1)?;
//! let row = Row::new(&[0, 1], &[0.5, 0.5], &[0.0, 10.0]);
//! let worst = set.support(&row, &mut Scratch::default(), None);
//! assert!((worst.value - 6.0).abs() < 1e-12);
//! # Ok::<(), rmdp_core::sets::SetError>(())
//! ```

pub mod dense;
pub mod dynamics;
// What the planners share with the sets. It is no part of the interface.
#[doc(hidden)]
pub mod kernel;
pub mod memory;
pub mod model;
pub mod parameter;
mod policy;
mod progress;
pub mod sets;
pub mod simulator;

pub use model::{Model, ModelBuilder, ModelError, Names, Objective, Start};
pub use policy::{DecisionRule, Policy, PolicyError};
pub use progress::{Observer, Progress, Stop};
pub use sets::UncertaintySet;
pub use {ndarray, rand};
