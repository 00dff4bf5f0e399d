//! Gymnasium's Pendulum, with a few torques.

use std::f64::consts::{PI, TAU};

use rand::{Rng, RngExt};
use rmdp_core::Objective;
use rmdp_core::simulator::{GenerativeModel, Observed, Simulator, Step};
use serde::{Deserialize, Serialize};

use crate::EnvError;
use crate::limits::{check_constants, check_count};

const TOP_SPEED: f64 = 8.0;
const MOST_TORQUES: usize = 1001;

/// The constants of a [`Pendulum`], in SI units. The default is Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendulumPhysics {
    /// The acceleration of free fall: 10.
    pub gravity: f64,
    /// The mass of the rod: 1.
    pub mass: f64,
    /// Its length: 1.
    pub length: f64,
    /// The largest torque: 2.
    pub torque: f64,
    /// The number of actions, whose torques are evenly spaced from the least to the largest: 5.
    pub torques: usize,
    /// The duration of a step: 0.05.
    pub time_step: f64,
}

impl Default for PendulumPhysics {
    fn default() -> Self {
        Self { gravity: 10.0, mass: 1.0, length: 1.0, torque: 2.0, torques: 5, time_step: 0.05 }
    }
}

/// A rod to swing up and hold upright: Gymnasium's `Pendulum-v1`, with a few torques and no time limit.
///
/// The state is the angle `θ` from upright and its rate `ω`, and is observed as `cos θ, sin θ, ω`. A step under the
/// torque `u` earns `−(θ² + 0.1 ω² + 0.001 u²)`, with `θ` taken between `−π` and `π`. No state is terminal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pendulum {
    physics: PendulumPhysics,
}

impl Pendulum {
    /// Gymnasium's limit on an episode's steps.
    pub const TIME_LIMIT: u64 = 200;

    /// A pendulum with other constants.
    ///
    /// # Errors
    /// Unless there are 2 to 1001 torques, and each constant is from 10⁻⁶ to 10⁶. Gravity and the torque may be 0.
    pub fn new(physics: PendulumPhysics) -> Result<Self, EnvError> {
        let PendulumPhysics { gravity, mass, length, torque, torques, time_step } = physics;
        check_count("torques", torques, 2..=MOST_TORQUES)?;
        check_constants(
            [("gravity", gravity), ("torque", torque)],
            [("mass", mass), ("length", length), ("time-step", time_step)],
        )?;
        Ok(Self { physics })
    }

    /// Its constants.
    pub fn physics(&self) -> PendulumPhysics {
        self.physics
    }
}

impl Simulator for Pendulum {
    type State = [f64; 2];

    fn action_count(&self) -> usize {
        self.physics.torques
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Observed for Pendulum {
    fn observation_size(&self) -> usize {
        3
    }

    fn observe(&self, &[angle, spin]: &[f64; 2], out: &mut [f64]) {
        out.copy_from_slice(&[angle.cos(), angle.sin(), spin]);
    }
}

impl GenerativeModel for Pendulum {
    fn start(&self, rng: &mut impl Rng) -> [f64; 2] {
        [rng.random_range(-PI..PI), rng.random_range(-1.0..1.0)]
    }

    /// One semi-implicit Euler step: the angle advances with the new rate.
    #[inline]
    fn sample(&self, &[angle, spin]: &[f64; 2], action: usize, _: &mut impl Rng) -> Step<[f64; 2]> {
        let PendulumPhysics { gravity, mass, length, torque, torques, time_step } = self.physics;
        let torque = torque * (2.0 * action as f64 / (torques - 1) as f64 - 1.0);
        let tilt = (angle + PI).rem_euclid(TAU) - PI;
        let cost = tilt * tilt + 0.1 * spin * spin + 0.001 * torque * torque;
        let acceleration = 1.5 * gravity / length * angle.sin() + 3.0 * torque / (mass * length * length);
        let spin = (spin + time_step * acceleration).clamp(-TOP_SPEED, TOP_SPEED);
        Step { next: [angle + time_step * spin, spin], cost, terminated: false, truncated: false }
    }
}
