//! Each method against the solution that the system was made from.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::envelope::Envelope;
use super::gauss_seidel::GaussSeidel;
use super::multifrontal::Multifrontal;
use super::packed::Packed;
use super::solver::LinearSolver;
use super::symbolic::Ordering;
use super::system::System;

fn system<R: IntoIterator<Item = (usize, f64)>>(rows: impl IntoIterator<Item = (R, f64)>) -> System {
    let mut system = System::default();
    system.clear();
    for (row, leak) in rows {
        row.into_iter().for_each(|(target, weight)| system.push(target, weight));
        system.close_row(leak);
    }
    system
}

/// Sparse rows with repeats and self-loops. For even seeds the leaks are equal.
fn random_system(seed: u64) -> System {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let states = rng.random_range(1..40);
    system((0..states).map(|_| {
        let row: Vec<_> =
            (0..rng.random_range(0..5)).map(|_| (rng.random_range(0..states), rng.random::<f64>())).collect();
        (row, if seed.is_multiple_of(2) { 0.01 } else { rng.random_range(0.001..0.1) })
    }))
}

/// A walk on a square, which drifts to one side.
fn grid(side: usize, drift: f64, leak: f64) -> System {
    system((0..side * side).map(|state| {
        let (x, y) = (state % side, state / side);
        let moves =
            [(x + 1, y, drift), (x.wrapping_sub(1), y, 0.2), (x, y + 1, 0.2), (x, y.wrapping_sub(1), 0.2)];
        (
            moves
                .into_iter()
                .filter(move |&(x, y, _)| x < side && y < side)
                .map(move |(x, y, q)| (y * side + x, q)),
            leak,
        )
    }))
}

/// Checks `solve`, which returns a constant to add, on the system and `solve_transposed` on its transpose.
#[track_caller]
fn assert_solves(system: &System, transposed: bool, solve: impl FnOnce(&mut [f64]) -> f64) {
    let truth: Vec<f64> = (0..system.len()).map(|state| 2.0 + (state as f64).sin()).collect();
    let mut d: Vec<f64> = (0..system.len()).map(|row| system.apply(row, &truth, 0.0)).collect();
    if transposed {
        d = truth.iter().zip(&system.leaks).map(|(x, leak)| x * leak).collect();
        for (row, x) in truth.iter().enumerate() {
            for (target, weight) in system.entries(row) {
                d[row] += weight * x;
                d[target] -= weight * x;
            }
        }
    }
    let constant = solve(&mut d);
    let error = d.iter().zip(&truth).map(|(x, truth)| (x + constant - truth).abs()).max_by(f64::total_cmp);
    assert!(error.unwrap() < 1e-8, "{error:?}");
}

#[test]
fn both_eliminations_solve_random_systems_and_their_transposes() {
    for system in (0..300).map(random_system) {
        let (mut envelope, ordering) = (Envelope::default(), Ordering::new(&system, None));
        let mut fronts = Multifrontal::new(&ordering);
        assert!(envelope.factorize(&system) && fronts.factorize(&ordering, &system));
        assert_solves(&system, false, |d| envelope.solve(d, system.is_closed));
        assert_solves(&system, false, |d| fronts.solve(&ordering, d, system.is_closed));
        assert_solves(&system, true, |d| (envelope.solve_transposed(d), 0.0).1);
        assert_solves(&system, true, |d| (fronts.solve_transposed(&ordering, d), 0.0).1);
    }
}

#[test]
fn gauss_seidel_solves_random_systems() {
    for system in (0..300).map(random_system) {
        assert_solves(&system, false, |d| {
            let (constant, solved) = GaussSeidel::new(&system).solve(&system, d, 1e-13, &mut 1e4);
            assert!(solved);
            constant
        });
    }
}

