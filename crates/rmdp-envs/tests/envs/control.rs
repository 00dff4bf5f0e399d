//! The control tasks against steps that Gymnasium 1.4 took, with its own constants and with others.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::simulator::{GenerativeModel, Observed};
use rmdp_envs::*;

/// The state, the action, the next state, its observation, the reward, and whether that is terminal.
type Recorded = (Vec<f64>, usize, Vec<f64>, Vec<f64>, f64, bool);

fn assert_steps<const N: usize>(name: &str, task: impl GenerativeModel<State = [f64; N]> + Observed) {
    let mut recorded: BTreeMap<String, Vec<Recorded>> =
        serde_json::from_str(include_str!("control.json")).unwrap();
    let is_near =
        |own: &[f64], other: &[f64], within| own.iter().zip(other).all(|(a, b)| (a - b).abs() < within);
    for (state, action, next, observation, reward, terminated) in recorded.remove(name).unwrap() {
        let step = task.sample(&state[..].try_into().unwrap(), action, &mut ChaCha8Rng::seed_from_u64(0));
        let mut seen = vec![0.0; observation.len()];
        task.observe(&step.next, &mut seen);
        // Gymnasium observes in single precision.
        assert!(
            is_near(&step.next, &next, 1e-9) && is_near(&seen, &observation, 1e-5),
            "{name} from {state:?}"
        );
        assert!((step.cost + reward).abs() < 1e-12 && step.terminated == terminated, "{name} from {state:?}");
    }
}

#[test]
fn mountain_car_steps_as_gymnasium_does() {
    assert_steps("mountain-car", MountainCar::default());
    assert_steps(
        "mountain-car-changed",
        MountainCar::new(MountainCarPhysics { force: 0.002, gravity: 0.003 }).unwrap(),
    );
}

#[test]
fn acrobot_steps_as_gymnasium_does() {
    assert_steps("acrobot", Acrobot::default());
    let physics =
        AcrobotPhysics { upper_mass: 1.5, lower_mass: 0.7, length: 1.2, ..AcrobotPhysics::default() };
    assert_steps("acrobot-changed", Acrobot::new(physics).unwrap());
}

#[test]
fn pendulum_steps_as_gymnasium_does() {
    assert_steps("pendulum", Pendulum::default());
    let physics = PendulumPhysics { gravity: 9.0, mass: 1.3, length: 0.8, ..PendulumPhysics::default() };
    assert_steps("pendulum-changed", Pendulum::new(physics).unwrap());
    assert!(
        Pendulum::new(PendulumPhysics { mass: 0.0, ..physics }).unwrap_err().to_string().contains("mass")
    );
}
