//! Gymnasium's CartPole.

use rand::{Rng, RngExt};
use rmdp_core::Objective;
use rmdp_core::simulator::{GenerativeModel, Observed, Simulator, Step};
use serde::{Deserialize, Serialize};

use crate::limits::check_constants;
use crate::{EnvError, Grid, Region};

const POSITION_LIMIT: f64 = 2.4;
const ANGLE_LIMIT: f64 = 12.0 * 2.0 * std::f64::consts::PI / 360.0;
/// Each coordinate of a start state is uniform within this of zero.
const START_SPREAD: f64 = 0.05;

/// The constants of a [`CartPole`], in SI units. The default is Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Physics {
    /// The acceleration of free fall.
    pub gravity: f64,
    /// The mass of the cart.
    pub cart_mass: f64,
    /// The mass of the pole.
    pub pole_mass: f64,
    /// Half the pole's length, as in Gymnasium.
    pub length: f64,
    /// The strength of a push.
    pub force: f64,
    /// The duration of a step.
    pub time_step: f64,
}

impl Default for Physics {
    fn default() -> Self {
        Self { gravity: 9.8, cart_mass: 1.0, pole_mass: 0.1, length: 0.5, force: 10.0, time_step: 0.02 }
    }
}

/// A pole balanced on a cart: Gymnasium's `CartPole-v1`, with no time limit.
///
/// The state is position, velocity, angle and angular velocity. Action 0 pushes left and 1 right.
/// A state is terminal beyond 2.4 m or 12°. Every step earns 1, the last one included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CartPole {
    physics: Physics,
}

impl CartPole {
    /// Gymnasium's limit on an episode's steps.
    pub const TIME_LIMIT: u64 = 500;

    /// A cart with other constants.
    ///
    /// # Errors
    /// Unless each is from 10⁻⁶ to 10⁶, which keeps the dynamics finite. Gravity and force may be 0.
    pub fn new(physics: Physics) -> Result<Self, EnvError> {
        let Physics { gravity, cart_mass, pole_mass, length, force, time_step } = physics;
        let positive = [
            ("cart-mass", cart_mass),
            ("pole-mass", pole_mass),
            ("length", length),
            ("time-step", time_step),
        ];
        check_constants([("gravity", gravity), ("force", force)], positive)?;
        Ok(Self { physics })
    }

    /// Its constants.
    pub fn physics(&self) -> Physics {
        self.physics
    }

    /// The box ±(2.4, 2, 0.209, 2), in which a balanced pole stays. None of it is terminal.
    pub fn region() -> Region<4> {
        let high = [POSITION_LIMIT, 2.0, 0.209, 2.0];
        Region::new(high.map(|bound| -bound), high).expect("the box has volume")
    }

    /// 3×3×6×6 cells over [`region`](Self::region), enough for a table to balance the pole.
    pub fn grid() -> Grid<4> {
        Grid::new(Self::region(), [3, 3, 6, 6]).expect("the grid is small")
    }

    /// One explicit Euler step: positions advance with the old velocities.
    fn advance(&self, &[position, velocity, angle, spin]: &[f64; 4], action: usize) -> [f64; 4] {
        let Physics { gravity, cart_mass, pole_mass, length, force, time_step } = self.physics;
        let (mass, moment) = (cart_mass + pole_mass, pole_mass * length);
        let (sin, cos) = angle.sin_cos();
        let thrust = ([-force, force][action] + moment * spin * spin * sin) / mass;
        let angular = (gravity * sin - cos * thrust) / (length * (4.0 / 3.0 - pole_mass * cos * cos / mass));
        let linear = thrust - moment * angular * cos / mass;
        [
            position + time_step * velocity,
            velocity + time_step * linear,
            angle + time_step * spin,
            spin + time_step * angular,
        ]
    }
}

fn is_live(&[position, _, angle, _]: &[f64; 4]) -> bool {
    position.abs() <= POSITION_LIMIT && angle.abs() <= ANGLE_LIMIT
}

impl Simulator for CartPole {
    type State = [f64; 4];

    fn action_count(&self) -> usize {
        2
    }

    #[inline]
    fn actions(&self, state: &[f64; 4]) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..if is_live(state) { 2 } else { 0 }
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Observed for CartPole {
    fn observation_size(&self) -> usize {
        4
    }

    fn observe(&self, state: &[f64; 4], out: &mut [f64]) {
        out.copy_from_slice(state);
    }
}

impl GenerativeModel for CartPole {
    fn start(&self, rng: &mut impl Rng) -> [f64; 4] {
        std::array::from_fn(|_| rng.random_range(-START_SPREAD..START_SPREAD))
    }

    /// # Panics
    /// If `action` is neither 0 nor 1.
    #[inline]
    fn sample(&self, state: &[f64; 4], action: usize, _rng: &mut impl Rng) -> Step<[f64; 4]> {
        let next = self.advance(state, action);
        Step { next, cost: -1.0, terminated: !is_live(&next), truncated: false }
    }
}
