//! Rows that depend on the step, terminal values and durations, against models without them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::model::{Costs, Parts, Timing};
use rmdp_core::sets::*;
use rmdp_core::{Model, ModelBuilder, Objective, UncertaintySet};
use rmdp_planning::*;

use crate::support::*;

const HORIZON: usize = 4;

/// A model whose rows differ by step in some pairs, and the stationary one over `(step, state)`, in
/// which the last layer pays `terminal_values` and ends.
fn stepped_and_expanded(seed: u64, terminal_values: &[f64]) -> [Model; 2] {
    let (base, mut rng) = (random_model(seed), ChaCha8Rng::seed_from_u64(seed));
    let states = base.state_count();
    let mut stepped = ModelBuilder::new(states, 4, Objective::Minimize).unwrap();
    let (mut expanded, end) = (Vec::new(), (HORIZON + 1) * states);
    for (state, &terminal_value) in terminal_values.iter().enumerate() {
        expanded.push((HORIZON * states + state, 0, end, 1.0, terminal_value));
        if base.is_terminal(state) {
            expanded
                .extend((0..HORIZON).map(|at| (at * states + state, 0, (at + 1) * states + state, 1.0, 0.0)));
        }
        for pair in base.pairs(state) {
            let steps: Vec<_> =
                if rng.random_bool(0.6) { (0..HORIZON).map(Some).collect() } else { vec![None] };
            for (step, (next, p, cost)) in
                steps.into_iter().flat_map(|step| base.row(pair).map(move |row| (step, row)))
            {
                let (weight, cost) = (p * rng.random_range(0.1..1.0), cost + rng.random_range(0.0..3.0));
                let action = base.action(pair);
                stepped.at_step(step).unwrap().transition(state, action, next, weight, cost).unwrap();
                let layers = step.map_or(0..HORIZON, |step| step..step + 1);
                expanded.extend(
                    layers.map(|at| (at * states + state, action, (at + 1) * states + next, weight, cost)),
                );
            }
        }
    }
    stepped.normalize();
    [stepped.build().unwrap(), model(end + 1, expanded)]
}

#[test]
fn steps_and_terminal_values_give_the_values_of_the_time_expanded_model() {
    let sets: [&dyn UncertaintySet; 4] = [
        &Nominal,
        &KullbackLeibler::new(0.3).unwrap(),
        &TotalVariation::new(0.2).unwrap().with_support(Support::Listed),
        &Cvar::new(0.6).unwrap(),
    ];
    for (seed, discount) in (0..40).zip([1.0, 0.8].into_iter().cycle()) {
        let states = random_model(seed).state_count();
        let terminal_values: Vec<_> = (0..states).map(|state| (state * state) as f64 - 5.0).collect();
        let [stepped, expanded] = stepped_and_expanded(seed, &terminal_values);
        for (set, nature) in sets.into_iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let truth = &iterate(&expanded, set, nature, discount, HORIZON + 1)[..states];
            let problem =
                Problem::new(&stepped, set, Criterion::FiniteHorizon { horizon: HORIZON, discount });
            let problem =
                problem.unwrap().with_nature(nature).with_terminal_values(&terminal_values).unwrap();
            let solution = Solver::new().solve(&problem).unwrap();
            assert_covers(&solution, truth, 1e-11);
            assert_covers(
                &Solver::new().solve(&problem.with_policy(&solution.policy).unwrap()).unwrap(),
                truth,
                1e-7,
            );
        }
    }
}

#[test]
fn a_step_without_rows_is_no_free_end() {
    let mut builder = ModelBuilder::new(1, 1, Objective::Minimize).unwrap();
    builder.at_step(Some(0)).unwrap().transition(0, 0, 0, 1.0, 1.0).unwrap();
    let model = builder.build().unwrap();
    let pose = |criterion| Problem::new(&model, &Nominal, criterion).map(drop);
    assert!(pose(Criterion::FiniteHorizon { horizon: 1, discount: 1.0 }).is_ok());
    assert!(
        pose(Criterion::FiniteHorizon { horizon: 2, discount: 1.0 })
            .unwrap_err()
            .to_string()
            .contains("step 1")
    );
    assert!(matches!(pose(Criterion::AVERAGE), Err(PlanError::NeedsHorizon)));
}

fn with_durations(model: &Model, durations: Vec<f64>) -> Model {
    Parts { timing: Timing::Durations(durations), ..model.parts().clone() }.try_into().unwrap()
}

/// A gain `g` per unit of time is optimal exactly if the costs `c − g·τ` have the gain 0 per step.
#[test]
fn the_gain_per_unit_of_time_makes_the_charged_model_break_even() {
    let mut checked = 0;
    for seed in 0..60 {
        let (base, mut rng) = (random_model(seed), ChaCha8Rng::seed_from_u64(seed));
        let durations: Vec<f64> = (0..base.pair_count()).map(|_| rng.random_range(0.1..8.0)).collect();
        let timed = with_durations(&base, durations.clone());
        for (set, nature) in every_set(&base).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let solve = |model| {
                Solver::new()
                    .solve(&Problem::new(model, &**set, Criterion::AVERAGE).unwrap().with_nature(nature))
                    .unwrap()
            };
            let gains = solve(&timed).values;
            if gains.iter().any(|gain| (gain - gains[0]).abs() > 1e-7) {
                continue;
            }
            let charged = |pair: usize| {
                let charge = gains[0] * durations[pair];
                base.row(pair).map(move |(.., cost)| cost - charge)
            };
            let costs = Costs::PerTransition((0..base.pair_count()).flat_map(charged).collect());
            let charged = Model::try_from(Parts { costs, ..base.parts().clone() }).unwrap();
            let problem = Problem::new(&charged, &**set, Criterion::AVERAGE).unwrap().with_nature(nature);
            let balance = Solver::new().solve(&problem).unwrap().values;
            assert!(balance.iter().all(|gain| gain.abs() < 1e-5), "seed {seed}: {balance:?}");
            checked += 1;
        }
    }
    assert!(checked > 600, "only {checked} cases had a single gain");
}

#[test]
fn separate_loops_have_their_own_costs_per_unit_of_time() {
    let fork =
        model(3, [(0, 0, 1, 0.25, 9.0), (0, 0, 2, 0.75, 9.0), (1, 0, 1, 1.0, 6.0), (2, 0, 2, 1.0, 1.0)]);
    let timed = with_durations(&fork, vec![7.0, 3.0, 0.25]);
    let solution = Solver::new().solve(&Problem::new(&timed, &Nominal, Criterion::AVERAGE).unwrap()).unwrap();
    assert!(distance(&solution.values, &[3.5, 2.0, 4.0]) < 1e-7);
    let discounted = Problem::new(&timed, &Nominal, Criterion::Discounted { discount: 0.9 });
    assert!(matches!(discounted, Err(PlanError::Durations)));
}
