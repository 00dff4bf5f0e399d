//! A model's shape picks the start and the first method, and must change no answer.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{Model, Objective, UncertaintySet};
use rmdp_planning::*;

use crate::stopping::{converge, reach};
use crate::support::{distance, model};

const SIDE: usize = 40;

/// A walk to the last cell, which slips sideways, and in which this share of the cells are terminal.
fn grid(traps: f64) -> Model {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let cells: Vec<_> = (0..SIDE * SIDE - 1).filter(|_| !rng.random_bool(traps)).collect();
    let rows = cells.into_iter().flat_map(|cell| {
        let (row, column) = (cell / SIDE, cell % SIDE);
        let moves = [
            (row, column.saturating_sub(1)),
            ((row + 1).min(SIDE - 1), column),
            (row, (column + 1).min(SIDE - 1)),
            (row.saturating_sub(1), column),
        ];
        (0..4).flat_map(move |action| {
            [(0, 0.8), (1, 0.1), (3, 0.1)].map(|(turn, p)| {
                let (row, column) = moves[(action + turn) % 4];
                (cell, action, row * SIDE + column, p, 1.0)
            })
        })
    });
    model(SIDE * SIDE, rows)
}

fn sets() -> [Box<dyn UncertaintySet>; 5] {
    [
        Box::new(Nominal),
        Box::new(Contamination::new(0.1).unwrap()),
        Box::new(TotalVariation::new(0.1).unwrap()),
        Box::new(LInfinity::new(0.02).unwrap()),
        Box::new(KullbackLeibler::new(0.1).unwrap()),
    ]
}

fn assert_agrees_with_value_iteration(model: &Model, discount: f64) {
    for set in sets() {
        for nature in [Nature::Adverse, Nature::Helpful] {
            let problem =
                Problem::new(model, &*set, Criterion::Discounted { discount }).unwrap().with_nature(nature);
            let (found, plain) =
                (converge(&problem), Solver::new().method(Method::ValueIteration).solve(&problem).unwrap());
            assert!(
                distance(&found.values, &plain.values)
                    <= found.error_bound.unwrap() + plain.error_bound.unwrap()
            );
            assert!(found.iterations <= 25, "{} sweeps", found.iterations);
        }
    }
}

#[test]
fn a_lattice_takes_few_sweeps_to_the_values_of_value_iteration() {
    assert_agrees_with_value_iteration(&grid(0.0), 0.98);
}

#[test]
fn very_many_actions_take_few_sweeps_to_the_values_of_value_iteration() {
    let rows = (0..6).flat_map(|state: usize| {
        (0..500).flat_map(move |action| {
            let price = action as f64 / 500.0;
            let (sale, cost) = (0.6 * (1.0 - price), 0.1 * state as f64 - 6.0 * price * (1.0 - price));
            [
                (state, action, state.saturating_sub(1), sale, cost),
                (state, action, (state + 1).min(5), 1.0 - sale, cost),
            ]
        })
    });
    assert_agrees_with_value_iteration(&model(6, rows), 0.9);
}

#[test]
fn the_chance_of_crossing_a_lattice_is_the_limit_of_long_horizons() {
    let (model, set) = (grid(0.08), LInfinity::new(0.02).unwrap());
    let problem =
        |horizon| Problem::new(&model, &set, reach(SIDE * SIDE - 1, Objective::Maximize, horizon)).unwrap();
    let (endless, finite) = (converge(&problem(None)), Solver::new().solve(&problem(Some(10_000))).unwrap());
    let gap = distance(&endless.values, &finite.values);
    assert!(finite.converged() && gap < 1e-7, "{gap}");
}

#[test]
fn costly_cells_take_few_sweeps_at_any_patience_however_the_states_are_numbered() {
    let (plain, rng) = (grid(0.0), &mut ChaCha8Rng::seed_from_u64(1));
    let costs: Vec<f64> = (0..SIDE * SIDE).map(|_| if rng.random_bool(0.03) { 1e4 } else { 1.0 }).collect();
    let mut shuffled: Vec<usize> = (0..SIDE * SIDE).collect();
    shuffled.chunks_mut(25).for_each(|chunk| chunk.shuffle(rng));
    let numberings = [(0..SIDE * SIDE).collect(), shuffled];
    let models = numberings.each_ref().map(|number| {
        let pairs = (0..SIDE * SIDE).flat_map(|state| plain.pairs(state).map(move |pair| (state, pair)));
        let rows = pairs.flat_map(|(state, pair)| {
            let (action, cost) = (plain.action(pair), costs[state]);
            plain.row(pair).map(move |(next, p, _)| (number[state], action, number[next], p, cost))
        });
        model(SIDE * SIDE, rows)
    });
    for criterion in [Criterion::Discounted { discount: 0.9999 }, Criterion::AVERAGE, Criterion::Total] {
        let [regular, irregular] = models
            .each_ref()
            .map(|model| converge(&Problem::new(model, &Nominal, criterion.clone()).unwrap()));
        let restored: Vec<f64> = numberings[1].iter().map(|&state| irregular.values[state]).collect();
        assert!(
            distance(&regular.values, &restored)
                <= regular.error_bound.unwrap() + irregular.error_bound.unwrap()
        );
        assert!(regular.iterations.max(irregular.iterations) <= 40, "{criterion:?}");
    }
}
