//! Named Markov decision processes: benchmarks, textbook problems and random models.
//!
//! Each is a small struct of parameters whose `model` method gives an [`rmdp_core::Model`].
//! [`Builtin`] reads any of them from a short text.
//!
//! ```
//! use rmdp_envs::{Builtin, FrozenLake};
//!
//! let lake = FrozenLake::from_map(["SFF", "FHG"])?.with_slip(0.2)?.model()?;
//! assert_eq!(lake.state_count(), 6);
//! assert!(lake.is_terminal(4));
//!
//! let garnet = "garnet:100x4x5".parse::<Builtin>()?.model(0)?;
//! assert_eq!(garnet.transition_count(), 2000);
//! # Ok::<(), rmdp_envs::EnvError>(())
//! ```
//!
//! [`CartPole`], [`MountainCar`], [`Acrobot`] and [`Pendulum`] have continuous states, so they are
//! [simulators](rmdp_core::simulator) with no table. Learners see one as it is observed, through a [`Grid`], or through [`Tiles`], [`Fourier`] or [`Scaled`] features.
//!
//! ```
//! use rmdp_envs::rmdp_core::simulator::{Episodes, Tabular};
//! use rmdp_envs::{CartPole, Discretised, PerturbedTransitions};
//!
//! let jumpy = PerturbedTransitions::new(CartPole::default(), 0.05, CartPole::region())?;
//! let cells = Discretised::new(Episodes::new(jumpy).with_time_limit(200), CartPole::grid());
//! assert_eq!(cells.state_count(), 3 * 3 * 6 * 6 + 1);
//! # Ok::<(), rmdp_envs::EnvError>(())
//! ```
//!
//! The crates in its interface are re-exported, so that this one is the only dependency needed.

mod acrobot;
mod builtin;
mod cart_pole;
mod error;
mod featured;
mod features;
mod frozen_lake;
mod garnet;
mod grid;
mod gridworld;
mod invasive_species;
mod inventory;
mod lattice;
mod limits;
mod machine_replacement;
mod mountain_car;
mod pendulum;
mod perishable;
mod perturbed;
mod recycling_robot;
mod region;
mod settings;
mod slippery_grid;

pub use acrobot::{Acrobot, AcrobotPhysics};
pub use builtin::Builtin;
pub use cart_pole::{CartPole, Physics};
pub use error::EnvError;
pub use featured::FeaturedModel;
pub use features::{Fourier, Scaled, Tiles};
pub use frozen_lake::{FrozenLake, Tile};
pub use garnet::Garnet;
pub use grid::{Discretised, Grid};
pub use gridworld::Gridworld;
pub use invasive_species::{InvasiveSpecies, ObservedSpecies};
pub use inventory::Inventory;
pub use machine_replacement::MachineReplacement;
pub use mountain_car::{MountainCar, MountainCarPhysics};
pub use pendulum::{Pendulum, PendulumPhysics};
pub use perishable::Perishable;
pub use perturbed::{PerturbedObservations, PerturbedTransitions};
pub use recycling_robot::RecyclingRobot;
pub use region::Region;
pub use slippery_grid::SlipperyGrid;

pub use {rand, rmdp_core};
