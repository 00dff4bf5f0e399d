//! Defines an uncertainty set outside the library, and solves with it.

mod second_draw;

use rmdp_core::{ModelBuilder, Objective};
use rmdp_planning::{Criterion, Problem, Solver};
use second_draw::SecondDraw;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The shortcut costs 1 and fails half the time. The road costs 2.2 and always arrives.
    let mut builder = ModelBuilder::new(["away", "home"], ["shortcut", "road"], Objective::Minimize)?;
    builder.transition(0, 0, 0, 0.5, 1.0)?.transition(0, 0, 1, 0.5, 1.0)?.transition(0, 1, 1, 1.0, 2.2)?;
    let model = builder.build()?;

    for (malice, expected) in [(0.0, 1.0 / 0.55), (0.2, 1.0 / 0.505), (1.0, 2.2)] {
        let set = SecondDraw { malice };
        let solution =
            Solver::new().solve(&Problem::new(&model, &set, Criterion::Discounted { discount: 0.9 })?)?;
        let action = model.actions().get(solution.policy.action(0).ok_or("no action")?);
        println!("malice {malice}: take the {action}, at a worst-case cost of {:.4}", solution.values[0]);
        assert!((solution.values[0] - expected).abs() < 1e-7);
    }
    Ok(())
}
