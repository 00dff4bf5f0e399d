//! What the transitions say besides the nominal rows, in the order of the finished model.

use rmdp_core::Model;
use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Parts, SUM_TOLERANCE};
use rmdp_core::sets::{Interval, Scenarios, SetError};

use super::{Assembly, Details, Names, Weights};
use crate::error::{Fault, quoted};
use crate::message::setting::NORMALIZE;

impl Assembly {
    fn pair_in(&self, model: &Model, run: usize) -> usize {
        let (state, action, step) = self.key(run);
        let pair = model.pair_at(state as usize, action as usize, step.unwrap_or(0) as usize);
        pair.expect("every run became part of a pair")
    }

    /// Each row of `run`, and the transition of `pair` that it became part of.
    fn transitions(&self, model: &Model, pair: usize, run: usize) -> impl Iterator<Item = (usize, usize)> {
        let (first, costs) = (model.transitions(pair).start, model.transition_costs(pair));
        self.runs[run].rows.clone().map(move |row| {
            let to_target = model.transitions_to(pair, self.targets[row] as usize);
            let costs = costs.map_or(&[][..], |costs| &costs[to_target.start - first..to_target.end - first]);
            (row, to_target.start + costs.partition_point(|&cost| cost < self.cost(run, row)))
        })
    }

    /// Repeated outcomes add their bounds, as they do their probabilities.
    pub(super) fn interval(&self, model: &Model) -> Result<Interval, Fault> {
        ensure_fits("the set of intervals", 16.0 * model.transition_count() as f64)?;
        let mut lower = vec![0.0; model.transition_count()];
        let mut upper = lower.clone();
        for run in 0..self.runs.len() {
            for (row, at) in self.transitions(model, self.pair_in(model, run), run) {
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

    /// Each pair's `what`, which its rows must agree on, though all but one may leave it blank.
    pub(super) fn by_pair(
        &self,
        model: &Model,
        what: &str,
        of: fn(&Details) -> Option<f64>,
    ) -> Result<Vec<f64>, Fault> {
        let mut given = vec![None; model.pair_count()];
        for (run, details) in self.details.iter().enumerate() {
            let (pair, line, Some(number)) = (self.pair_in(model, run), self.runs[run].line, of(details))
            else {
                continue;
            };
            let (first, first_line) = *given[pair].get_or_insert((number, line));
            if first != number {
                let cause =
                    format!("{}: the {what} differs from the one on line {first_line}", model.place(pair));
                return Err(Fault::at(line, cause));
            }
        }
        let numbers = given.into_iter().enumerate().map(|(pair, given)| {
            given.map(|(number, _)| number).ok_or_else(|| {
                let place = model.place(pair);
                self.fault(&place, format!("{place}: no row gives a {what}"))
            })
        });
        numbers.collect()
    }

    fn same_scenario(&self, a: usize, b: usize) -> bool {
        (self.key(a), self.details[a].scenario) == (self.key(b), self.details[b].scenario)
    }

    /// The runs in order of pair and scenario, once it is clear that each scenario is a distribution.
    pub(super) fn scenario_runs(&self, names: &Names) -> Result<Vec<usize>, Fault> {
        let mut runs: Vec<_> = (0..self.runs.len()).collect();
        runs.sort_by_key(|&run| (self.key(run), self.details[run].scenario));
        for scenario in runs.chunk_by(|&a, &b| self.same_scenario(a, b)) {
            let rows = || scenario.iter().flat_map(|&run| &self.probabilities[self.runs[run].rows.clone()]);
            let sum: f64 = rows().sum();
            let scalable = sum > 0.0 && sum.is_finite();
            let is_one = (sum - 1.0).abs() <= SUM_TOLERANCE + rows().count() as f64 * f64::EPSILON;
            if !is_one && (self.contents.weights == Weights::Probabilities || !scalable) {
                let ((state, action, step), Details { scenario: own, .. }) =
                    (self.key(scenario[0]), self.details[scenario[0]]);
                let name = |names: &rmdp_core::Names, index: u32| quoted(&names.get(index as usize));
                let when = step.map_or(String::new(), |step| format!(", step {step}"));

                let cause = format!(
                    "state {}, action {}{when}, outcome {}: the probabilities sum to {}, not 1",
                    name(&names.states, state),
                    name(&names.actions, action),
                    name(&names.scenarios, own),
                    (sum * 1e12).round() / 1e12,
                );
                let fault = Fault::at(self.runs[scenario[0]].line, cause);
                return Err(if scalable {
                    fault.with_hint(message!("{} rescales every row", NORMALIZE))
                } else {
                    fault
                });
            }
        }
        Ok(runs)
    }

    /// The scenarios of these `runs`, and `model` with each nominal row replaced by their mean.
    pub(super) fn scenarios(&self, model: Model, runs: &[usize]) -> Result<(Model, Scenarios), Fault> {
        let pairs = || runs.chunk_by(|&a, &b| self.key(a) == self.key(b));
        let counts: Vec<_> =
            pairs().map(|pair| pair.chunk_by(|&a, &b| self.same_scenario(a, b)).count()).collect();
        let sizes = counts
            .iter()
            .enumerate()
            .map(|(pair, &count)| count as f64 * model.transitions(pair).len() as f64);
        ensure_fits("the set of scenarios", 8.0 * (sizes.sum::<f64>() + model.transition_count() as f64))?;

        let (mut candidates, mut means) = (Vec::new(), vec![0.0; model.transition_count()]);
        for (pair, runs) in pairs().enumerate() {
            let transitions = model.transitions(pair);
            for scenario in runs.chunk_by(|&a, &b| self.same_scenario(a, b)) {
                let start = candidates.len();
                candidates.resize(start + transitions.len(), 0.0);
                let candidate = &mut candidates[start..];
                for (row, at) in scenario.iter().flat_map(|&run| self.transitions(&model, pair, run)) {
                    candidate[at - transitions.start] += self.probabilities[row];
                }
                // Leaving a rescaled candidate alone lets a saved one load with the same bits.
                let sum: f64 = candidate.iter().sum();
                if (sum - 1.0).abs() > candidate.len() as f64 * f64::EPSILON / 2.0 {
                    candidate.iter_mut().for_each(|p| *p /= sum);
                }
                means[transitions.clone()].iter_mut().zip(candidate).for_each(|(mean, p)| *mean += *p);
            }
            means[transitions].iter_mut().for_each(|mean| *mean /= counts[pair] as f64);
        }
        let model = Parts { probabilities: means, ..model.into_parts() }.try_into().map_err(Fault::whole)?;
        let set = Scenarios::new(&model, &counts, candidates).map_err(Fault::whole)?;
        Ok((model, set))
    }
}
