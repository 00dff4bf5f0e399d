//! Tests of the models, policies and uncertainty sets.

mod avoid;
mod case;
mod conic;
mod laws;
mod model;
mod wasserstein;
