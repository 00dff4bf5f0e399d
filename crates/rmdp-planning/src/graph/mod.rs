//! Which states can reach which: components, end components and attractors.
//!
//! Whether nature can remove an edge or add one is asked of its set, in [`Moves`].

mod attractor;
mod components;
mod end_components;
mod moves;
mod steering;
#[cfg(test)]
mod tests;
mod worklist;

pub(crate) use attractor::{Attractor, Goal, UNRANKED};
pub(crate) use components::{Adjacency, Components, NO_COMPONENT};
pub(crate) use end_components::EndComponents;
pub(crate) use moves::Moves;
