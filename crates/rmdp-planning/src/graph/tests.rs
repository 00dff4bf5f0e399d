//! The searches against their definitions, on every subset of the states of small models.

use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::{Nominal, Support, TotalVariation};
use rmdp_core::{Model, ModelBuilder, Objective, UncertaintySet};

use super::*;
use crate::game::Game;
use crate::{Criterion, Problem};

const STATES: usize = 6;
/// A set of states, as bits.
type States = u32;
const ALL: States = (1 << STATES) - 1;
/// Nature can remove one outcome of a row of three, and none of a shorter row.
const RADIUS: f64 = 0.4;

fn random_model(seed: u64) -> Model {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut builder = ModelBuilder::new(STATES, 2, Objective::Minimize).unwrap();
    for state in 0..STATES {
        for action in 0..rng.random_range(1..=2) {
            let width = rng.random_range(1..=3);
            for next in sample(&mut rng, STATES, width) {
                builder.transition(state, action, next, 1.0 / width as f64, 1.0).unwrap();
            }
        }
    }
    builder.build().unwrap()
}

fn members(states: States) -> impl Iterator<Item = usize> + Clone {
    (0..STATES).filter(move |state| states >> state & 1 == 1)
}

/// The supports that nature can give to `pair`.
fn supports(model: &Model, pair: usize, is_robust: bool) -> Vec<States> {
    let targets = model.targets(pair).iter().map(|&next| 1 << next);
    let whole: States = targets.clone().sum();
    targets.filter(|_| is_robust && whole.count_ones() == 3).map(|next| whole - next).chain([whole]).collect()
}

/// Runs `check` on random models, with and without a set.
fn on_random_games(check: impl Fn(&Game<'_>, bool)) {
    let ball = TotalVariation::new(RADIUS).unwrap().with_support(Support::Listed);
    for model in (0..300).map(random_model) {
        for (set, is_robust) in [(&Nominal as &dyn UncertaintySet, false), (&ball, true)] {
            check(&Game::new(&Problem::new(&model, set, Criterion::AVERAGE).unwrap(), 0, 1.0), is_robust);
        }
    }
}

fn fixed_point(start: States, step: impl Fn(States) -> States) -> States {
    (0..=STATES).fold(start, |states, _| step(states))
}

#[test]
fn end_components_are_the_largest_sets_that_can_be_kept_to_and_toured() {
    on_random_games(|game, is_robust| {
        let next = |state, within: States| {
            let all = game.model.pairs(state).flat_map(|pair| supports(game.model, pair, is_robust));
            all.filter(|support| support & !within == 0).fold(0, |next, support| next | support)
        };
        let reach = |state, within| {
            fixed_point(next(state, within), |seen| {
                members(seen).fold(seen, |seen, state| seen | next(state, within))
            })
        };
        let is_end = |&states: &States| members(states).all(|state| reach(state, states) == states);
        let found = EndComponents::new(game, &Components::with_ids(vec![0; STATES], 1), false);
        for state in 0..STATES {
            let largest = (1..=ALL).filter(|states| states >> state & 1 == 1).filter(is_end).max();
            let own = found
                .of(state)
                .map(|end| found.components.members.of(end).iter().map(|member| 1 << member).sum());
            assert_eq!(own, largest);
        }
    });
}

#[test]
fn attractors_are_the_fixed_points_of_sure_and_of_possible_approach() {
    fn any_or_all(helps: bool, mut outcomes: impl Iterator<Item = bool>) -> bool {
        if helps { outcomes.any(|holds| holds) } else { outcomes.all(|holds| holds) }
    }
    on_random_games(|game, is_robust| {
        let predecessors = Adjacency::reversed(STATES, |state| game.successors(state));
        let target: Vec<bool> = (0..STATES).map(|state| state == 0).collect();
        for (agent_helps, nature_helps) in [(true, true), (true, false), (false, true), (false, false)] {
            // The states that get to the target with some probability, and stay within `safe` on the way.
            let attracted = |safe: States| {
                fixed_point(1, |near| {
                    let approaches = |pair| {
                        let supports = supports(game.model, pair, is_robust).into_iter();
                        any_or_all(nature_helps, supports.map(|next| next & near != 0 && next & !safe == 0))
                    };
                    let joins =
                        |&state: &usize| any_or_all(agent_helps, game.model.pairs(state).map(approaches));
                    members(safe).filter(joins).fold(near, |near, state| near | 1 << state)
                })
            };
            let goal = Goal { target: &target, avoid: &[], agent_helps, nature_helps, idling: false };
            let rounds = Attractor::new(game, &predecessors, goal).rounds;
            let of_round =
                |round| members(ALL).filter(|&state| rounds[state] == round).map(|state| 1 << state).sum();
            assert_eq!((fixed_point(ALL, attracted), ALL - attracted(ALL)), (of_round(0), of_round(1)));
        }
    });
}
