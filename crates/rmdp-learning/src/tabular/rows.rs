//! A set's support function on the empirical row of some draws.

use std::cell::OnceCell;
use std::cmp::Ordering;

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Scratch, Sweep};
use serde::{Deserialize, Serialize};

/// A sampled outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Draw {
    pub next: u32,
    pub cost: f64,
    /// Whether nothing more is paid, whatever the next state's value.
    pub ends: bool,
}

impl Draw {
    pub fn order(&self, other: &Self) -> Ordering {
        (self.next, self.ends).cmp(&(other.next, other.ends)).then(self.cost.total_cmp(&other.cost))
    }
}

/// For one vector of discounted values.
pub(super) struct EmpiricalRows<'a> {
    set: &'a dyn UncertaintySet,
    values: &'a [f64],
    /// For rows whose outcomes are their next states' values, and for the others.
    sweeps: [OnceCell<Sweep<'a>>; 2],
    scratch: Scratch,
    targets: Vec<u32>,
    shares: Vec<f64>,
    outcomes: Vec<f64>,
}

impl<'a> EmpiricalRows<'a> {
    pub fn new(set: &'a dyn UncertaintySet, values: &'a [f64]) -> Self {
        let (sweeps, scratch, targets, shares, outcomes) = Default::default();
        Self { set, values, sweeps, scratch, targets, shares, outcomes }
    }

    /// Sorts `draws`, and gives their [`worst_case`](Self::worst_case).
    pub fn support(&mut self, pair: usize, draws: &mut [Draw]) -> f64 {
        draws.sort_unstable_by(Draw::order);
        self.worst_case(pair, draws.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as u32)))
    }

    /// `σ(c + γV)` around the distinct `draws`, which are in order, each with its count. As in the planner, a state that
    /// they do not show pays their mean cost.
    pub fn worst_case(&mut self, pair: usize, draws: impl Iterator<Item = (Draw, u32)> + Clone) -> f64 {
        let Self { set, values, sweeps, scratch, targets, shares, outcomes } = self;
        let total: f64 = draws.clone().map(|(_, count)| f64::from(count)).sum();
        let first = draws.clone().next().map_or(0.0, |(draw, _)| draw.cost);
        let mean_cost = first
            + draws.clone().map(|(draw, count)| f64::from(count) / total * (draw.cost - first)).sum::<f64>();
        let mut is_repriced = false;
        targets.clear();
        shares.clear();
        outcomes.clear();
        for (Draw { next, cost, ends }, count) in draws {
            let outcome = cost - mean_cost + if ends { 0.0 } else { values[next as usize] };
            is_repriced |= outcome != values[next as usize] || targets.last() == Some(&next);
            targets.push(next);
            shares.push(f64::from(count) / total);
            outcomes.push(outcome);
        }
        let sweep = sweeps[usize::from(is_repriced)]
            .get_or_init(|| Sweep::new(*set, values, usize::from(is_repriced) * values.len()));
        // A warm start would make the last bits depend on where a run was paused.
        scratch.warm_start = f64::NAN;
        mean_cost + set.support(&sweep.row(pair, targets, shares, outcomes), scratch, None).value
    }
}
