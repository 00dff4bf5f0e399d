//! Constant-time sampling from a model.

use std::sync::Arc;

use rand::{Rng, RngExt};

use super::{GenerativeModel, Observed, Simulator, Step, Tabular};
use crate::dynamics::{GeneratedModel, Window};
use crate::{Model, Objective};

/// One of a row's equally likely cells: its own transition with probability `keep`, else `alias`.
#[derive(Clone, Copy, Debug)]
struct Cell {
    keep: f64,
    alias: u32,
}

/// A [`Model`] as a generative model, by the alias method, or [from](From) a [`GeneratedModel`]. Cloning shares the tables.
///
/// Episodes start as the model's [start](Model::start) says, given that they have a step to take.
/// If it has none, they start in a uniformly drawn state that is not terminal.
#[derive(Clone, Debug)]
pub struct Sampler<'a> {
    model: &'a Model,
    /// Where the rows come from, if `model` is an outline.
    generated: Option<&'a GeneratedModel>,
    cells: Arc<[Cell]>,
    starts: Arc<[usize]>,
    /// The running total of their probabilities. Empty if they are equally likely.
    cumulative: Arc<[f64]>,
}

impl<'a> Sampler<'a> {
    /// Builds the tables, in time and memory linear in the transitions.
    pub fn new(model: &'a Model) -> Self {
        let mut cells = Vec::with_capacity(model.parts().targets.len());
        let (mut light, mut heavy) = (Vec::new(), Vec::new());
        for pair in 0..model.pair_count() {
            let (probabilities, first) = (model.probabilities(pair), cells.len());
            let likeliest = (0..).zip(probabilities).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(i, _)| i);
            // A cell that rounding leaves unpaired falls back on an outcome that can happen.
            cells.extend(
                probabilities.iter().map(|p| Cell { keep: p * probabilities.len() as f64, alias: likeliest }),
            );
            let row = &mut cells[first..];
            light.clear();
            heavy.clear();
            (0..row.len()).for_each(|i| if row[i].keep < 1.0 { light.push(i) } else { heavy.push(i) });
            while let (Some(small), Some(&large)) = (light.pop(), heavy.last()) {
                row[small].alias = large as u32;
                row[large].keep -= 1.0 - row[small].keep;
                if row[large].keep < 1.0 {
                    light.extend(heavy.pop());
                }
            }
        }
        let mut entries = model.start().map_or(&[][..], |start| start.entries()).to_vec();
        entries.retain(|&(state, _)| !model.is_terminal(state));
        let weighted = if model.start().is_some_and(|start| start.is_uniform()) { &[][..] } else { &entries };
        let cumulative = weighted.iter().scan(0.0, |total, (_, probability)| {
            *total += probability;
            Some(*total)
        });
        let starts = entries.iter().map(|&(state, _)| state).collect();
        let sampler =
            Self { model, generated: None, cells: cells.into(), starts, cumulative: cumulative.collect() };
        if entries.is_empty() { sampler.with_uniform_starts() } else { sampler }
    }

    /// Starts episodes in a uniformly drawn state that is not terminal, whatever the model's
    /// start. With a time limit, a trajectory then keeps returning to every state.
    #[must_use]
    pub fn with_uniform_starts(self) -> Self {
        let starts = (0..self.model.state_count()).filter(|&state| !self.model.is_terminal(state)).collect();
        Self { starts, cumulative: Arc::default(), ..self }
    }

    /// Draws one of the outcomes of `pair`.
    #[inline]
    pub fn sample_pair(&self, pair: usize, rng: &mut impl Rng) -> Step<usize> {
        if let Some(generated) = self.generated {
            return sample_generated(generated, pair, rng);
        }
        let (model, cells) = (self.model, &self.cells[self.model.transitions(pair)]);
        // One draw picks the cell with its whole part, and within the cell with its fraction.
        let draw = rng.random::<f64>() * cells.len() as f64;
        let own = (draw as usize).min(cells.len() - 1);
        let index = if draw - (own as f64) < cells[own].keep { own } else { cells[own].alias as usize };
        let next = model.targets(pair)[index] as usize;
        let cost = model.transition_costs(pair).map_or(model.expected_cost(pair), |costs| costs[index]);
        Step { next, cost, terminated: model.is_terminal(next), truncated: false }
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }
}

impl<'a> From<&'a Model> for Sampler<'a> {
    fn from(model: &'a Model) -> Self {
        Self::new(model)
    }
}

