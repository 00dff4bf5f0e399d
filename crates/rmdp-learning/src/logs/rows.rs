//! The rows of a fitted model, each with its bounds.

use std::collections::BTreeMap;

use rmdp_core::model::{Costs, Parts, Timing};
use rmdp_core::{Model, ModelBuilder, Names, Objective};

use super::ceilings::Ceilings;
use super::support::Support;
use super::tally::Transition;
use super::{Evidence, Fit, Shape, UNKNOWN_ACTION, bounds};
use crate::LearnError;
use crate::payoffs::{Moments, Payoffs};

/// The share of the payoffs' size that sets apart actions which would tie. A solver in single precision still sees it.
const TRIFLE: f64 = 1e-6;

/// One pair of the fitted model.
pub(super) struct Row {
    pub state: u32,
    pub action: u32,
    /// Each listed successor and its probability.
    pub nominal: Vec<(u32, f64)>,
    /// Each logged outcome as `(next state, probability, cost)`.
    pub outcomes: Vec<(u32, f64, f64)>,
    /// The successors' bounds, under [`Shape::Interval`].
    pub bounds: Vec<[f64; 2]>,
    pub cost: f64,
    pub evidence: Evidence,
    pub complete: bool,
}

/// What all the rows of one fit share.
pub(super) struct Rows<'a> {
    pub fit: &'a Fit,
    pub support: &'a Support,
    pub actions: &'a Names,
    pub objective: Objective,
    pub tried: usize,
    /// Those of the costs, and of their negatives.
    pub ceilings: [Ceilings; 2],
}

impl Rows<'_> {
    /// The row of the pair that all of `steps` share.
    pub fn tried(&self, steps: &[(Transition, &Payoffs)]) -> Result<Row, LearnError> {
        let (Transition { state, action, .. }, states) = (steps[0].0, &self.support.states);
        let listed = self.support.of(state, action);
        let successors = listed.as_ref().map_or(states.len(), |listed| listed.len());
        let mut hits: BTreeMap<u32, u64> = match (&listed, self.fit.shape) {
            (Some(listed), _) => listed.iter().map(|&target| (target, 0)).collect(),
            (None, Shape::Interval) => (0..states.len() as u32).map(|target| (target, 0)).collect(),
            (None, Shape::TotalVariation) => BTreeMap::new(),
        };
        let (mut payoffs, mut outcomes) = (Moments::default(), Vec::new());
        for &(Transition { next, terminated, .. }, logged) in steps {
            if let Some(next) =
                next.filter(|next| listed.as_ref().is_some_and(|listed| !listed.contains(next)))
            {
                let [state, next] = [state, next].map(|state| states.get(state as usize));
                let action = self.actions.get(action as usize);
                return Err(LearnError::Log(format!(
                    "goes from state '{state}' by action '{action}' to '{next}', which is not a listed successor"
                )));
            }
            let target = self.support.target(next, terminated);
            for moments in logged.outcomes() {
                *hits.entry(target).or_default() += moments.count;
                payoffs = payoffs.join(moments);
                outcomes.push((target, moments.count as f64, self.objective.signed(moments.mean)));
            }
        }

        let visits = payoffs.count;
        outcomes.iter_mut().for_each(|(_, count, _)| *count /= visits as f64);
        let surprise = bounds::surprise(self.fit.confidence, self.tried, visits);
        let nominal: Vec<_> =
            hits.iter().map(|(&target, &hits)| (target, hits as f64 / visits as f64)).collect();
        let (bounds, radius) = match self.fit.shape {
            Shape::TotalVariation => (Vec::new(), bounds::tv_radius(visits, successors, surprise)),
            Shape::Interval => {
                let bounds: Vec<_> =
                    hits.values().map(|&hits| bounds::interval(hits, visits, successors, surprise)).collect();
                let total = |side: usize| bounds.iter().map(|ends| ends[side]).sum::<f64>();
                let radius = (1.0 - total(0)).min(total(1) - 1.0);
                (bounds, radius)
            }
        };
        let mean = self.objective.signed(payoffs.mean);
        let [top, negated_bottom] =
            self.ceilings.each_ref().map(|own| own.highest(state as usize, action as usize));
        let cost = (mean + bounds::mean_margin(payoffs, top + negated_bottom, surprise)).min(top);
        let evidence = Evidence { visits, radius, mean_cost: mean };
        Ok(Row {
            state,
            action,
            nominal,
            outcomes,
            bounds,
            cost,
            evidence,
            complete: hits.len() == successors,
        })
    }

    /// The row of a pair that the log never tries.
    pub fn untried(&self, state: u32, action: u32) -> Row {
        let (listed, cost) = (self.support.of(state, action), self.unknown_cost());
        let complete = listed.is_some() || self.fit.shape == Shape::Interval;
        let others = if complete { 0..self.support.states.len() as u32 } else { state..state + 1 };
        let targets: Vec<u32> = listed.map_or_else(|| others.collect(), Vec::from_iter);
        let share = 1.0 / targets.len() as f64;
        Row {
            state,
            action,
            nominal: targets.iter().map(|&target| (target, share)).collect(),
            outcomes: targets.iter().map(|&target| (target, share, cost)).collect(),
            bounds: vec![[0.0, 1.0]; targets.len()],
            cost,
            evidence: Evidence { visits: 0, radius: 1.0, mean_cost: cost },
            complete,
        }
    }

    fn worst_cost(&self) -> f64 {
        self.ceilings[0].usual.going_on
    }

    /// Where every step gains something, the worst that can happen is that the steps stop.
    fn unknown_cost(&self) -> f64 {
        self.worst_cost().max(0.0)
    }

    /// Raises the cost of each pair that the log cannot tell from one that it has more steps of. Otherwise the order of
    /// the actions would decide the policy wherever the log is short. `rows` are sorted by state.
    pub fn break_ties(&self, rows: &mut [Row]) {
        let trifle = TRIFLE * self.worst_cost().abs().max(self.ceilings[1].usual.going_on.abs());
        for own in rows.chunk_by_mut(|a, b| a.state == b.state) {
            let is_at_worst = |row: &&mut Row| row.cost >= self.worst_cost() || row.evidence.radius >= 1.0;
            let mut tied: Vec<&mut Row> = own.iter_mut().filter(is_at_worst).collect();
            tied.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(b.evidence.visits.cmp(&a.evidence.visits)));
            for alike in tied.chunk_by_mut(|a, b| a.cost == b.cost) {
                let most = alike[0].evidence.visits;
                alike.iter_mut().filter(|row| row.evidence.visits < most).for_each(|row| row.cost += trifle);
            }
        }
    }

    /// Gives each state that has no row, and is not terminal, a loop. Returns the model's actions.
    pub fn add_states_never_left(&self, rows: &mut Vec<Row>) -> Names {
        let mut settled: Vec<_> =
            (0..self.support.states.len()).map(|s| self.support.is_terminal(s)).collect();
        rows.iter().for_each(|row| settled[row.state as usize] = true);
        if !settled.contains(&false) {
            return self.actions.clone();
        }
        let mut actions: Vec<String> = self.actions.iter().map(Into::into).collect();
        let action = self.actions.lookup()(UNKNOWN_ACTION).unwrap_or_else(|| {
            actions.push(UNKNOWN_ACTION.into());
            self.actions.len()
        });
        let cost = self.unknown_cost();
        rows.extend((0..).zip(settled).filter(|&(_, settled)| !settled).map(|(state, _)| Row {
            state,
            action: action as u32,
            nominal: vec![(state, 1.0)],
            outcomes: vec![(state, 1.0, cost)],
            bounds: vec![[1.0; 2]],
            cost,
            evidence: Evidence { visits: 0, radius: 0.0, mean_cost: cost },
            complete: true,
        }));
        actions.into()
    }
}

