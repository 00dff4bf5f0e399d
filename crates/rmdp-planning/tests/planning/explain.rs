//! Explanations against closed forms, a plain backup, and the identities that define them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{Model, ModelBuilder, Objective, UncertaintySet};
use rmdp_planning::*;

use crate::stopping::{converge, reach, repriced};
use crate::support::*;

const DISCOUNTED: Criterion = Criterion::Discounted { discount: 0.9 };

fn explained(
    model: &Model,
    set: &dyn UncertaintySet,
    criterion: Criterion,
    nature: Nature,
) -> (Solution, Explanation) {
    let problem = Problem::new(model, set, criterion).unwrap().with_nature(nature);
    let solution = converge(&problem);
    let explanation = explain(&problem, &solution).unwrap();
    (solution, explanation)
}

/// The played actions' values are the solution's, no other is better, and the prices sum to the gap.
fn assert_consistent(
    model: &Model,
    objective: Objective,
    (solution, found): &(Solution, Explanation),
    case: &str,
) {
    let (own, rule) = (solution.bias.as_ref().unwrap_or(&solution.values), solution.policy.rule(0).unwrap());
    let size = own.iter().filter(|value| value.is_finite()).fold(1.0, |size, value| value.abs().max(size));
    let slack = found.error_bound.map_or(1e-6 * size, |bound| bound + solution.error_bound.unwrap());
    for state in (0..model.state_count()).filter(|&state| !model.is_terminal(state) && own[state].is_finite())
    {
        let played: f64 =
            rule.pairs(model, state).map(|(pair, share)| share * found.action_values[pair]).sum();
        assert!((played - own[state]).abs() <= slack, "{case}, state {state}: {solution:?} {found:?}");
        let is_better = |pair: usize| objective.signed(own[state] - found.action_values[pair]) > slack;
        assert!(
            solution.bias.is_some() || !model.pairs(state).any(is_better),
            "{case}: {solution:?} {found:?}"
        );
    }
    let (gap, total) = (found.value - found.nominal_value, found.prices.iter().sum::<f64>());
    assert!(
        if gap.is_finite() { (gap - total).abs() <= 1e-6 * size } else { total.is_nan() },
        "{case}: {found:?}"
    );
}

#[test]
fn action_values_reproduce_the_solution_and_prices_sum_to_the_gap() {
    // The last model has two recurrent classes of equal gain, and so more than one bias.
    for seed in (0..300).chain([524]) {
        let (base, objective) =
            (random_model(seed), [Objective::Minimize, Objective::Maximize][seed as usize % 2]);
        let (any, positive) = (repriced(&base, objective, |cost| cost), repriced(&base, objective, f64::abs));
        let last = base.state_count() - 1;
        let mut sets = every_set(&base);
        sets.push(Box::new(
            Scenarios::new(&base, &vec![1; base.pair_count()], base.parts().probabilities.clone()).unwrap(),
        ));
        sets.push(Box::new(SRectangular::kullback_leibler(0.2).unwrap()));
        sets.push(Box::new(SRectangular::total_variation(0.2, Support::Full).unwrap()));
        for (index, set) in sets.iter().enumerate() {
            let questions = [
                (&any, DISCOUNTED),
                (&any, Criterion::AVERAGE),
                (&any, Criterion::FiniteHorizon { horizon: 4, discount: [1.0, 0.8][seed as usize / 2 % 2] }),
                (&any, reach(last, objective, Some(3))),
                (&any, reach(last, objective, None)),
                (&positive, Criterion::Total),
                (&positive, Criterion::Until { target: vec![last] }),
            ];
            let applies = |criterion: &Criterion| !criterion.is_stopping() || set.shared_budget().is_none();
            for (model, criterion) in questions.into_iter().filter(|(_, criterion)| applies(criterion)) {
                for nature in NATURES.into_iter().take(if set.shared_budget().is_some() { 1 } else { 2 }) {
                    let case = format!("seed {seed}, set {index}, {criterion:?}, {nature:?}");
                    assert_consistent(
                        model,
                        objective,
                        &explained(model, &**set, criterion.clone(), nature),
                        &case,
                    );
                }
            }
        }
    }
}

