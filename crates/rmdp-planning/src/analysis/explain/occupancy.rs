//! Where a Markov chain spends its time.

use crate::error::PlanError;
use crate::graph::{Adjacency, Components};
use crate::linear::{LEAST_LEAK, LinearSolver, System};

/// The residual that an iteration may leave, of a start whose mass is 1.
const ACCURACY: f64 = 1e-14;

/// A discounted chain, written state by state.
pub(super) struct Occupancy {
    system: System,
    discount: f64,
}

/// The time in each state, from a start.
pub(super) struct Times {
    /// The expected discounted steps, and 0 in a state to which a play returns for ever.
    pub passing: Vec<f64>,
    /// The long-run share of the steps. With a discount it is 0.
    pub staying: Vec<f64>,
}

impl Occupancy {
    pub fn new(discount: f64) -> Self {
        let mut system = System::default();
        system.clear();
        Self { system, discount }
    }

    /// Adds `moves`, each a next state with its probability, to those of `state`. States come in order.
    pub fn add(&mut self, state: usize, moves: impl Iterator<Item = (usize, f64)>) {
        self.close_rows_before(state);
        moves.filter(|&(_, p)| p > 0.0).for_each(|(next, p)| self.system.push(next, self.discount * p));
    }

    fn close_rows_before(&mut self, state: usize) {
        while self.system.len() < state {
            self.system.close_row((1.0 - self.discount).max(LEAST_LEAK));
        }
    }

    /// No time counts in a state where the play `is_over`. Without a discount, the time in passing is left at 0 unless
    /// there is `need_of_passing`.
    pub fn times(
        mut self,
        start: &[f64],
        is_over: &[bool],
        need_of_passing: bool,
    ) -> Result<Times, PlanError> {
        self.close_rows_before(start.len());
        let (system, none) = (self.system, vec![0.0; start.len()]);
        if self.discount < 1.0 {
            return Ok(Times { passing: steps(system, start)?, staying: none });
        }
        let graph: Adjacency = (0..start.len()).map(|state| system.row(state).0.iter().copied()).collect();
        let mut is_recurrent = vec![false; start.len()];
        Components::closed(&graph).into_iter().flatten().for_each(|state| is_recurrent[state] = true);
        let mut times = Times { passing: none.clone(), staying: none };
        if need_of_passing {
            times.passing = steps(stopped(&system, &is_recurrent), start)?;
            times
                .passing
                .iter_mut()
                .zip(&is_recurrent)
                .filter(|(_, stays)| **stays)
                .for_each(|(steps, _)| *steps = 0.0);
        }
        let counts = |&state: &usize| is_recurrent[state] && !is_over[state];
        if (0..start.len()).any(|state| counts(&state)) {
            let steps = steps(system, start)?;
            (0..start.len())
                .filter(counts)
                .for_each(|state| times.staying[state] = LEAST_LEAK * steps[state]);
        }
        Ok(times)
    }
}

/// The chain that stops after one step in each state that `ends` it.
fn stopped(system: &System, ends: &[bool]) -> System {
    let mut stopped = System::default();
    stopped.clear();
    for (state, &ends) in ends.iter().enumerate() {
        system.entries(state).filter(|_| !ends).for_each(|(next, weight)| stopped.push(next, weight));
        stopped.close_row(if ends { 1.0 } else { system.leaks[state] });
    }
    stopped
}

/// The expected steps in each state until the play leaks away.
fn steps(system: System, start: &[f64]) -> Result<Vec<f64>, PlanError> {
    let (mut solver, mut steps) = (LinearSolver::default(), start.to_vec());
    solver.system = system;
    solver.prepare();
    match solver.solve_transposed(&mut steps, ACCURACY) {
        true => Ok(steps),
        false => Err(PlanError::Unsupported(
            "the policy's chain mixes too slowly, for its size, to find its visits",
        )),
    }
}
