//! The Bellman operator on a range of states: the unit of work for a thread.

use std::ops::Range;

use rmdp_core::Model;
use rmdp_core::sets::{Distribution, Extent};

use super::pair::{Estimate, Evaluator, Prefetch, Workspace, nominal_is_floor};
use super::{Mixer, Play, Residual};
use crate::Problem;
use crate::chain::Rows;

/// How many states ahead rows are fetched.
const LOOKAHEAD: usize = 3;

/// A range of states, with what their last sweep left behind.
pub(super) struct Block {
    pub states: Range<usize>,
    first_pair: usize,
    /// About how many entries these states have in a frozen chain.
    chain_entries: usize,
    /// For each state, which of its pairs was best.
    pub choices: Vec<u32>,
    /// For each pair, a lower bound on its value, less the operator's drift. A pair whose floor
    /// is above the best value so far is skipped without reading its row.
    floors: Vec<f64>,
    /// For each pair, the set's warm start. Single precision is plenty for a guess.
    warm_starts: Vec<f32>,
    /// Stands in for `choices` and `warm_starts` under a shared budget.
    pub mixer: Mixer,
    /// How far the last state's best value had risen above its floor: a guess for the next.
    rise: f64,
    work: Workspace,
    /// Nature's reply to the best action so far, and to the one being tried.
    pub replies: [Distribution; 2],
}

impl Block {
    pub fn new(problem: &Problem<'_>, states: Range<usize>) -> Self {
        let model = problem.model;
        let pairs = model.pairs(states.start).start..model.pairs(states.end - 1).end;
        let transitions = model.parts().row_starts[pairs.end] - model.parts().row_starts[pairs.start];
        // The operator starts from V = 0, where a pair is worth its cost.
        let pays_expected = nominal_is_floor(problem) || model.transition_costs(0).is_none();
        let floor = |pair| {
            problem.share(pair)
                * if pays_expected { model.expected_cost(pair) } else { -model.cost_size(pair).largest }
        };
        let cheapest = |state| {
            let costs = (0..).zip(model.pairs(state).map(|pair| model.expected_cost(pair)));
            costs
                .reduce(|best, next| if next.1 < best.1 { next } else { best })
                .map_or(0, |(choice, _)| choice)
        };
        let choices: Vec<u32> = states.clone().map(cheapest).collect();
        let incumbents = states
            .clone()
            .zip(&choices)
            .filter_map(|(state, &choice)| model.pairs(state).nth(choice as usize));
        Self {
            first_pair: pairs.start,
            chain_entries: (transitions / pairs.len().max(1) * states.len()).min(transitions) + states.len(),
            mixer: problem
                .shared_budget()
                .map_or_else(Mixer::default, |_| Mixer::new(pairs.clone(), incumbents)),
            choices,
            floors: pairs.clone().map(floor).collect(),
            warm_starts: vec![
                f32::NAN;
                if problem.set.extent() == Extent::Nominal { 0 } else { pairs.len() }
            ],
            rise: 0.0,
            work: Workspace::default(),
            replies: Default::default(),
            states,
        }
    }

