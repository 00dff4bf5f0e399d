//! Learns from a simulator written outside the library. It needs `rmdp-learning` alone.

use rmdp_learning::rand::{Rng, RngExt};
use rmdp_learning::rmdp_core::sets::KullbackLeibler;
use rmdp_learning::rmdp_core::simulator::{Episodes, GenerativeModel, Simulator, Step, Tabular};
use rmdp_learning::rmdp_planning::Criterion;
use rmdp_learning::{Estimate, LearnError, PlugIn, QLearning, Robust, TabularLearner, Training};

const ACTIONS: [&str; 2] = ["run", "service"];
const WORN: usize = 1;

/// A machine wears out on a tenth of its runs, and then costs 1 a step. A service costs 3.
struct Machine;

impl Simulator for Machine {
    type State = usize;

    // If some states are terminal, also implement `actions`, and give them none.
    fn action_count(&self) -> usize {
        ACTIONS.len()
    }
}

impl Tabular for Machine {
    fn state_count(&self) -> usize {
        2
    }
}

// A simulator that cannot be put in any state implements `Environment`, with `reset` and `step`.
impl GenerativeModel for Machine {
    fn start(&self, _: &mut impl Rng) -> usize {
        0
    }

    fn sample(&self, &state: &usize, action: usize, rng: &mut impl Rng) -> Step<usize> {
        let (next, cost) = match (ACTIONS[action], state) {
            ("service", _) => (0, 3.0),
            (_, WORN) => (WORN, 1.0),
            _ => (usize::from(rng.random_bool(0.1)), 0.0),
        };
        Step { next, cost, terminated: false, truncated: false }
    }
}

fn report(set: &str, estimate: &Estimate, exact: f64) {
    let (action, value) = (estimate.rule.action(WORN).map_or("", |a| ACTIONS[a]), estimate.values[WORN]);
    println!("{set}: {action} a worn machine, at a worst-case cost of {value:.2}");
    assert!((value - exact).abs() < 0.02 * exact);
}

fn main() -> Result<(), LearnError> {
    // Along trajectories. If nature often undoes a service, it is cheaper to run the worn machine for ever.
    for (radius, exact) in [(0.0, 0.57 / 0.109), (0.3, 10.0)] {
        let mut episodes = Episodes::new(Machine);
        let mut training = Training::new(QLearning::new(&episodes, 0.9)?.with_contamination(radius)?, 1, 0);
        let estimate = training.run_to(&mut episodes, 1_000_000)?.estimate(&episodes)?;
        report(&format!("contamination {radius}"), &estimate, exact);
    }

    // From any pair, under any set. This one lets nature double the chance of wear.
    let set = KullbackLeibler::new(0.2 * 2.0_f64.ln() + 0.8 * (0.8_f64 / 0.9).ln())?;
    let mut robust = Robust::new(Machine, &set)?;
    let mut training = Training::new(PlugIn::new(&Machine, Criterion::Discounted { discount: 0.9 })?, 1, 0);
    report("KL", &training.run_to(&mut robust, 400_000)?.estimate(&robust)?, 0.84 / 0.118);
    Ok(())
}
