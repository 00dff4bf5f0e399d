//! Average-cost planning on sparse Garnet models.

pub mod error;
pub mod robustness;

use anyhow::{Result, ensure};
use rand::Rng;
use rmdp::core::sets::{Contamination, KullbackLeibler, TotalVariation};
use rmdp::core::{Model, UncertaintySet};
use rmdp::envs::Garnet;
use rmdp::planning::{Problem, Solver};

const MODELS: u64 = 100;
/// States, actions and successors. With few successors, actions differ in how much nature can harm.
const SHAPE: (usize, usize, usize) = (50, 8, 3);

fn garnet(rng: &mut impl Rng) -> Result<Model> {
    Ok(Garnet::new(SHAPE.0, SHAPE.1, SHAPE.2)?.model(rng)?)
}

fn models() -> String {
    format!("{MODELS} Garnet {}x{}x{} models", SHAPE.0, SHAPE.1, SHAPE.2)
}

fn sets() -> Result<[(&'static str, Box<dyn UncertaintySet>); 3]> {
    Ok([
        ("contamination:0.4", Box::new(Contamination::new(0.4)?)),
        ("tv:0.3", Box::new(TotalVariation::new(0.3)?)),
        ("kl:0.5", Box::new(KullbackLeibler::new(0.5)?)),
    ])
}

/// Each state's worst-case gain, by the default method.
fn gains(problem: &Problem<'_>) -> Result<Vec<f64>> {
    let solution = Solver::new().tolerance(1e-11).solve(problem)?;
    ensure!(solution.converged(), "the solve {}", solution.stop);
    Ok(solution.values)
}
