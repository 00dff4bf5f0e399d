//! Runs the planning example's own set through RVI Q-learning, and checks it against the planner.

#[path = "../../rmdp-planning/examples/custom_set/second_draw.rs"]
mod second_draw;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::simulator::Sampler;
use rmdp_envs::Garnet;
use rmdp_learning::{MultilevelQLearning, Robust, TabularLearner, Training};
use rmdp_planning::{Criterion, Problem, Solver};
use second_draw::SecondDraw;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Garnet::new(8, 3, 4)?.model(&mut ChaCha8Rng::seed_from_u64(0))?.with_expected_costs();
    for malice in [0.0, 1.0] {
        let set = SecondDraw { malice };
        let mut robust = Robust::new(Sampler::new(&model), &set)?;
        let mut training =
            Training::new(MultilevelQLearning::new(robust.simulator(), Criterion::AVERAGE)?, 1, 0);
        let learned = training.run_to(&mut robust, 5_000_000)?.estimate(&robust)?.values[0];
        let exact = Solver::new().solve(&Problem::new(&model, &set, Criterion::AVERAGE)?)?.values[0];
        println!("malice {malice}: a worst-case average cost of {learned:.4}, and exactly {exact:.4}");
        assert!((learned - exact).abs() < 0.02 * exact.abs());
    }
    Ok(())
}
