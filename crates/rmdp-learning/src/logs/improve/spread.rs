//! How the steps of a sample vary within their states, which tells what a thin row may hide.

use super::outcomes::Outcome;
use super::sample::{Mixture, Sample};

pub(super) struct Spread {
    /// For each state, the standard deviation that is assumed before a row's own steps.
    deviations: Vec<f64>,
    /// The steps that it counts for. One, of the pooled variance, serves for light tails. Where rare outcomes make up the
    /// variance, a row that lacks them looks both good and sure. So each unit of excess kurtosis adds a step, of the
    /// state's own variance if that is larger.
    prior_steps: f64,
    /// From the least outcome to the largest.
    pub range: f64,
}

impl Spread {
    /// That of `worth`.
    pub fn new(sample: &Sample<'_>, worth: impl Fn(Outcome) -> f64) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        let [mut squares, mut fourth_powers, mut freedom] = [0.0; 3];
        let mut variances = vec![0.0; sample.log.state_count()];
        for (state, variance) in variances.iter_mut().enumerate() {
            let values = sample
                .outcomes(sample.log.pairs_of(state))
                .iter()
                .map(|&(outcome, count)| (worth(outcome), count));
            let (sum, steps) = values
                .clone()
                .fold((0.0, 0.0), |(sum, steps), (value, count)| (sum + count * value, steps + count));
            let (mean, mut own) = (sum / steps, 0.0);
            for (value, count) in values {
                let square = (value - mean).powi(2);
                (own, fourth_powers) = (own + count * square, fourth_powers + count * square * square);
                (low, high) = (low.min(value), high.max(value));
            }
            (squares, freedom) = (squares + own, freedom + f64::max(steps - 1.0, 0.0));
            *variance = own / f64::max(steps, 1.0);
        }
        let pooled = squares / f64::max(freedom, 1.0);
        let further_steps = (freedom * fourth_powers / (squares * squares) - 3.0).max(0.0);
        let prior = |own: f64| ((pooled + further_steps * own.max(pooled)) / (1.0 + further_steps)).sqrt();
        Self {
            deviations: variances.into_iter().map(prior).collect(),
            prior_steps: 1.0 + further_steps,
            range: high - low,
        }
    }

    /// The standard error of a row of `state` that its own steps cannot show. The means of the actions that it has
    /// missed differ less than single steps do.
    pub fn doubt(&self, state: usize, row: &Mixture) -> f64 {
        let hidden = row.squares * (self.prior_steps / (1.0 + (self.prior_steps - 1.0) * row.squares)).sqrt();
        self.deviations[state] * (hidden + row.missed / 2.0)
    }
}
