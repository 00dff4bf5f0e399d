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

mod builtin;
mod error;
mod frozen_lake;
mod garnet;
mod inventory;
mod lattice;
mod limits;
mod machine_replacement;
mod recycling_robot;
mod settings;
mod slippery_grid;

pub use builtin::Builtin;
pub use error::EnvError;
pub use frozen_lake::{FrozenLake, Tile};
pub use garnet::Garnet;
pub use inventory::Inventory;
pub use machine_replacement::MachineReplacement;
pub use recycling_robot::RecyclingRobot;
pub use slippery_grid::SlipperyGrid;
