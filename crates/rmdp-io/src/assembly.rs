//! From a file's transitions to a validated model, whatever the format.

use std::ops::Range;

use foldhash::HashMap;
use rmdp_core::model::{Costs, Parts, Place};
use rmdp_core::sets::{Family, Interval, SetError};
use rmdp_core::{Model, ModelBuilder, ModelError, Names, Objective};

use crate::error::Fault;
use crate::{CarriedSet, ModelFile};

/// One transition as a file gives it. Either all of a file's transitions have a probability or
/// none has, and likewise for bounds. Each has at least one of the two.
pub(crate) struct Transition {
    pub line: u64,
    pub state: u32,
    pub action: u32,
    pub target: u32,
    pub probability: Option<f64>,
    pub bounds: Option<[f64; 2]>,
    pub radius: Option<f64>,
    pub payoff: f64,
}

/// Consecutive transitions with the same state, action and radius.
struct Run {
    line: u64,
    pair: (u32, u32),
    radius: Option<f64>,
    rows: Range<usize>,
}

impl Run {
    fn pair_in(&self, model: &Model) -> usize {
        model.pair(self.pair.0 as usize, self.pair.1 as usize).expect("every run became part of a pair")
    }
}

/// Collects transitions by column, so that those of a sorted file become the model with no copy.
pub(crate) struct Assembly {
    objective: Objective,
    family: Option<Family>,
    runs: Vec<Run>,
    targets: Vec<u32>,
    probabilities: Vec<f64>,
    costs: Vec<f64>,
    bounds: Vec<[f64; 2]>,
}

impl Assembly {
    /// `family` is the set that the transitions' radii belong to, if they have any.
    pub fn new(objective: Objective, family: Option<Family>) -> Self {
        let (runs, targets, probabilities, costs, bounds) = Default::default();
        Self { objective, family, runs, targets, probabilities, costs, bounds }
    }

    #[inline]
    pub fn push(&mut self, transition: Transition) -> Result<(), Fault> {
        let Transition { line, state, action, target, probability, bounds, radius, payoff } = transition;
        if let Some(probability) = probability {
            if probability < 0.0 {
                return Err(Fault::at(line, format!("the probability {probability} is negative")));
            }
            self.probabilities.push(probability);
        }
        if let Some([lower, upper]) = bounds {
            if !(0.0 <= lower && lower <= upper && upper <= 1.0) {
                let cause = format!("the interval [{lower}, {upper}] must have 0 ≤ lower ≤ upper ≤ 1");
                return Err(Fault::at(line, cause));
            }
            self.bounds.push([lower, upper]);
        }
        let row = self.targets.len();
        match self.runs.last_mut() {
            Some(run) if run.pair == (state, action) && run.radius == radius => run.rows.end += 1,
            _ => self.runs.push(Run { line, pair: (state, action), radius, rows: row..row + 1 }),
        }
        self.targets.push(target);
        self.costs.push(self.objective.signed(payoff));
        Ok(())
    }

    /// Replaces each state `s` by `states[s]`, and each action `a` by `actions[a]`.
    pub fn renumber(&mut self, states: &[u32], actions: &[u32]) {
        for Run { pair, .. } in &mut self.runs {
            *pair = (states[pair.0 as usize], actions[pair.1 as usize]);
        }
        self.targets.iter_mut().for_each(|target| *target = states[*target as usize]);
    }

    /// Validates the transitions, whose indices must lie within `states` and `actions`.
    pub fn finish(mut self, states: Names, actions: Names, normalize: bool) -> Result<ModelFile, Fault> {
        let only_bounds = self.probabilities.len() < self.bounds.len();
        if only_bounds {
            self.probabilities = self.weights_within_bounds();
        }
        let normalize = normalize || only_bounds;
        let model = if !normalize && self.bounds.is_empty() && self.is_compressed() {
            self.take_model(states, actions)
        } else {
            self.build_model(states, actions, normalize)
        };
        let model = model.map_err(|error| match &error {
            ModelError::Sum { place, sum } if !normalize && *sum > 0.0 => {
                self.fault(place, format!("{error}; --normalize rescales every row"))
            }
            ModelError::Sum { place, .. } => self.fault(place, error.to_string()),
            _ => Fault::whole(error),
        })?;
        let set = match self.family {
            Some(family) => Some(CarriedSet::Radii { family, radii: self.radii(&model)? }),
            None if self.bounds.is_empty() => None,
            None => Some(CarriedSet::Interval(self.interval(&model)?)),
        };
        Ok(ModelFile { model, set })
    }