#[test]
fn the_bound_covers_a_plain_backup_of_the_true_values() {
    for model in (0..20).map(random_model) {
        for set in every_set(&model) {
            let (_, found) = explained(&model, &*set, DISCOUNTED, Nature::Adverse);
            let values = iterate(&model, &*set, Nature::Adverse, 0.9, 400);
            let plain = action_values(&model, &*set, Nature::Adverse, 0.9, &values, 0..model.pair_count());
            assert!(distance(&found.action_values, &plain) <= found.error_bound.unwrap());
        }
    }
}

#[test]
fn a_job_that_nature_delays_has_geometric_visits() {
    // Half of the plays start in the job. It goes on with probability 0.5 as modelled, and 0.6 at worst.
    let (model, set) =
        (model(2, [(0, 0, 0, 0.5, 1.0), (0, 0, 1, 0.5, 1.0)]), TotalVariation::new(0.1).unwrap());
    for (criterion, discount) in [(DISCOUNTED, 0.9), (Criterion::Total, 1.0)] {
        let (_, found) = explained(&model, &set, criterion, Nature::Adverse);
        let [worst, nominal] = [0.6, 0.5].map(|p| 0.5 / (1.0 - discount * p));
        let truth = [worst, worst - nominal, nominal];
        assert!(
            distance(&[found.visits[0], found.prices[0], found.nominal_value], &truth) < 1e-7,
            "{found:?}"
        );
    }
}

#[test]
fn long_run_shares_of_a_wide_chain_are_stationary() {
    let (states, rng) = (3000, &mut ChaCha8Rng::seed_from_u64(0));
    let rows = (0..4 * states).map(|row| (row / 4, 0, rng.random_range(0..states), 0.25, rng.random()));
    let model = model(states, rows);
    let (solution, found) = explained(&model, &Nominal, Criterion::AVERAGE, Nature::Adverse);
    let mut next = vec![0.0; states];
    (0..states).for_each(|state| {
        model.row(state).for_each(|(target, p, _)| next[target] += p * found.visits[state])
    });
    let gain: f64 = (0..states).map(|state| found.visits[state] * model.expected_cost(state)).sum();
    assert!(distance(&next, &found.visits) < 1e-13 && (gain - solution.values[0]).abs() < 1e-8);
}

#[test]
fn with_durations_visits_are_shares_of_the_time() {
    // A run takes 3 and ends in a repair with probability 0.2, or 0.3 at worst. A repair takes 1 and costs 10.
    let mut builder = ModelBuilder::new(2, 1, Objective::Minimize).unwrap();
    builder.transition(0, 0, 0, 0.8, 0.0).unwrap().transition(0, 0, 1, 0.2, 0.0).unwrap().duration(0, 0, 3.0);
    builder.transition(1, 0, 0, 1.0, 10.0).unwrap().duration(1, 0, 1.0);
    let set = TotalVariation::new(0.1).unwrap().with_support(Support::Listed);
    let (_, found) = explained(&builder.build().unwrap(), &set, Criterion::AVERAGE, Nature::Adverse);
    assert!(distance(&found.visits, &[3.0 / 3.3, 0.3 / 3.3]) < 1e-12, "{found:?}");
    assert!(distance(&found.prices, &[3.0 / 3.3 - 2.0 / 3.2, 0.0]) < 1e-7, "{found:?}");
}

