//! When to treat a population that grows at random.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use rmdp_core::simulator::{Environment, Simulator, Step};
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective};

use crate::featured::tabulate;
use crate::limits::check_probability;
use crate::{EnvError, FeaturedModel};

const WAIT: usize = 0;
const TREAT: usize = 1;

const CAPACITY: usize = 500;
const START: usize = 100;
const TARGET: f64 = 200.0;
/// The individuals between one state and the next.
const SPACING: usize = 20;
const LEVELS: usize = CAPACITY / SPACING + 1;
/// Rewards and features count individuals in hundreds.
const UNIT: f64 = 100.0;
const GROWTH_VARIANCE: f64 = 0.02;
const COUNT_VARIANCE: f64 = 20.0;
/// The noise is integrated over this many standard deviations each way, at so many points in each.
const DEVIATIONS: i32 = 4;
const POINTS_PER_DEVIATION: i32 = 100;
const HORIZON: usize = 99;

/// The invasive species of Tirinzoni, Chen, Petrik and Ziebart (NeurIPS 2018), as a table.
///
/// A population `n` becomes `⌊min(max(ν, 0) n, 500)⌋`, where
/// `ν = 1.02 − a (0.001 n − 0.0000021 (n − 300)₊²) + ε`, `a` is 1 for `treat` and 0 for `wait`, and
/// `ε` is Gaussian with variance 0.02, cut at four standard deviations. Episodes start at 100, and
/// a step earns `−|n′ − 200| / 100`.
///
/// The states are the populations 0, 20, …, 500. One in between is split over its two neighbours so
/// as to keep its mean. This stands in for the paper's observation noise, and keeps the model Markov.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InvasiveSpecies {
    /// The chance that the reference policy treats: 0.3 by default.
    pub treat: f64,
}

impl Default for InvasiveSpecies {
    fn default() -> Self {
        Self { treat: 0.3 }
    }
}

impl InvasiveSpecies {
    /// The transition table.
    ///
    /// # Errors
    /// If `treat` is not a probability.
    pub fn model(&self) -> Result<Model, EnvError> {
        self.table(|weight| weight > 0.0)
    }

    /// The population itself, as the paper has it.
    pub fn observed() -> ObservedSpecies {
        ObservedSpecies { population: START }
    }

    /// With the transitions whose weight `is_listed`.
    fn table(&self, is_listed: impl Fn(f64) -> bool) -> Result<Model, EnvError> {
        check_probability("treat", self.treat)?;
        let names: Vec<_> = (0..LEVELS).map(|level| (level * SPACING).to_string()).collect();
        let mut builder = ModelBuilder::new(names, ["wait", "treat"], Objective::Maximize)?;
        builder.initial_state(START / SPACING).normalize();
        for level in 0..LEVELS {
            for action in [WAIT, TREAT] {
                let weights = next_levels(population(level), action).into_iter().enumerate();
                for (next, weight) in weights.filter(|&(_, weight)| is_listed(weight)) {
                    builder.transition(
                        level,
                        action,
                        next,
                        weight,
                        -(population(next) - TARGET).abs() / UNIT,
                    )?;
                }
            }
        }
        Ok(builder.build()?)
    }

    /// The model with a reference policy that treats at random, a horizon of 99, and for each
    /// action two features: the drift `(n′ − n) / 100` and its square.
    ///
    /// Every next state is listed. Once the reference policy is unlikely to have acted alike, a policy-conditioned set
    /// holds nature to the support alone, so a narrower one would decide the policy whatever the data say.
    ///
    /// # Errors
    /// As [`model`](Self::model).
    pub fn featured(&self) -> Result<FeaturedModel, EnvError> {
        let model = self.table(|_| true)?;
        let features = tabulate(&model, |level, action, next| {
            let drift = (population(next) - population(level)) / UNIT;
            if action == WAIT { [drift, drift * drift, 0.0, 0.0] } else { [0.0, 0.0, drift, drift * drift] }
        });
        let choice = vec![(WAIT, 1.0 - self.treat), (TREAT, self.treat)];
        Ok(FeaturedModel {
            feature_names: ["wait_drift", "wait_square", "treat_drift", "treat_square"]
                .map(Into::into)
                .into(),
            features,
            reference: DecisionRule::randomized(vec![choice; LEVELS]).expect("`treat` is a probability"),
            horizon: HORIZON,
            model,
        })
    }
}

/// An [`InvasiveSpecies`] of any whole size, under uncut noise. After each step it is counted with Gaussian noise of
/// variance 20, and the nearest of the table's states is observed. So the observations are not Markov.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObservedSpecies {
    population: usize,
}

impl Simulator for ObservedSpecies {
    type State = usize;

    fn action_count(&self) -> usize {
        2
    }

    fn objective(&self) -> Objective {
        Objective::Maximize
    }
}

impl Environment for ObservedSpecies {
    fn reset(&mut self, _: &mut impl Rng) -> usize {
        self.population = START;
        START / SPACING
    }

    fn step(&mut self, action: usize, rng: &mut impl Rng) -> Step<usize> {
        let [growth, count] = [GROWTH_VARIANCE, COUNT_VARIANCE]
            .map(|variance| variance.sqrt() * rng.sample::<f64, _>(StandardNormal));
        self.population = grown(self.population as f64, mean_growth(self.population as f64, action) + growth);
        let next = (((self.population as f64 + count) / SPACING as f64).round() as usize).min(LEVELS - 1);
        Step {
            next,
            cost: (self.population as f64 - TARGET).abs() / UNIT,
            terminated: false,
            truncated: false,
        }
    }
}

fn population(level: usize) -> f64 {
    (level * SPACING) as f64
}

fn mean_growth(population: f64, action: usize) -> f64 {
    let effect = 0.001 * population - 0.000_002_1 * (population - 300.0).max(0.0).powi(2);
    if action == TREAT { 1.02 - effect } else { 1.02 }
}

fn grown(population: f64, growth: f64) -> usize {
    ((growth.max(0.0) * population) as usize).min(CAPACITY)
}

/// Weights in proportion to the probability of each next level.
fn next_levels(population: f64, action: usize) -> [f64; LEVELS] {
    let growth = mean_growth(population, action);
    let mut weights = [0.0; LEVELS];
    for point in -DEVIATIONS * POINTS_PER_DEVIATION..=DEVIATIONS * POINTS_PER_DEVIATION {
        let z = f64::from(point) / f64::from(POINTS_PER_DEVIATION);
        let next = grown(population, growth + GROWTH_VARIANCE.sqrt() * z);
        let (density, upper_share) = ((-0.5 * z * z).exp(), (next % SPACING) as f64 / SPACING as f64);
        weights[next / SPACING] += density * (1.0 - upper_share);
        weights[next.div_ceil(SPACING)] += density * upper_share;
    }
    weights
}
