//! The samples a second of `deep-q`, against Stable-Baselines3's ordinary DQN.

use std::fs;
use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use rmdp::ModelOptions;
use rmdp::learn::{Algorithm, LearnRequest};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{DISCOUNT, at_least, sized, table};

/// Each built-in, with Gymnasium's name for it.
const SIMULATORS: [(&str, &str); 4] = [
    ("cartpole", "CartPole-v1"),
    ("acrobot", "Acrobot-v1"),
    ("mountaincar", "MountainCar-v0"),
    ("pendulum", "Pendulum-v1"),
];
const SETS: [&str; 6] =
    ["nominal", "contamination:0.01", "wasserstein:0.001", "tv:0.01", "cvar:0.9", "kl:0.1"];
/// Neither side is timed until it has begun to update.
const WARM_UP: u64 = 2000;

pub fn run() -> Result<()> {
    let (python, samples) = (Python::with(&["stable-baselines3", "gymnasium>=1.2.1"])?, sized(20_000, 500));
    let columns = [&["Simulator", "Peer", "Its samples a second"], &SETS[..]].concat();
    table("`deep-q`'s samples a second on one thread, as a multiple of the peer's (target 5)", &columns);
    for (name, theirs) in SIMULATORS {
        let task = Task::new(&[])?;
        fs::write(task.folder().join("problem"), format!("{theirs} {samples}"))?;
        let (mut ours, mut timings) = ([f64::INFINITY; SETS.len()], Vec::new());
        for _ in 0..ROUNDS {
            for (fastest, set) in ours.iter_mut().zip(SETS) {
                *fastest = fastest.min(seconds(name, set, samples)?);
            }
            timings.push(python.time("stable_baselines3", &task)?);
        }
        timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let (peer, ratios) = (&timings[0], ours.map(|seconds| at_least(timings[0].seconds / seconds, 5.0)));
        let rate = samples as f64 / peer.seconds;
        println!("| `{name}` | {}, {} | {rate:.0} | {} |", peer.program, peer.setting, ratios.join(" | "));
    }
    Ok(())
}

fn seconds(simulator: &str, set: &str, samples: u64) -> Result<f64> {
    let mut request = LearnRequest::new(Algorithm::DeepQ);
    (request.criterion.discount, request.set.choice) = (Some(DISCOUNT), Some(set.parse()?));
    let study = request.load(&ModelOptions::new(simulator), None)?;
    let mut runs = study.runs()?;
    runs.learn(WARM_UP, false, |_| ControlFlow::Continue(()))?;
    let start = Instant::now();
    runs.learn(WARM_UP + samples, false, |_| ControlFlow::Continue(()))?;
    Ok(start.elapsed().as_secs_f64())
}
