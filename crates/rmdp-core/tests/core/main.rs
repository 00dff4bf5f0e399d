//! Tests of the models, policies and uncertainty sets.

mod case;
mod conic;
mod laws;
mod model;
mod wasserstein;
