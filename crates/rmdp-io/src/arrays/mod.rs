//! Models to and from dense arrays in memory, in pymdptoolbox's and QuantEcon's layouts.
//!
//! With as many states as actions, `P[a, s, t]` and `Q[s, a, t]` have the same shape, so the caller
//! names the layout. Views may have any strides. Only positive probabilities become listed
//! transitions.
//!
//! ```
//! use ndarray::array;
//! use rmdp_io::arrays::{ArrayOptions, from_quantecon};
//!
//! let q = array![[[0.5, 0.5], [0.0, 1.0]], [[0.0, 1.0], [0.5, 0.5]]];
//! let r = array![[5.0, 10.0], [-1.0, f64::NEG_INFINITY]];
//! let model = from_quantecon(q.view(), r.view(), &ArrayOptions::default())?;
//! assert_eq!(model.pair_count(), 3);
//! # Ok::<(), rmdp_io::arrays::ArrayError>(())
//! ```

mod export;
mod import;

use rmdp_core::memory::OutOfMemory;
use rmdp_core::model::Place;
use rmdp_core::{Model, ModelError, Objective};

pub use export::{Pairs, to_mdptoolbox, to_quantecon, to_quantecon_pairs};
pub use import::{from_mdptoolbox, from_quantecon, from_quantecon_pairs};

/// What the arrays do not say.
#[derive(Clone, Copy, Debug)]
pub struct ArrayOptions<'a> {
    /// Whether `R` holds rewards, as it does by default, or costs.
    pub objective: Objective,
    /// Rescales every row to sum to 1.
    pub normalize: bool,
    /// States that end an episode. Their rows are not read.
    pub terminal: &'a [usize],
}

impl Default for ArrayOptions<'_> {
    fn default() -> Self {
        Self { objective: Objective::Maximize, normalize: false, terminal: &[] }
    }
}

/// Why arrays make no model, or a model does not fit a layout.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum ArrayError {
    #[error("{array} has shape {shape:?}, and this layout needs {expected}")]
    Shape { array: &'static str, shape: Vec<usize>, expected: String },
    #[error("state {state} has no available action")]
    NoAction { state: usize },
    #[error("state {state}, action {action} is given twice")]
    RepeatedPair { state: usize, action: usize },
    #[error("state '{state}' lacks some actions, and pymdptoolbox's layout needs all; QuantEcon's does not")]
    MissingAction { state: String },
    #[error(
        "{place} lists a successor with probability 0, which nature may use and a dense array cannot mark"
    )]
    ListedZero { place: Place },
    #[error(
        "{place}: the cost or reward depends on the next state, and the mean that QuantEcon's layout \
         holds would change the robust answer"
    )]
    SuccessorPayoff { place: Place },
    #[error(
        "{place} has outcomes that share a next state, which this format cannot hold apart, and their \
         mean would change the robust answer"
    )]
    SharedTarget { place: Place },
    #[error("the model's rows depend on the step, which this format cannot hold")]
    Steps,
    #[error("the model has durations, which this format cannot hold")]
    Durations,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Checks that the model has one number for each state, action and next state, as a matrix does.
pub(crate) fn check_plain(model: &Model) -> Result<(), ArrayError> {
    let shares_target = |&pair: &usize| !model.targets(pair).is_sorted_by(|a, b| a < b);
    match (0..model.pair_count()).find(shares_target) {
        Some(pair) => Err(ArrayError::SharedTarget { place: model.place(pair) }),
        None if model.last_step().is_some() => Err(ArrayError::Steps),
        None if model.durations().is_some() => Err(ArrayError::Durations),
        None => Ok(()),
    }
}