    /// The best action of each state.
    pub fn actions<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = Option<usize>> + 'a {
        let pairs = self
            .states
            .clone()
            .zip(&self.choices)
            .map(|(state, &choice)| model.pairs(state).nth(choice as usize));
        pairs.map(|pair| Some(model.action(pair?)))
    }

    /// Writes this block's entries of `TV` to `next`, and its rows of the frozen chain to `rows`.
    #[allow(clippy::too_many_arguments, reason = "one caller, which splits them across threads")]
    pub fn sweep(
        &mut self,
        evaluator: &Evaluator<'_>,
        play: Play<'_>,
        drift: f64,
        discount: f64,
        values: &[f64],
        next: &mut [f64],
        mut rows: Option<&mut Rows>,
    ) -> Residual {
        let (model, freeze) = (evaluator.model, rows.is_some());
        let mut residual = Residual::EMPTY;
        let prefetch = evaluator.prefetch;
        if let Some(rows) = &mut rows {
            rows.clear();
            rows.reserve(self.states.len(), self.chain_entries);
        }
        for (state, next) in self.states.clone().zip(next) {
            let mut total = Estimate { value: 0.0, error: 0.0 };
            let mut take = |pair: usize, weight: f64, estimate: Estimate, reply: &Distribution| {
                total.value += weight * estimate.value;
                total.error += weight * estimate.error;
                let share = evaluator.paces.get(pair).map_or(1.0, |pace| pace.share);
                residual.cost = residual.cost.max(share * model.cost_size(pair).mean);
                let Some(rows) = &mut rows else { return };
                match evaluator.is_nominal {
                    true => rows.add(weight * share, model.targets(pair), model.probabilities(pair), &[]),
                    false => rows.add(weight * share, model.targets(pair), &reply.listed, &reply.unlisted),
                }
                rows.wait(state, weight * (1.0 - share));
            };
            let pairs = model.pairs(state);
            match play {
                _ if pairs.is_empty() => total.value = discount * values[state],
                _ if let Some(set) = evaluator.shared_budget => {
                    let is_rival = |pair: usize, value: f64| {
                        let floor = &mut self.floors[pair - self.first_pair];
                        *floor + drift < value && {
                            // The drift's allowance for rounding starts with the next sweep.
                            let nominal = evaluator.nominal(pair).lower();
                            *floor = nominal - drift;
                            nominal < value
                        }
                    };
                    let estimate = self.mixer.back_up(set, evaluator, state, play, is_rival);
                    for action in self.mixer.moves().iter().filter(|action| action.weight > 0.0) {
                        take(action.pair, action.weight, estimate, &action.reply);
                    }
                    residual.switched |= self.mixer.close(play);
                }
                Play::Rule(rule) => {
                    for (pair, weight) in rule.pairs(model, state) {
                        let mut estimate = self.evaluate(evaluator, pair, freeze.then_some(0));
                        estimate.error += pairs.len() as f64 * f64::EPSILON * estimate.value.abs();
                        take(pair, weight, estimate, &self.replies[0]);
                    }
                }
                Play::Greedy | Play::Incumbent => {
                    let slot = state - self.states.start;
                    if prefetch != Prefetch::Nothing {
                        self.prefetch(evaluator, slot + LOOKAHEAD);
                    }
                    let incumbent = pairs.start + self.choices[slot] as usize;
                    let rivals = if matches!(play, Play::Greedy) { pairs.clone() } else { 0..0 };
                    let (pair, estimate) = self.minimize(evaluator, incumbent, rivals, drift, freeze);
                    self.choices[slot] = (pair - pairs.start) as u32;
                    take(pair, 1.0, estimate, &self.replies[0]);
                    residual.switched |= pair != incumbent;
                }
            }
            if let Some(rows) = &mut rows {
                rows.finish(state);
            }
            *next = total.value;
            residual.span = residual.span.including(total.value - values[state]);
            residual.noise = if total.error > residual.noise { total.error } else { residual.noise };
            residual.finite &= (total.value + total.error).is_finite();
        }
        residual
    }

    /// The least value among the pairs of `state`. Unlike a sweep, it neither uses nor moves floors.
    #[inline]
    pub fn improve(&mut self, evaluator: &Evaluator<'_>, state: usize) -> Option<f64> {
        let (pairs, slot) = (evaluator.model.pairs(state), state - self.states.start);
        let incumbent = pairs.clone().nth(self.choices[slot] as usize)?;
        let mut best = self.evaluate(evaluator, incumbent, None);
        for pair in pairs.clone().filter(|&pair| pair != incumbent) {
            if evaluator.is_nominal
                || !evaluator.nominal_is_floor
                || evaluator.nominal(pair).value < best.value
            {
                let rival = self.evaluate(evaluator, pair, None);
                if rival.value + rival.error < best.value {
                    (best, self.choices[slot]) = (rival, (pair - pairs.start) as u32);
                }
            }
        }
        Some(best.value)
    }

    /// Asks for the rows that the state in `slot` is likely to read.
    #[inline(always)]
    fn prefetch(&self, evaluator: &Evaluator<'_>, slot: usize) {
        let Some(&choice) = self.choices.get(slot) else { return };
        let pairs = evaluator.model.pairs(self.states.start + slot);
        let floors = &self.floors[pairs.start - self.first_pair..pairs.end - self.first_pair];
        let likely = floors.get(choice as usize).map_or(0.0, |floor| floor + self.rise);
        for (pair, _) in pairs.zip(floors).filter(|(_, floor)| **floor <= likely) {
            evaluator.prefetch(pair);
        }
    }

    /// The best of `incumbent` and `rivals`. Nature's reply to it is left in `replies[0]`.
    ///
    /// A rival takes over only if it is surely better, so rounding cannot make a policy flicker.
    #[inline(always)]
    fn minimize(
        &mut self,
        evaluator: &Evaluator<'_>,
        incumbent: usize,
        rivals: Range<usize>,
        drift: f64,
        freeze: bool,
    ) -> (usize, Estimate) {
        let (mut winner, mut best) = (incumbent, self.evaluate(evaluator, incumbent, freeze.then_some(0)));
        // No pair seen so far is truly worth less than this.
        let mut least = best.lower();
        let floor = std::mem::replace(&mut self.floors[incumbent - self.first_pair], least - drift);
        self.rise = (least - drift - floor).max(0.0);
        for pair in rivals {
            let slot = pair - self.first_pair;
            if self.floors[slot] + drift >= least || pair == incumbent {
                continue;
            }
            if evaluator.nominal_is_floor && !evaluator.is_nominal {
                let floor = evaluator.nominal(pair).lower();
                if floor >= least {
                    self.floors[slot] = floor - drift;
                    continue;
                }
            }
            let rival = self.evaluate(evaluator, pair, freeze.then_some(1));
            self.floors[slot] = rival.lower() - drift;
            least = least.min(rival.lower());
            if rival.value + rival.error < best.value {
                (winner, best) = (pair, rival);
                self.replies.swap(0, 1);
            }
        }
        (winner, Estimate { value: best.value, error: best.error.max(best.value - least) })
    }

    /// The value of `pair`. Nature's reply goes to `replies[reply]`.
    #[inline(always)]
    fn evaluate(&mut self, evaluator: &Evaluator<'_>, pair: usize, reply: Option<usize>) -> Estimate {
        if evaluator.is_nominal {
            return evaluator.nominal(pair);
        }
        self.warmly(pair, |work, replies| {
            evaluator.robust(pair, work, reply.map(|index| &mut replies[index]))
        })
    }

    /// Runs `respond` with the warm start of `pair`, and keeps the one that it leaves.
    #[inline(always)]
    pub fn warmly<T>(
        &mut self,
        pair: usize,
        respond: impl FnOnce(&mut Workspace, &mut [Distribution; 2]) -> T,
    ) -> T {
        let unused = &mut 0.0;
        let warm_start = self.warm_starts.get_mut(pair - self.first_pair).unwrap_or(unused);
        self.work.scratch.warm_start = f64::from(*warm_start);
        let response = respond(&mut self.work, &mut self.replies);
        *warm_start = self.work.scratch.warm_start as f32;
        response
    }
}