    /// `lower + share (upper − lower)`, with the share that makes each pair sum to 1.
    fn weights_within_bounds(&self) -> Vec<f64> {
        let mut sums: HashMap<(u32, u32), (f64, f64)> = HashMap::default();
        for run in &self.runs {
            let (least, most) = sums.entry(run.pair).or_default();
            for [lower, upper] in &self.bounds[run.rows.clone()] {
                *least += lower;
                *most += upper;
            }
        }
        let weights = self.runs.iter().flat_map(|run| {
            let (least, most) = sums[&run.pair];
            let share = if most > least { ((1.0 - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
            // Where no mass is allowed at all, any row will do until the set is refused as empty.
            let weight = move |&[lower, upper]: &[f64; 2]| {
                if most > 0.0 { lower + share * (upper - lower) } else { 1.0 }
            };
            self.bounds[run.rows.clone()].iter().map(weight)
        });
        weights.collect()
    }

    fn is_compressed(&self) -> bool {
        self.runs.is_sorted_by(|a, b| a.pair < b.pair)
            && self.runs.iter().all(|run| self.targets[run.rows.clone()].is_sorted_by(|a, b| a < b))
    }

    fn take_model(&mut self, states: Names, actions: Names) -> Result<Model, ModelError> {
        let mut pair_starts = Vec::with_capacity(states.len() + 1);
        for (pair, run) in self.runs.iter().enumerate() {
            pair_starts.resize(run.pair.0 as usize + 1, pair);
        }
        pair_starts.resize(states.len() + 1, self.runs.len());
        Model::try_from(Parts {
            states,
            actions,
            pair_starts,
            pair_actions: self.runs.iter().map(|run| run.pair.1).collect(),
            row_starts: std::iter::once(0).chain(self.runs.iter().map(|run| run.rows.end)).collect(),
            targets: std::mem::take(&mut self.targets),
            probabilities: std::mem::take(&mut self.probabilities),
            costs: Costs::PerTransition(std::mem::take(&mut self.costs)),
            objective: self.objective,
            initial_state: None,
            geometry: None,
        })
    }

    fn build_model(&mut self, states: Names, actions: Names, normalize: bool) -> Result<Model, ModelError> {
        let mut builder = ModelBuilder::new(states, actions, self.objective)?;
        if normalize {
            builder.normalize();
        }
        for Run { pair: (state, action), rows, .. } in &self.runs {
            for row in rows.clone() {
                let (target, payoff) = (self.targets[row] as usize, self.objective.signed(self.costs[row]));
                builder.transition(
                    *state as usize,
                    *action as usize,
                    target,
                    self.probabilities[row],
                    payoff,
                )?;
            }
        }
        // Freed first, which lowers the peak of memory.
        (self.probabilities, self.costs) = Default::default();
        builder.build()
    }

    /// Repeated transitions add their bounds, as they do their probabilities.
    fn interval(&self, model: &Model) -> Result<Interval, Fault> {
        let mut lower = vec![0.0; model.transition_count()];
        let mut upper = lower.clone();
        for run in &self.runs {
            let pair = run.pair_in(model);
            for row in run.rows.clone() {
                let at = model.transition(pair, self.targets[row] as usize).expect("every row is listed");
                lower[at] += self.bounds[row][0];
                upper[at] = (upper[at] + self.bounds[row][1]).min(1.0);
            }
        }
        Interval::new(model, lower, upper).map_err(|error| match &error {
            SetError::Bounds { place, .. } | SetError::Empty { place, .. } => {
                self.fault(place, error.to_string())
            }
            _ => Fault::whole(error),
        })
    }

    fn radii(&self, model: &Model) -> Result<Vec<f64>, Fault> {
        let mut given = vec![None; model.pair_count()];
        for run in &self.runs {
            let (pair, Some(radius)) = (run.pair_in(model), run.radius) else { continue };
            let (first, line) = *given[pair].get_or_insert((radius, run.line));
            if first != radius {
                let cause = format!("{}: the radius differs from the one on line {line}", model.place(pair));
                return Err(Fault::at(run.line, cause));
            }
        }
        let radii = given.into_iter().enumerate().map(|(pair, given)| {
            given.map(|(radius, _)| radius).ok_or_else(|| {
                let place = model.place(pair);
                self.fault(&place, format!("{place}: no row gives a radius"))
            })
        });
        radii.collect()
    }

    /// A fault on the first line of a pair.
    fn fault(&self, place: &Place, cause: String) -> Fault {
        match self.runs.iter().find(|run| run.pair == (place.state as u32, place.action as u32)) {
            Some(run) => Fault::at(run.line, cause),
            None => Fault::whole(cause),
        }
    }
}
