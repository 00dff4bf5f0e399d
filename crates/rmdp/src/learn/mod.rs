//! From plain options to a learner at work on a simulator.
//!
//! A [`LearnRequest`] and a model make a [`Study`], whose [`Runs`] learn, save and resume.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use rmdp::ModelOptions;
//! use rmdp::learn::LearnRequest;
//!
//! let mut request = LearnRequest::new("mlmc-q".parse()?);
//! request.criterion.discount = Some(0.9);
//! request.set.choice = Some("kl:0.1".parse()?);
//!
//! let study = request.load(&ModelOptions::new("recycling-robot"), None)?;
//! let mut runs = study.runs()?;
//! runs.learn(200_000, false, |_| ControlFlow::Continue(()))?;
//! let (learned, exact) = (runs.learned()?.overall.estimate.value, study.exact()?.unwrap());
//! assert!((learned / exact - 1.0).abs() < 0.05);
//! # Ok::<(), rmdp::Error>(())
//! ```

mod algorithm;
mod cart_pole;
mod checkpoint;
mod deep;
mod learned;
mod learners;
mod live;
mod mean;
mod options;
mod run;
mod runs;
mod settings;
mod study;

pub use algorithm::{Algorithm, Representation, parse_parameterization};
pub use learned::{CurvePoint, Learned, LearnedTable};
pub use live::LiveRuns;
pub use mean::Mean;
pub use options::{BehaviourPolicy, LearnRequest, sample_count};
pub use run::Outcome;
pub use runs::{Runs, next_mark};
pub use study::Study;
