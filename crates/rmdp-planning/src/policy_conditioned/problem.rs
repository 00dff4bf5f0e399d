//! A setting with its statistics, and the dual function that they define.

use rmdp_core::parameter;

use super::backward::{Actions, Game};
use super::weights::Weights;
use super::{BeliefPolicy, Beliefs, Error, Setting, Statistics, difference, dot};

/// Multipliers stay within this many of their units. On the boundary of the attainable statistics
/// they would grow for ever.
pub(super) const CAP: f64 = 1e6;
/// The share of a feature's largest possible sum that may be rounding.
const ROUNDING: f64 = 1e-10;

/// A policy-conditioned robust planning problem, checked on construction.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub(super) setting: &'a Setting<'a>,
    pub(super) statistics: Statistics,
    pub(super) temperature: f64,
    pub(super) weights: Weights,
    /// The size of one step's reward, entropy included.
    pub(super) reward_unit: f64,
    /// For each multiplier, the size at which its feature weighs as much as the reward.
    pub(super) units: Vec<f64>,
    /// For each feature, the error in `κ` that may be rounding.
    rounding: Vec<f64>,
}

/// The game at given multipliers `ω`. Values are in the model's own sign, while `ω` always prices
/// features as rewards.
#[derive(Clone, Debug)]
pub struct Dual {
    /// `Σ p₀(s) W₀(s,1)`.
    pub game_value: f64,
    /// `G(ω)`, the game's value less `ω·κ̂` and the slack's penalty. The policy's worst case over
    /// the set is at least this good.
    pub value: f64,
    /// `κ`, the reference policy's expected features under nature's response.
    pub features: Vec<f64>,
    /// `ρ`, the policy's expected total payoff under nature's response.
    pub expected_return: f64,
    /// The best policy in this game.
    pub policy: BeliefPolicy,
}

/// The result of a backward and a forward pass, as rewards.
#[derive(Clone)]
pub(super) struct Point {
    pub omega: Vec<f64>,
    pub game_value: f64,
    /// `G(ω)`.
    pub value: f64,
    pub reward: f64,
    /// `κ − κ̂`.
    pub residual: Vec<f64>,
}

impl<'a> Problem<'a> {
    /// The entropy of the dynamics has the weight `1/lambda`. With `K` successors at most, it moves
    /// the objective by at most `2H ln(K)/λ`.
    ///
    /// # Errors
    /// If `lambda` is not positive and finite, the statistics are not finite or not one for each
    /// feature, a slack is negative, or the tables would not fit in memory.
    pub fn new(
        setting: &'a Setting<'a>,
        statistics: Statistics,
        lambda: f64,
        beliefs: Beliefs,
    ) -> Result<Self, Error> {
        parameter::positive("lambda", lambda)?;
        Error::require_count("feature means", setting.dimension(), statistics.mean.len())?;
        Error::require_finite("feature mean", &statistics.mean)?;
        statistics.slack.check(setting.dimension())?;
        let weights = Weights::new(setting, beliefs)?;
        let temperature = lambda.recip();
        let reward_unit = 2.0 * setting.range(|i| setting.rewards[i]).half_width() + temperature;
        let sizes = (0..setting.dimension()).map(|feature| {
            let range = setting.range(|i| setting.features(i)[feature]);
            let size = [2.0 * range.half_width(), range.magnitude()].into_iter().find(|&size| size > 0.0);
            (reward_unit / size.unwrap_or(1.0), ROUNDING * setting.horizon as f64 * range.magnitude())
        });
        let (units, rounding): (Vec<f64>, _) = sizes.unzip();
        if !units.iter().all(|unit| (unit * CAP).is_normal()) {
            return Err(Error::Overflow);
        }
        Ok(Self { setting, statistics, temperature, weights, reward_unit, units, rounding })
    }

    /// The statistics that define the set.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Solves the game at the multipliers `omega`, in one backward and one forward pass. Both take
    /// time linear in the horizon, the transitions and the belief nodes.
    ///
    /// # Errors
    /// If `omega` is not one finite number for each feature, or proves that the set is empty.
    pub fn dual(&self, omega: &[f64]) -> Result<Dual, Error> {
        Error::require_count("multipliers", self.units.len(), omega.len())?;
        Error::require_finite("multiplier", omega)?;
        let (point, actions) = self.evaluate(omega, self.temperature, None)?;
        Ok(Dual {
            game_value: self.setting.payoff(point.game_value),
            value: self.setting.payoff(point.value),
            features: point.residual.iter().zip(&self.statistics.mean).map(|(r, mean)| r + mean).collect(),
            expected_return: self.setting.payoff(point.reward),
            policy: BeliefPolicy::new(self.setting, &self.weights, actions),
        })
    }

    /// Both passes, for the best policy or a `frozen` one.
    pub(super) fn evaluate(
        &self,
        omega: &[f64],
        temperature: f64,
        frozen: Option<&BeliefPolicy>,
    ) -> Result<(Point, Actions), Error> {
        let Statistics { mean, slack } = &self.statistics;
        let weights = frozen.map_or(&self.weights, BeliefPolicy::weights);
        let game = Game::new(self.setting, weights, temperature, omega);
        let (values, actions) = game.backward(frozen.map(BeliefPolicy::table));
        let (off, on) = (dot(&self.setting.start, &values[0].off), dot(&self.setting.start, &values[0].on));
        // `off` is at most the least attainable ω·κ, and `allowed` is the most that the slack admits.
        let allowed = dot(omega, mean) + slack.penalty(omega);
        if off - allowed > omega.iter().zip(&self.rounding).map(|(x, error)| x.abs() * error).sum() {
            return Err(Error::EmptySet { direction: omega.to_vec() });
        }
        let expected = game.forward(&values, &actions);
        let (value, residual) = (on + (off - allowed), difference(&expected.features, mean));
        if !residual.iter().chain([&value, &expected.reward]).all(|x| x.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok((
            Point { omega: omega.to_vec(), game_value: on + off, value, reward: expected.reward, residual },
            actions,
        ))
    }

    /// Whether a multiplier has reached its cap.
    pub(super) fn is_capped(&self, omega: &[f64], feature: usize) -> bool {
        omega[feature].abs() >= CAP * self.units[feature]
    }
}
