//! Gymnasium's MountainCar.

use rand::{Rng, RngExt};
use rmdp_core::Objective;
use rmdp_core::simulator::{GenerativeModel, Observed, Simulator, Step};
use serde::{Deserialize, Serialize};

use crate::limits::check_constants;
use crate::{EnvError, Region};

const TRACK: [f64; 2] = [-1.2, 0.6];
const GOAL: f64 = 0.5;
const TOP_SPEED: f64 = 0.07;

/// The constants of a [`MountainCar`]. The default is Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MountainCarPhysics {
    /// What the engine adds to the velocity in a step: 0.001.
    pub force: f64,
    /// What the steepest slope adds: 0.0025.
    pub gravity: f64,
}

impl Default for MountainCarPhysics {
    fn default() -> Self {
        Self { force: 0.001, gravity: 0.0025 }
    }
}

/// A car that must swing out of a valley: Gymnasium's `MountainCar-v0`, with no time limit.
///
/// The state is position and velocity. Actions 0, 1 and 2 drive left, coast and drive right. A state is terminal from
/// position 0.5 on, unless the car is rolling back. Every step earns −1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MountainCar {
    physics: MountainCarPhysics,
}

impl MountainCar {
    /// Gymnasium's limit on an episode's steps.
    pub const TIME_LIMIT: u64 = 200;

    /// A car with other constants.
    ///
    /// # Errors
    /// Unless each is from 0 to 10⁶.
    pub fn new(physics: MountainCarPhysics) -> Result<Self, EnvError> {
        check_constants([("force", physics.force), ("gravity", physics.gravity)], [])?;
        Ok(Self { physics })
    }

    /// Its constants.
    pub fn physics(&self) -> MountainCarPhysics {
        self.physics
    }

    /// The box of all its states.
    pub fn region() -> Region<2> {
        Region::new([TRACK[0], -TOP_SPEED], [TRACK[1], TOP_SPEED]).expect("the box has volume")
    }
}

fn is_live(&[position, velocity]: &[f64; 2]) -> bool {
    position < GOAL || velocity < 0.0
}

impl Simulator for MountainCar {
    type State = [f64; 2];

    fn action_count(&self) -> usize {
        3
    }

    fn actions(&self, state: &[f64; 2]) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..if is_live(state) { 3 } else { 0 }
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Observed for MountainCar {
    fn observation_size(&self) -> usize {
        2
    }

    fn observe(&self, state: &[f64; 2], out: &mut [f64]) {
        out.copy_from_slice(state);
    }
}

impl GenerativeModel for MountainCar {
    fn start(&self, rng: &mut impl Rng) -> [f64; 2] {
        [rng.random_range(-0.6..-0.4), 0.0]
    }

    #[inline]
    fn sample(&self, &[position, velocity]: &[f64; 2], action: usize, _: &mut impl Rng) -> Step<[f64; 2]> {
        let push = (action as f64 - 1.0) * self.physics.force - self.physics.gravity * (3.0 * position).cos();
        let velocity = (velocity + push).clamp(-TOP_SPEED, TOP_SPEED);
        let position = (position + velocity).clamp(TRACK[0], TRACK[1]);
        let next = [position, if position == TRACK[0] { velocity.max(0.0) } else { velocity }];
        Step { next, cost: 1.0, terminated: !is_live(&next), truncated: false }
    }
}
