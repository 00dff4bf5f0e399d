//! Gymnasium's Acrobot.

use std::f64::consts::{PI, TAU};

use rand::{Rng, RngExt};
use rmdp_core::Objective;
use rmdp_core::simulator::{GenerativeModel, Observed, Simulator, Step};
use serde::{Deserialize, Serialize};

use crate::EnvError;
use crate::limits::check_constants;

const TOP_SPEEDS: [f64; 2] = [4.0 * PI, 9.0 * PI];
/// Each coordinate of a start state is uniform within this of zero.
const START_SPREAD: f64 = 0.1;
const TIME_STEP: f64 = 0.2;
/// From each link's pivot to its centre of mass, and its moment of inertia there.
const CENTRE: f64 = 0.5;
const INERTIA: f64 = 1.0;

/// The constants of an [`Acrobot`], in SI units. The default is Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcrobotPhysics {
    /// The acceleration of free fall: 9.8.
    pub gravity: f64,
    /// The mass of the link at the fixed pivot: 1.
    pub upper_mass: f64,
    /// That of the other: 1.
    pub lower_mass: f64,
    /// The length of the upper link: 1.
    pub length: f64,
    /// The torque at the joint between them: 1.
    pub torque: f64,
}

impl Default for AcrobotPhysics {
    fn default() -> Self {
        Self { gravity: 9.8, upper_mass: 1.0, lower_mass: 1.0, length: 1.0, torque: 1.0 }
    }
}

/// Two links that must swing their tip above a bar: Gymnasium's `Acrobot-v1`, with no time limit.
///
/// The state is the upper link's angle `θ₁` from hanging, the joint's angle `θ₂`, and their rates. It is observed as the
/// cosine and sine of each angle, and the rates. Actions 0, 1 and 2 apply the torque one way, not at all, and the other
/// way. A state is terminal if `−cos θ₁ − cos(θ₁ + θ₂) > 1`. Every step earns −1, except the one that ends there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Acrobot {
    physics: AcrobotPhysics,
}

impl Acrobot {
    /// Gymnasium's limit on an episode's steps.
    pub const TIME_LIMIT: u64 = 500;

    /// An acrobot with other constants.
    ///
    /// # Errors
    /// Unless each is from 10⁻⁶ to 10⁶. Gravity and the torque may be 0.
    pub fn new(physics: AcrobotPhysics) -> Result<Self, EnvError> {
        let AcrobotPhysics { gravity, upper_mass, lower_mass, length, torque } = physics;
        let positive = [("upper-mass", upper_mass), ("lower-mass", lower_mass), ("length", length)];
        check_constants([("gravity", gravity), ("torque", torque)], positive)?;
        Ok(Self { physics })
    }

    /// Its constants.
    pub fn physics(&self) -> AcrobotPhysics {
        self.physics
    }

    /// The rate of change of a state, from `M θ″ = τ − Coriolis − gravity` for the mass matrix `M`.
    fn rates(&self, [upper, joint, upper_spin, joint_spin]: [f64; 4], torque: f64) -> [f64; 4] {
        let AcrobotPhysics { gravity, upper_mass, lower_mass, length, .. } = self.physics;
        let (coupling, (sin, cos)) = (lower_mass * length * CENTRE, joint.sin_cos());
        let lower = lower_mass * CENTRE * CENTRE + INERTIA;
        let shared = lower + coupling * cos;
        let whole = upper_mass * CENTRE * CENTRE
            + INERTIA
            + lower_mass * length * length
            + lower
            + 2.0 * coupling * cos;

        let lower_weight = gravity * lower_mass * CENTRE * (upper + joint).sin();
        let upper_weight = gravity * (upper_mass * CENTRE + lower_mass * length) * upper.sin();
        let at_pivot =
            coupling * sin * joint_spin * (joint_spin + 2.0 * upper_spin) - upper_weight - lower_weight;
        let at_joint = torque - coupling * sin * upper_spin * upper_spin - lower_weight;
        let determinant = whole * lower - shared * shared;
        let accelerations = [lower * at_pivot - shared * at_joint, whole * at_joint - shared * at_pivot];
        [upper_spin, joint_spin, accelerations[0] / determinant, accelerations[1] / determinant]
    }

    /// One classical Runge–Kutta step.
    fn advance(&self, state: &[f64; 4], torque: f64) -> [f64; 4] {
        let (mut next, mut rates) = (*state, [0.0; 4]);
        for (reach, weight) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            rates = self.rates(std::array::from_fn(|i| state[i] + reach * TIME_STEP * rates[i]), torque);
            next = std::array::from_fn(|i| next[i] + weight / 6.0 * TIME_STEP * rates[i]);
        }
        let [upper, joint] = [next[0], next[1]].map(|angle| (angle + PI).rem_euclid(TAU) - PI);
        [
            upper,
            joint,
            next[2].clamp(-TOP_SPEEDS[0], TOP_SPEEDS[0]),
            next[3].clamp(-TOP_SPEEDS[1], TOP_SPEEDS[1]),
        ]
    }
}

fn is_live(&[upper, joint, ..]: &[f64; 4]) -> bool {
    -upper.cos() - (upper + joint).cos() <= 1.0
}

impl Simulator for Acrobot {
    type State = [f64; 4];

    fn action_count(&self) -> usize {
        3
    }

    fn actions(&self, state: &[f64; 4]) -> impl ExactSizeIterator<Item = usize> + Clone {
        0..if is_live(state) { 3 } else { 0 }
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Observed for Acrobot {
    fn observation_size(&self) -> usize {
        6
    }

    fn observe(&self, &[upper, joint, upper_spin, joint_spin]: &[f64; 4], out: &mut [f64]) {
        out.copy_from_slice(&[upper.cos(), upper.sin(), joint.cos(), joint.sin(), upper_spin, joint_spin]);
    }
}

impl GenerativeModel for Acrobot {
    fn start(&self, rng: &mut impl Rng) -> [f64; 4] {
        std::array::from_fn(|_| rng.random_range(-START_SPREAD..START_SPREAD))
    }

    fn sample(&self, state: &[f64; 4], action: usize, _: &mut impl Rng) -> Step<[f64; 4]> {
        let next = self.advance(state, (action as f64 - 1.0) * self.physics.torque);
        Step { next, cost: f64::from(is_live(&next)), terminated: !is_live(&next), truncated: false }
    }
}
