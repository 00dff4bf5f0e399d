//! The files that `benches/peers/task.py` reads. Arrays are bare little-endian numbers.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rmdp::core::Model;
use serde_json::json;
use tempfile::TempDir;

use super::{INTERVAL_RADIUS, ROUNDS};
use crate::harness::{DISCOUNT, TOLERANCE};

pub struct Task(TempDir);

impl Task {
    /// A folder with the parameters, and the answer that a peer must reproduce.
    pub fn new(answer: &[f64]) -> Result<Self> {
        Self::within(answer, TOLERANCE)
    }

    /// The same, with another `tolerance`.
    pub fn within(answer: &[f64], tolerance: f64) -> Result<Self> {
        let task = Self(TempDir::new()?);
        let parameters = json!({"discount": DISCOUNT, "tolerance": tolerance, "radius": INTERVAL_RADIUS, "rounds": ROUNDS});
        fs::write(task.folder().join("parameters.json"), parameters.to_string())?;
        task.write("answer", answer, f64::to_le_bytes)?;
        Ok(task)
    }

    /// Adds a model of costs. The peers know no terminal states, so those become free self-loops.
    pub fn with_model(self, model: &Model) -> Result<Self> {
        let (mut pair_starts, mut row_starts) = (vec![0], vec![0]);
        let (mut targets, mut probabilities, mut costs) = (vec![], vec![], vec![]);
        for state in 0..model.state_count() {
            let own = [u32::try_from(state)?];
            let rows = model
                .pairs(state)
                .map(|pair| (model.targets(pair), model.probabilities(pair), model.expected_cost(pair)));
            for (next, weights, cost) in
                rows.chain(model.is_terminal(state).then_some((&own[..], &[1.0][..], 0.0)))
            {
                targets.extend(next);
                probabilities.extend(weights);
                costs.push(cost);
                row_starts.push(i32::try_from(targets.len())?);
            }
            pair_starts.push(i32::try_from(costs.len())?);
        }
        self.write("pair_starts", &pair_starts, i32::to_le_bytes)?;
        self.write("row_starts", &row_starts, i32::to_le_bytes)?;
        self.write("targets", &targets, u32::to_le_bytes)?;
        self.write("probabilities", &probabilities, f64::to_le_bytes)?;
        self.write("costs", &costs, f64::to_le_bytes)?;
        Ok(self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    fn write<T: Copy, const N: usize>(&self, name: &str, array: &[T], bytes: fn(T) -> [u8; N]) -> Result<()> {
        Ok(fs::write(self.folder().join(name), array.iter().copied().flat_map(bytes).collect::<Vec<_>>())?)
    }
}