/// The model of `rows`, which are sorted by state and action.
pub(super) fn model_of(
    rows: &[Row],
    states: Names,
    actions: Names,
    objective: Objective,
) -> Result<Model, LearnError> {
    let ends = rows.iter().scan(0, |end, row| {
        *end += row.nominal.len();
        Some(*end)
    });
    let (targets, probabilities) = rows.iter().flat_map(|row| row.nominal.iter().copied()).unzip();
    Ok(Model::try_from(Parts {
        pair_starts: (0..=states.len())
            .map(|s| rows.partition_point(|row| (row.state as usize) < s))
            .collect(),
        pair_actions: rows.iter().map(|row| row.action).collect(),
        row_starts: std::iter::once(0).chain(ends).collect(),
        costs: Costs::PerPair(rows.iter().map(|row| row.cost).collect()),
        states,
        actions,
        targets,
        probabilities,
        objective,
        timing: Timing::Stationary,
        start: None,
        geometry: None,
    })?)
}

/// The plain estimate on the states and pairs of `model`, which `rows` made. A listed successor that
/// the log never shows pays its pair's mean cost.
pub(super) fn plain_model_of(rows: &[Row], model: &Model) -> Result<Model, LearnError> {
    let objective = model.objective();
    let mut builder = ModelBuilder::new(model.states().clone(), model.actions().clone(), objective)?;
    for Row { state, action, nominal, outcomes, evidence, .. } in rows {
        let unseen =
            nominal.iter().filter(|(_, p)| *p == 0.0).map(|&(target, _)| (target, 0.0, evidence.mean_cost));
        for (target, p, cost) in outcomes.iter().copied().chain(unseen) {
            builder.transition(
                *state as usize,
                *action as usize,
                target as usize,
                p,
                objective.signed(cost),
            )?;
        }
    }
    Ok(builder.build()?)
}
