//! Models written as a function: a state and an action give some outcomes, each a next state with a payoff.
//!
//! From [`Dynamics`], [`explore`] stores the states that can be reached, and [`Simulation`] samples them. If the states are
//! [`Indexed`], a [`GeneratedModel`] is solved without being stored.
//!
//! ```
//! use rmdp_core::dynamics::{Dynamics, Outcome, explore};
//!
//! /// Up to 3 units are in stock, and the demand is 0, 1 or 2.
//! struct Shop;
//!
//! impl Dynamics for Shop {
//!     type State = u32;
//!     type Action = u32;
//!
//!     fn start(&self) -> u32 {
//!         0
//!     }
//!
//!     fn actions(&self) -> Vec<u32> {
//!         vec![0, 1, 2]
//!     }
//!
//!     fn allows(&self, stock: &u32, order: &u32) -> bool {
//!         stock + order <= 3
//!     }
//!
//!     fn outcomes(&self, &stock: &u32, &order: &u32, mut add: impl FnMut(Outcome<u32>)) {
//!         for (demand, probability) in [(0, 0.2), (1, 0.5), (2, 0.3)] {
//!             let sold = u32::min(demand, stock + order);
//!             add(Outcome { next: stock + order - sold, probability, payoff: f64::from(order + 4 * (demand - sold)) });
//!         }
//!     }
//! }
//!
//! let (model, states) = explore(&Shop, 1000)?;
//! assert_eq!((states, model.pair_count()), (vec![0, 1, 2, 3], 9));
//! # Ok::<(), rmdp_core::ModelError>(())
//! ```

mod explore;
mod generated;
mod outline;
mod rows;
mod simulation;
#[cfg(test)]
mod tests;
mod window;

use std::fmt::Debug;

pub use explore::explore;
pub use generated::GeneratedModel;
pub use simulation::Simulation;
#[doc(hidden)]
pub use window::Window;

use crate::Objective;

/// One thing that may follow from a state and an action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome<State> {
    /// Where it leads.
    pub next: State,
    /// Its nominal probability.
    pub probability: f64,
    /// Its cost, or under [`Objective::Maximize`] its reward.
    pub payoff: f64,
}

/// The law `s′ = f(s, a, w)` with the payoff `c(s, a, w)`, for a disturbance `w` that takes finitely many values.
///
/// Each `w` is an outcome, so a set around a row is a set around the distribution of `w`, chosen afresh for each pair.
/// Every method must give the same answer each time.
pub trait Dynamics {
    /// A state, of any type.
    type State: Clone + Debug;
    /// An action, of any type.
    type Action: Debug;

    /// The state in which play starts.
    fn start(&self) -> Self::State;

    /// All actions, in the order in which policies number them.
    fn actions(&self) -> Vec<Self::Action>;

    /// Whether `state` offers `action`. One that offers none is terminal. By default it offers all.
    fn allows(&self, _state: &Self::State, _action: &Self::Action) -> bool {
        true
    }

    /// Hands `add` each outcome of an allowed action. There are at most 2²⁴, and their probabilities sum to 1.
    ///
    /// Those of probability 0 are dropped, and those with the same next state and payoff add up. They may come in any
    /// order, but ascending by the next state's index and then by cost is fastest.
    fn outcomes(&self, state: &Self::State, action: &Self::Action, add: impl FnMut(Outcome<Self::State>));

    /// Whether the payoffs are costs, as by default, or rewards.
    fn objective(&self) -> Objective {
        Objective::Minimize
    }

    /// A state's name in results and errors, which no other may have. By default it is the debug form.
    fn state_name(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }

    /// The same for an action.
    fn action_name(&self, action: &Self::Action) -> String {
        format!("{action:?}")
    }
}

/// Dynamics whose states are numbered, so that none need be looked up.
pub trait Indexed: Dynamics {
    /// The number of states.
    fn state_count(&self) -> usize;

    /// The state with an `index` below the count.
    fn state(&self, index: usize) -> Self::State;

    /// The inverse of [`state`](Self::state), or `None` for a state out of range.
    fn index(&self, state: &Self::State) -> Option<usize>;
}