#[test]
fn elimination_keeps_every_digit_of_a_time_to_leak_of_ten_to_the_hundred() {
    // The walk climbs with probability 1/11 and leaks only from the top, after 11 (10¹⁰⁰ − 1)/9 steps less a few.
    let step = |state: usize| {
        let up = (state < 99).then_some((state + 1, 1.0 / 11.0));
        (
            up.into_iter().chain([(state.saturating_sub(1), 10.0 / 11.0)]),
            if state == 99 { 1.0 / 11.0 } else { 0.0 },
        )
    };
    let (system, truth) = (system((0..100).map(step)), 11.0 / 9.0 * 1e101 / 9.0);
    let (mut envelope, ordering) = (Envelope::default(), Ordering::new(&system, None));
    let (mut fronts, mut times) = (Multifrontal::new(&ordering), [[1.0; 100]; 2]);
    assert!(envelope.factorize(&system) && fronts.factorize(&ordering, &system));
    envelope.solve(&mut times[0], false);
    fronts.solve(&ordering, &mut times[1], false);
    assert!(
        times.iter().all(|times| (times[0] / truth - 1.0).abs() < 1e-13),
        "{:?}",
        times.map(|times| times[0])
    );
}

#[test]
fn a_grid_fills_in_far_less_than_its_band() {
    let system = grid(100, 0.2, 1e-3);
    assert!(!Envelope::default().factorize(&system));
    assert!(Ordering::new(&system, None).fill < 0.25 * 100.0 * 10_000.0);
}

#[test]
fn the_solver_follows_a_changing_system() {
    let mut solver = LinearSolver::default();
    let mut across = grid(60, 0.2, 1e-4);
    across.push(0, 0.1);
    across.close_row(1e-4);
    let drifts = [0.2, 0.2001, 0.4, 0.0].map(|drift| grid(60, drift, 1e-4));
    for (index, system) in drifts.into_iter().chain([across, random_system(1)]).enumerate() {
        solver.system = system;
        solver.prepare();
        for transposed in [index % 2 == 1, index % 2 == 0] {
            let system = solver.system.clone();
            assert_solves(&system, transposed, |d| match transposed {
                true => (solver.solve_transposed(d, 1e-13), 0.0).1,
                false => solver.solve(d, 1e-13),
            });
        }
    }
}

#[test]
fn a_packed_chain_gives_the_plain_rises_by_columns_and_by_diagonals() {
    const STATES: usize = 2400;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let x: Vec<f32> = (0..STATES).map(|_| rng.random()).collect();
    for (first, hub) in [(0, None), (1200, Some(7)), (2392, Some(2399))] {
        let (mut packed, mut plain) = (Packed::default(), Vec::new());
        packed.reset(STATES - first, 4);
        for state in first..STATES {
            let targets = [
                state.saturating_sub(50),
                (state + 1).min(STATES - 1),
                state,
                7,
                rng.random_range(0..STATES),
            ];
            let entries = targets.map(|target| (target, rng.random::<f32>()));
            let row: Vec<_> = entries.into_iter().filter(|&(_, weight)| weight < 0.7).collect();
            plain.push(row.iter().map(|&(target, weight)| weight * (x[target] - x[state])).sum::<f32>());
            if packed.fits(row.len()) {
                let (lane, columns) = packed.row(state - first, row.len());
                for (column, (target, weight)) in columns.iter_mut().zip(row) {
                    (column.targets[lane], column.weights[lane]) = (target as u32, weight);
                }
            } else {
                row.into_iter().for_each(|(target, weight)| packed.rest.push(target as u32, weight.into()));
                packed.rest.close(state - first, 0.0);
            }
        }
        for _ in 0..2 {
            let mut rises = vec![f32::NAN; STATES - first];
            packed.rises(&x, first, &mut rises);
            assert!(rises.iter().zip(&plain).all(|(tuned, plain)| (tuned - plain).abs() < 1e-5));
            packed.use_diagonals(first, &[-50, 1], hub);
        }
    }
}
