//! Which states can reach which, when the agent and nature each help or hinder.
//!
//! Nature is asked through its set: a lower bound of 0 alone does not make an edge removable.

use rmdp_core::model::{Costs, Parts};
use rmdp_core::sets::{Distribution, Support};
use rmdp_core::{Model, Objective};

use crate::bellman::{Play, Ranked, Workspace};
use crate::graph::Predecessors;
use crate::{Criterion, Nature, Problem};

/// The depth of a state that was not attracted.
pub(super) const NEVER: u32 = u32::MAX;

/// The same rows, free of cost.
pub(super) fn without_costs(model: &Model, objective: Objective) -> Model {
    let parts =
        Parts { costs: Costs::PerPair(vec![0.0; model.pair_count()]), objective, ..model.parts().clone() };
    parts.try_into().expect("the rows were valid")
}

/// Which of the players want to get somewhere.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub agent: bool,
    pub nature: bool,
}

/// What graph analysis says about reaching a target.
pub(super) struct Reachability {
    /// The fewest steps in which the target is reached with positive probability, or [`NEVER`].
    pub depths: Vec<u32>,
    /// The same, using only moves that keep the probability at 1.
    pub sure_depths: Vec<u32>,
    /// An action that gets the agent its wish in a state where that is sure, or sure to fail.
    pub actions: Vec<Option<u32>>,
}

pub(super) struct Graph<'a> {
    /// On a model without costs.
    problem: &'a Problem<'a>,
    /// `None` if nature can go anywhere.
    predecessors: Option<Predecessors>,
}

impl<'a> Graph<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let listed = problem.set.confinement() == Support::Listed;
        Self { problem, predecessors: listed.then(|| Predecessors::new(problem.model)) }
    }

    /// Analyses reaching `target` without passing through `avoid`.
    ///
    /// The sure states are the largest set from which the target can be approached without any
    /// risk of leaving the set.
    pub fn analyze(&self, target: &[bool], avoid: &[bool], wish: Wish) -> Reachability {
        let states = target.len();
        let opposite = Wish { agent: !wish.agent, nature: !wish.nature };
        let (mut lost, mut actions, mut depths) = (vec![false; states], vec![None; states], None);
        loop {
            let (sure_depths, chosen) =
                self.attract(target, |state| !lost[state] && !avoid[state], &lost, wish);
            let depths = depths.get_or_insert_with(|| sure_depths.clone());
            let failing: Vec<bool> = sure_depths.iter().map(|&depth| depth == NEVER).collect();
            for state in (0..states).filter(|&state| !lost[state] && failing[state] != wish.agent) {
                actions[state] = chosen[state];
            }
            if failing == lost {
                return Reachability { depths: std::mem::take(depths), sure_depths, actions };
            }
            let (risk, chosen) =
                self.attract(&failing, |state| !target[state], &vec![false; states], opposite);
            for state in (0..states).filter(|&state| risk[state] != NEVER) {
                if !wish.agent && !failing[state] {
                    actions[state] = chosen[state];
                }
                lost[state] = true;
            }
        }
    }

    /// The depth at which each `allowed` state can be made to approach `seeds` with positive
    /// probability and no risk of `outside`. Also the action that does so, or else one that prevents it.
    fn attract(
        &self,
        seeds: &[bool],
        allowed: impl Fn(usize) -> bool,
        outside: &[bool],
        wish: Wish,
    ) -> (Vec<u32>, Vec<Option<u32>>) {
        let (model, states) = (self.problem.model, seeds.len());
        // Posed as a step of the average-cost operator: leaving is a rise in gain, and a seed pays −1.
        let nature = if wish.nature { Nature::Helpful } else { Nature::Adverse };
        let problem = &Problem { nature, criterion: Criterion::AVERAGE, ..self.problem.clone() };
        let gains: Vec<f64> = outside.iter().map(|&outside| f64::from(outside)).collect();
        let mut bias: Vec<f64> = seeds.iter().map(|&seed| -f64::from(seed)).collect();
        let mut depths: Vec<u32> = seeds.iter().map(|&seed| if seed { 0 } else { NEVER }).collect();
        let (mut actions, mut asked) = (vec![None; states], vec![0; states]);
        let (mut work, mut reply) = (Workspace::default(), Distribution::default());
        let mut joined: Vec<usize> = Vec::new();
        for depth in 1.. {
            let mut candidates: Vec<usize> = match &self.predecessors {
                Some(predecessors) if depth > 1 => {
                    joined.iter().flat_map(|&state| predecessors.of(state)).collect()
                }
                _ => (0..states).collect(),
            };
            candidates.retain(|&s| {
                depths[s] == NEVER && allowed(s) && std::mem::replace(&mut asked[s], depth) != depth
            });
            joined = Ranked::with(problem, &gains, &bias, |ranked| {
                candidates.retain(|&state| {
                    // Negative exactly if the pair approaches the seeds safely. No such move is
                    // possible from a row that lists none, which spares most rows the question.
                    let mut score = |pair| {
                        if self.predecessors.is_some()
                            && model
                                .targets(pair)
                                .iter()
                                .all(|&t| bias[t as usize] == 0.0 && !outside[t as usize])
                        {
                            return 0.0;
                        }
                        let step = ranked.step(state, pair, &mut work, &mut reply);
                        if step.leaving > 0.0 { f64::INFINITY } else { step.excess }
                    };
                    if let Play::Rule(rule) = Play::of(problem, 0) {
                        return rule.pairs(model, state).map(|(pair, _)| score(pair)).sum::<f64>() < 0.0;
                    }
                    let scores = model.pairs(state).map(|pair| (score(pair), pair));
                    let choice = scores.reduce(|kept, next| {
                        if next.0 != kept.0 && (next.0 < kept.0) == wish.agent { next } else { kept }
                    });
                    actions[state] = choice.map(|(_, pair)| model.action(pair) as u32);
                    choice.is_some_and(|(score, _)| score < 0.0)
                });
                candidates
            });
            if joined.is_empty() {
                break;
            }
            joined.iter().for_each(|&state| (depths[state], bias[state]) = (depth, -1.0));
        }
        (depths, actions)
    }
}