#[test]
fn rows_of_one_step_are_valued_and_priced_at_that_step() {
    // The job goes on with probability 0.5 and then 0.25, or at worst 0.1 more. It costs 1, 2 and then 4.
    let mut builder = ModelBuilder::new(2, 1, Objective::Minimize).unwrap();
    for (step, (p, cost)) in [(0.5, 1.0), (0.25, 2.0), (0.5, 4.0), (0.5, 8.0)].into_iter().enumerate() {
        builder.at_step(Some(step)).unwrap().transition(0, 0, 0, p, cost).unwrap();
        builder.transition(0, 0, 1, 1.0 - p, cost).unwrap().initial_state(0);
    }
    let (set, criterion) =
        (TotalVariation::new(0.1).unwrap(), Criterion::FiniteHorizon { horizon: 3, discount: 1.0 });
    let (_, found) = explained(&builder.build().unwrap(), &set, criterion, Nature::Adverse);
    assert!(distance(&found.action_values[..3], &[1.0 + 0.6 * 3.4, 3.4, 4.0]) < 1e-12, "{found:?}");
    assert!(found.action_values[3].is_nan());
    assert!(distance(&found.visits, &[1.0, 0.6, 0.6 * 0.35, 0.0]) < 1e-12, "{found:?}");
    assert!(distance(&found.prices, &[0.1 * 3.4, 0.5 * 0.1 * 4.0, 0.0, 0.0]) < 1e-12, "{found:?}");
}

#[test]
fn the_closest_choice_that_is_met_comes_first() {
    // State 1 is never visited. In state 0 the second action costs 0.5 more, and in state 2 it costs 0.25 more.
    let rows = [(0, 2, 0.5), (1, 3, 0.1), (2, 3, 0.25)]
        .into_iter()
        .flat_map(|(state, next, extra)| [(state, 0, next, 1.0, 1.0), (state, 1, next, 1.0, 1.0 + extra)]);
    let (_, found) =
        explained(&model(4, rows).with_start(0.into()).unwrap(), &Nominal, DISCOUNTED, Nature::Adverse);
    let closest = found.closest();
    assert_eq!(
        closest.iter().map(|choice| (choice.state, choice.rival)).collect::<Vec<_>>(),
        [(2, 5), (0, 1)]
    );
    assert!(
        distance(&[closest[0].margin, closest[1].margin], &[0.25, 0.5]) < 1e-9
            && found.costliest().is_empty()
    );
}

#[test]
fn a_bellman_step_is_the_plain_backup() {
    for seed in 0..40 {
        let (model, rng) = (random_model(seed), &mut ChaCha8Rng::seed_from_u64(seed));
        let values: Vec<f64> = (0..model.state_count())
            .map(|state| f64::from(!model.is_terminal(state)) * rng.random_range(-9.0..9.0))
            .collect();
        let rewards = repriced(&model, Objective::Maximize, |cost| -cost);
        for (set, nature) in every_set(&model).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let plain = backup(&model, &**set, nature, 0.9, &values);
            for (model, sign) in [(&model, 1.0), (&rewards, -1.0)] {
                let signed = |values: &[f64]| values.iter().map(|value| sign * value).collect::<Vec<_>>();
                let problem = Problem::new(model, &**set, DISCOUNTED).unwrap().with_nature(nature);
                let step = bellman_step(&problem, &signed(&values)).unwrap();
                assert!(
                    distance(&step.values, &signed(&plain)) <= step.error_bound + 1e-13
                        && step.error_bound < 1e-11
                );
            }
        }
    }
}

#[test]
fn a_solve_from_its_own_values_takes_one_sweep_and_from_any_others_gives_the_same() {
    for model in (0..40).map(random_model) {
        let set = KullbackLeibler::new(0.2).unwrap();
        for criterion in [DISCOUNTED, Criterion::AVERAGE] {
            let problem = Problem::new(&model, &set, criterion).unwrap();
            let cold = Solver::new().tolerance(1e-9).solve(&problem).unwrap();
            let wild: Vec<f64> = (0..model.state_count()).map(|state| 1e6 * (state % 3) as f64).collect();
            assert_covers(
                &converge(&problem.clone().starting_from_values(&wild).unwrap()),
                &cold.values,
                1e-8,
            );
            if cold.bias.is_none() {
                let warm = problem.starting_from_values(&cold.values).unwrap();
                assert_eq!(Solver::new().tolerance(1e-6).solve(&warm).unwrap().iterations, 1);
            }
        }
    }
}
