//! Every support function against a conic program.

use clarabel::algebra::CscMatrix;
use clarabel::solver::SupportedConeT::{self, *};
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus};

use crate::case::{Case, KINDS, Kind};

/// Affine expressions in the variables, which must lie in cones.
#[derive(Default)]
struct Program {
    rows: Vec<usize>,
    columns: Vec<usize>,
    entries: Vec<f64>,
    constants: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

impl Program {
    fn expression(&mut self, constant: f64, terms: impl IntoIterator<Item = (usize, f64)>) -> &mut Self {
        for (variable, weight) in terms {
            self.rows.push(self.constants.len());
            self.columns.push(variable);
            self.entries.push(-weight);
        }
        self.constants.push(constant);
        self
    }

    fn zero(&mut self, constant: f64, terms: impl IntoIterator<Item = (usize, f64)>) {
        self.expression(constant, terms).cones.push(ZeroConeT(1));
    }

    fn positive(&mut self, constant: f64, terms: impl IntoIterator<Item = (usize, f64)>) {
        self.expression(constant, terms).cones.push(NonnegativeConeT(1));
    }

    fn maximize(self, outcomes: impl Iterator<Item = f64>) -> f64 {
        let count = self.columns.iter().max().unwrap() + 1;
        let mut objective: Vec<f64> = outcomes.map(|z| -z).collect();
        objective.resize(count, 0.0);
        let a =
            CscMatrix::new_from_triplets(self.constants.len(), count, self.rows, self.columns, self.entries);
        let (p, settings) =
            (CscMatrix::zeros((count, count)), DefaultSettings { verbose: false, ..Default::default() });
        let mut solver =
            DefaultSolver::new(&p, &objective, &a, &self.constants, &self.cones, settings).unwrap();
        solver.solve();
        assert!(matches!(solver.solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved));
        -solver.solution.obj_val
    }
}

/// The first `n` variables are `q`, and the rest are auxiliary.
fn conic_value(case: &Case) -> f64 {
    let mut states = case.reachable();
    if matches!(case.kind, Kind::ChiSquare | Kind::KullbackLeibler) {
        states.retain(|&(_, p, _)| p > 0.0);
    }
    let (n, r) = (states.len(), case.radius);
    let mut program = Program::default();
    let mut spent = Vec::new();
    for (i, &(from, p, _)) in states.iter().enumerate() {
        program.positive(0.0, [(i, 1.0)]);
        match case.kind {
            Kind::Contamination => program.positive(-(1.0 - r) * p, [(i, 1.0)]),
            Kind::TotalVariation => {
                program.positive(p, [(n + i, 1.0), (i, -1.0)]);
                program.positive(-p, [(n + i, 1.0), (i, 1.0)]);
                spent.push((n + i, -0.5 / r));
            }
            Kind::ChiSquare => {}
            Kind::KullbackLeibler => {
                program.expression(0.0, [(n + i, -1.0)]).expression(0.0, [(i, 1.0)]).expression(p, []);
                program.cones.push(ExponentialConeT());
                spent.push((n + i, -1.0 / r));
            }
            Kind::Wasserstein => {
                let flow = |from: usize, to: usize| n + from * n + to;
                program.zero(-p, (0..n).map(|j| (flow(i, j), 1.0)));
                program.zero(0.0, (0..n).map(|j| (flow(j, i), 1.0)).chain([(i, -1.0)]));
                for (j, &(to, ..)) in states.iter().enumerate() {
                    program.positive(0.0, [(flow(i, j), 1.0)]);
                    spent.push((flow(i, j), -case.geometry.distance(from, to).powf(case.order)));
                }
            }
            Kind::Nominal | Kind::LInfinity | Kind::Cvar | Kind::Interval => {
                let (lower, upper) = case.bounds(p);
                program.positive(-lower, [(i, 1.0)]);
                program.positive(upper, [(i, -1.0)]);
            }
        }
    }
    if case.kind == Kind::ChiSquare {
        program.expression(r.sqrt(), []);
        for (i, &(_, p, _)) in states.iter().enumerate() {
            program.expression(-p.sqrt(), [(i, 1.0 / p.sqrt())]);
        }
        program.cones.push(SecondOrderConeT(n + 1));
    }
    program.positive(if case.kind == Kind::Wasserstein { r.powf(case.order) } else { 1.0 }, spent);
    program.zero(-1.0, (0..n).map(|i| (i, 1.0)));
    program.maximize(states.iter().map(|&(.., z)| z))
}

#[test]
fn every_support_function_equals_its_conic_program() {
    for kind in KINDS {
        for seed in 0..60 {
            let case = Case::random(kind, 1 + seed as usize % 12, seed);
            let (ours, conic) = (case.solve().value, conic_value(&case));
            assert!((ours - conic).abs() < 1e-5, "{ours} against {conic}: {case:?}");
        }
    }
}
