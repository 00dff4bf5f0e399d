//! The model that the collected transitions make.

use std::ops::Range;

use foldhash::HashMap;
use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Costs, Geometry, Parts, Timing};
use rmdp_core::sets::CarriedSet;
use rmdp_core::{Model, ModelBuilder, ModelError};

use super::{Assembly, Names, Run, WHAT, Weights};
use crate::ModelFile;
use crate::error::{Fault, quoted};
use crate::message::setting::{COLUMNS, NORMALIZE};
use crate::model_file::{TERMINATED, twins};

impl Assembly {
    /// Validates the transitions, whose indices must lie within `names`. `ignored` are the file's
    /// unused columns, which may be why a pair does not sum to 1.
    pub fn finish(mut self, mut names: Names, ignored: &[String]) -> Result<ModelFile, Fault> {
        let ids = (!self.terminated.is_empty()).then(|| Geometry::of_integer_ids(&names.states)).flatten();
        let endings = self.resolve_endings(&mut names.states)?;
        let longest_horizon = self.spread_blank_steps()?;
        let only_bounds = self.probabilities.len() < self.bounds.len();
        let scenarios = self.contents.scenarios.then(|| self.scenario_runs(&names)).transpose()?;

        let scenario_names = names.scenarios.clone();
        let rescaled =
            only_bounds || self.contents.scenarios || self.contents.weights != Weights::Probabilities;
        let as_given = self.bounds.is_empty() && self.terminated.is_empty() && !self.contents.steps;
        let model = match !rescaled && as_given && self.sort_runs() && self.sort_rows() {
            true => self.take_model(names),
            false => self.build_model(names, rescaled, only_bounds),
        };
        let mut model = model.map_err(|error| self.explained(error, ignored))?;
        if self.contents.durations {
            let timing = Timing::Durations(self.by_pair(&model, "duration", |details| details.duration)?);
            model = Parts { timing, ..model.into_parts() }.try_into().map_err(Fault::whole)?;
        }
        let set = match (self.contents.family, scenarios) {
            (Some(family), _) => Some(CarriedSet::Radii {
                family,
                radii: self.by_pair(&model, "radius", |details| details.radius)?,
            }),
            (_, Some(runs)) => {
                let set;
                (model, set) = self.scenarios(model, &runs)?;
                Some(CarriedSet::Scenarios(set))
            }
            _ if self.bounds.is_empty() => None,
            _ => Some(CarriedSet::Interval(self.interval(&model)?)),
        };
        if let Some(ids) = ids.filter(|ids| ids.state_count() < model.state_count()) {
            // A twin has a name, and so would lose the place that its state's id gives.
            let originals = twins(model.states()).into_iter().map(|(_, state)| state);
            let points = (0..ids.state_count()).chain(originals).map(|state| ids.point(state)[0]).collect();
            let geometry = Some(Geometry::new(1, points, ids.metric()).map_err(Fault::whole)?);
            model = Parts { geometry, ..model.into_parts() }.try_into().map_err(Fault::whole)?;
        }
        let scenario_names = match &set {
            Some(CarriedSet::Scenarios(set)) => {
                Some(scenario_names).filter(|names| *names != rmdp_core::Names::Numbered(set.most()))
            }
            _ => None,
        };
        let mut file = ModelFile { set, scenario_names, longest_horizon, ..ModelFile::new(model) };
        if !endings.is_empty() {
            file.labels.insert(TERMINATED.to_owned(), endings);
        }
        Ok(file)
    }

    fn explained(&self, error: ModelError, ignored: &[String]) -> Fault {
        let ModelError::Sum { place, sum } = &error else { return Fault::whole(error) };
        let fault = self.fault(place, error.to_string());
        match (self.contents.weights, ignored) {
            (Weights::Counts, _) if *sum == 0.0 => {
                fault.with_hint("its counts are all 0, so leave the pair out")
            }
            (Weights::Probabilities, [_, ..]) if *sum > 1.0 => {
                let titles = ignored.iter().map(|title| quoted(title)).collect::<Vec<_>>().join(", ");
                fault.with_hint(message!(
                    "if an unused column ({}) tells its rows apart, give its role with {}",
                    titles,
                    COLUMNS
                ))
            }
            (Weights::Probabilities, _) if *sum > 0.0 => fault.with_hint(message!(
                "{} is for counts or weights, so first look for a missing row",
                NORMALIZE
            )),
            _ => fault,
        }
    }

