//! The files that `benches/peers/task.py` reads. Arrays are bare little-endian numbers.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use rmdp_core::Model;
use serde_json::json;
use tempfile::TempDir;

use super::{INTERVAL_RADIUS, ROUNDS};
use crate::harness::{DISCOUNT, TOLERANCE};

pub struct Task(TempDir);

impl Task {
    /// A folder with the parameters, and the answer that a peer must reproduce.
    pub fn new(answer: &[f64]) -> Result<Self> {
        let task = Self(TempDir::new()?);
        let parameters = json!({"discount": DISCOUNT, "tolerance": TOLERANCE, "radius": INTERVAL_RADIUS, "rounds": ROUNDS});
        fs::write(task.folder().join("parameters.json"), parameters.to_string())?;
        task.write("answer", answer, f64::to_le_bytes)?;
        Ok(task)
    }

    /// Adds a model of costs. The peers know no terminal states, so those become free self-loops.
    pub fn with_model(self, model: &Model) -> Result<Self> {
        let actions = model.actions().len();
        let (mut row_starts, mut targets, mut probabilities, mut costs) = (vec![0], vec![], vec![], vec![]);
        for state in 0..model.state_count() {
            for action in 0..actions {
                if let Some(pair) = model.pair(state, action) {
                    targets.extend(model.targets(pair));
                    probabilities.extend(model.probabilities(pair));
                    costs.push(model.expected_cost(pair));
                } else {
                    ensure!(model.is_terminal(state), "state {state} lacks action {action}");
                    targets.push(u32::try_from(state)?);
                    probabilities.push(1.0);
                    costs.push(0.0);
                }
                row_starts.push(i32::try_from(targets.len())?);
            }
        }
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