impl<'a> From<&'a GeneratedModel> for Sampler<'a> {
    fn from(generated: &'a GeneratedModel) -> Self {
        Self { generated: Some(generated), ..Self::new(generated.outline()) }
    }
}

/// The cost is NaN, which every learner refuses, if the dynamics no longer give a valid row.
#[inline(never)]
fn sample_generated(generated: &GeneratedModel, pair: usize, rng: &mut impl Rng) -> Step<usize> {
    let (model, mut window) = (generated.outline(), Window::default());
    let state = model.parts().state_of(pair);
    window.reset(pair..pair + 1);
    if window.load(generated, state, pair).is_err() {
        return Step { next: state, cost: f64::NAN, terminated: false, truncated: false };
    }
    let (rows, mut draw) = (window.view(generated), rng.random::<f64>());
    let reached = rows.probabilities(pair).iter().position(|p| {
        draw -= p;
        draw < 0.0
    });
    let index = reached.unwrap_or(rows.targets(pair).len() - 1);
    let (next, costs) = (rows.targets(pair)[index] as usize, rows.transition_costs(pair));
    let cost = costs.map_or(model.expected_cost(pair), |costs| costs[index]);
    Step { next, cost, terminated: model.is_terminal(next), truncated: false }
}

impl Simulator for Sampler<'_> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.model.actions().len()
    }

    #[inline]
    fn actions(&self, state: &usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.model.parts().pair_actions[self.model.pairs(*state)].iter().map(|&action| action as usize)
    }

    fn objective(&self) -> Objective {
        self.model.objective()
    }
}

impl Tabular for Sampler<'_> {
    fn state_count(&self) -> usize {
        self.model.state_count()
    }
}

/// A state shows as its indicator.
impl Observed for Sampler<'_> {
    fn observation_size(&self) -> usize {
        self.model.state_count()
    }

    fn observe(&self, state: &usize, out: &mut [f64]) {
        out.fill(0.0);
        out[*state] = 1.0;
    }
}

impl GenerativeModel for Sampler<'_> {
    fn start(&self, rng: &mut impl Rng) -> usize {
        let Some((total, before)) = self.cumulative.split_last() else {
            return self.starts[rng.random_range(0..self.starts.len())];
        };
        let draw = rng.random::<f64>() * total;
        self.starts[before.partition_point(|&sum| sum <= draw)]
    }

    /// # Panics
    /// If `state` does not offer `action` at every step.
    #[inline]
    fn sample(&self, state: &usize, action: usize, rng: &mut impl Rng) -> Step<usize> {
        let pair = self.model.pair(*state, action).filter(|&pair| self.model.step(pair).is_none());
        self.sample_pair(pair.expect("the state offers the action at every step"), rng)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::ModelBuilder;
    use crate::simulator::{Environment, Episodes};

    const ROW: [f64; 5] = [0.05, 0.0, 0.6, 0.25, 0.1];

    fn model() -> Model {
        let mut builder = ModelBuilder::new(5, 1, Objective::Minimize).unwrap();
        for (next, p) in ROW.into_iter().enumerate() {
            builder.transition(2, 0, next, p, next as f64).unwrap();
        }
        builder.build().unwrap()
    }

    #[test]
    fn draws_follow_the_row_and_pay_their_own_cost() {
        let (model, mut rng) = (model(), ChaCha8Rng::seed_from_u64(0));
        let (sampler, mut counts) = (Sampler::new(&model), [0.0; 5]);
        for _ in 0..100_000 {
            let step = sampler.sample(&2, 0, &mut rng);
            assert_eq!((step.cost, step.terminated), (step.next as f64, step.next != 2));
            counts[step.next] += 1e-5;
        }
        for (share, p) in counts.into_iter().zip(ROW) {
            assert!((share - p).abs() <= 4.0 * (p * (1.0 - p) * 1e-5).sqrt());
        }
    }

    #[test]
    fn a_time_limit_truncates_and_never_terminates() {
        let (model, mut rng) = (model(), ChaCha8Rng::seed_from_u64(0));
        let mut episodes = Episodes::new(Sampler::new(&model)).with_time_limit(1);
        for _ in 0..50 {
            assert_eq!(episodes.reset(&mut rng), 2);
            let step = episodes.step(0, &mut rng);
            assert_eq!((step.truncated, step.terminated), (step.next == 2, step.next != 2));
        }
    }
}