    /// For each pair, the `share` with which `lower + share (upper − lower)` sums to 1. `None` for a
    /// pair that is allowed no mass at all.
    fn shares_within_bounds(&self) -> HashMap<(u32, u32, Option<u32>), Option<f64>> {
        let mut sums: HashMap<_, (f64, f64)> = HashMap::default();
        for (index, run) in self.runs.iter().enumerate() {
            let (least, most) = sums.entry(self.key(index)).or_default();
            for [lower, upper] in &self.bounds[run.rows.clone()] {
                *least += lower;
                *most += upper;
            }
        }
        let share = |least: f64, most: f64| {
            if most > least { ((1.0 - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 }
        };
        sums.into_iter().map(|(key, (least, most))| (key, (most > 0.0).then(|| share(least, most)))).collect()
    }

    /// Orders the runs by pair, as named states need. False if a pair has several, or they are too short to be
    /// worth moving whole.
    fn sort_runs(&mut self) -> bool {
        if self.runs.is_sorted_by(|a, b| a.pair < b.pair) {
            return true;
        }
        if 2 * self.runs.len() > self.targets.len()
            || ensure_fits(WHAT, 8.0 * self.targets.len() as f64).is_err()
        {
            return false;
        }
        let mut order: Vec<_> = self.runs.iter().enumerate().map(|(index, run)| (run.pair, index)).collect();
        order.sort_unstable();
        if order.windows(2).any(|two| two[0].0 == two[1].0) {
            return false;
        }
        let rows = || order.iter().map(|&(_, run)| self.runs[run].rows.clone());
        let runs = || order.iter().map(|&(_, run)| run..run + 1);
        gather(&mut self.targets, rows());
        gather(&mut self.probabilities, rows());
        gather(&mut self.details, runs());
        match &mut self.costs {
            Costs::PerPair(costs) => gather(costs, runs()),
            Costs::PerTransition(costs) => gather(costs, rows()),
        }
        gather(&mut self.runs, runs());
        let mut end = 0;
        for Run { rows, .. } in &mut self.runs {
            *rows = end..end + rows.len();
            end = rows.end;
        }
        true
    }

    /// Orders each pair's transitions by target and cost, in place. False if that is not enough to
    /// make compressed rows, because an outcome is repeated.
    fn sort_rows(&mut self) -> bool {
        let (mut order, mut scratch) = (Vec::new(), Vec::new());
        for index in 0..self.runs.len() {
            let rows = self.runs[index].rows.clone();
            if self.targets[rows.clone()].is_sorted_by(|a, b| a < b) {
                continue;
            }
            order.clear();
            order.extend(rows.clone().map(|row| (self.targets[row], self.cost(index, row), row)));
            order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)));
            if order.windows(2).any(|two| (two[0].0, two[0].1) == (two[1].0, two[1].1)) {
                return false;
            }
            self.targets[rows.clone()].iter_mut().zip(&order).for_each(|(target, sorted)| *target = sorted.0);
            let mut reorder = |column: &mut [f64]| {
                scratch.clear();
                scratch.extend(order.iter().map(|&(.., row)| column[row]));
                column[rows.clone()].copy_from_slice(&scratch);
            };
            reorder(&mut self.probabilities);
            if let Costs::PerTransition(costs) = &mut self.costs {
                reorder(costs);
            }
        }
        true
    }

    fn take_model(&mut self, Names { states, actions, .. }: Names) -> Result<Model, ModelError> {
        // The offsets and actions, and a summary of each pair's costs.
        ensure_fits(WHAT, 8.0 * states.len() as f64 + 36.0 * self.runs.len() as f64)?;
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
            costs: std::mem::replace(&mut self.costs, Costs::PerPair(Vec::new())),
            objective: self.contents.objective,
            timing: Timing::Stationary,
            start: None,
            geometry: None,
        })
    }

    fn build_model(&mut self, names: Names, rescaled: bool, only_bounds: bool) -> Result<Model, ModelError> {
        let objective = self.contents.objective;
        let mut builder = ModelBuilder::new(names.states, names.actions, objective)?;
        if rescaled {
            builder.normalize();
        }
        let shares = only_bounds.then(|| self.shares_within_bounds());
        for (index, Run { pair: (state, action), rows, .. }) in self.runs.iter().enumerate() {
            builder.at_step(self.details(index).step.map(|step| step as usize))?;
            let share = shares.as_ref().map(|shares| shares[&self.key(index)]);
            for row in rows.clone() {
                let weight = match share {
                    None => self.probabilities[row],
                    Some(Some(share)) => {
                        self.bounds[row][0] + share * (self.bounds[row][1] - self.bounds[row][0])
                    }
                    // Any row will do until the set is refused as empty.
                    Some(None) => 1.0,
                };
                let payoff = objective.signed(self.cost(index, row));
                builder.transition(
                    *state as usize,
                    *action as usize,
                    self.targets[row] as usize,
                    weight,
                    payoff,
                )?;
            }
        }
        // What no set needs is freed first, which lowers the peak of memory.
        if !self.contents.scenarios {
            self.probabilities = Vec::new();
            if self.bounds.is_empty() {
                self.costs = Costs::PerPair(Vec::new());
            }
        }
        builder.build()
    }
}

/// Replaces `items`, unless there are none, by these `parts` of them.
fn gather<T: Clone>(items: &mut Vec<T>, parts: impl Iterator<Item = Range<usize>>) {
    let mut gathered = Vec::with_capacity(items.len());
    parts.filter_map(|part| items.get(part)).for_each(|part| gathered.extend_from_slice(part));
    *items = gathered;
}
