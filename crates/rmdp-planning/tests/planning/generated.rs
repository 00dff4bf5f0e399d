//! Generated rows against the same rows stored.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmdp_core::dynamics::{Dynamics, GeneratedModel, Indexed, Outcome};
use rmdp_core::sets::{KullbackLeibler, Nominal};
use rmdp_core::{DecisionRule, Model, ModelError, Objective, Policy};
use rmdp_planning::{Criterion, Method, Nature, Offset, PlanError, Problem, Solution, Solver, explain};

use crate::support::{distance, every_set, model, random_model};

/// A model's rows as a function. They come backwards and in halves, so they must be sorted and added up.
pub struct Replayed {
    pub model: Model,
    pub is_broken: Arc<AtomicBool>,
}

impl Replayed {
    pub fn new(model: &Model) -> Self {
        Self { model: model.clone(), is_broken: Arc::default() }
    }
}

impl Dynamics for Replayed {
    type State = usize;
    type Action = usize;

    fn start(&self) -> usize {
        0
    }

    fn actions(&self) -> Vec<usize> {
        (0..self.model.actions().len()).collect()
    }

    fn allows(&self, &state: &usize, &action: &usize) -> bool {
        self.model.pair(state, action).is_some()
    }

    fn outcomes(&self, &state: &usize, &action: &usize, mut add: impl FnMut(Outcome<usize>)) {
        let row: Vec<_> = self.model.row(self.model.pair(state, action).unwrap()).collect();
        let copies = if self.is_broken.load(Ordering::Relaxed) { 1 } else { 2 };
        for (next, p, cost) in row.repeat(copies).into_iter().rev() {
            add(Outcome { next, probability: p / 2.0, payoff: self.objective().signed(cost) });
        }
    }

    fn objective(&self) -> Objective {
        self.model.objective()
    }
}

impl Indexed for Replayed {
    fn state_count(&self) -> usize {
        self.model.state_count()
    }

    fn state(&self, index: usize) -> usize {
        index
    }

    fn index(&self, &state: &usize) -> Option<usize> {
        Some(state)
    }
}

const DISCOUNTED: Criterion = Criterion::Discounted { discount: 0.97 };
const CRITERIA: [Criterion; 3] = [
    DISCOUNTED,
    Criterion::FiniteHorizon { horizon: 7, discount: 1.0 },
    Criterion::Average { offset: Offset::Mean },
];

#[track_caller]
pub fn assert_agree(generated: &Solution, stored: &Solution, case: &str) {
    assert_eq!(generated.converged(), stored.converged(), "{case}");
    let bound = generated.error_bound.unwrap() + stored.error_bound.unwrap();
    assert!(distance(&generated.values, &stored.values) <= bound, "{case}: {generated:?}, {stored:?}");
}

fn compare(source: &Model, case: &str) {
    let generated = GeneratedModel::new(Replayed::new(source)).unwrap();
    let stored = generated.stored().unwrap();
    let uniform = Policy::from(DecisionRule::uniform(&stored));
    // A set with bounds for each transition needs them stored.
    let sets = every_set(&stored).into_iter().enumerate();
    for (index, set) in sets.filter(|(_, set)| set.check(generated.outline()).is_ok()) {
        for criterion in CRITERIA {
            let case = &format!("{case}, set {index}, {criterion:?}");
            let problems = [
                Problem::generated(&generated, &*set, criterion.clone()).unwrap(),
                Problem::new(&stored, &*set, criterion).unwrap(),
            ];
            let solve = |problem: Problem<'_>| Solver::new().solve(&problem).unwrap();
            let [own, other] = problems.clone().map(solve);
            assert_agree(&own, &other, case);
            assert_agree(&solve(problems[1].clone().with_policy(&own.policy).unwrap()), &own, case);
            let [own, other] = problems.clone().map(|problem| solve(problem.with_policy(&uniform).unwrap()));
            assert_agree(&own, &other, case);
            let [own, other] = problems.map(|problem| solve(problem.with_nature(Nature::Helpful)));
            assert_agree(&own, &other, case);
        }
    }
}

#[test]
fn stored_and_generated_rows_give_the_same_answers() {
    (0..40).for_each(|seed| compare(&random_model(seed), &format!("seed {seed}")));
}

/// A store whose demand takes `width` values. Those that empty it share a next state.
fn store(states: usize, width: usize) -> Model {
    let pairs = (0..states).flat_map(|stock| (0..3).map(move |order| (stock, order)));
    let row = move |(stock, order): (usize, usize)| {
        let supply = (stock + order * width / 2).min(states - 1);
        (0..width).map(move |demand| {
            let (left, short) = (supply.saturating_sub(demand), demand.saturating_sub(supply));
            (stock, order, left, 1.0 / width as f64, order as f64 + 0.1 * left as f64 + 3.0 * short as f64)
        })
    };
    model(states, pairs.flat_map(row))
}

#[test]
fn so_do_slow_chains_and_long_rows_in_many_blocks() {
    compare(&store(300, 3), "short rows");
    let model = store(4000, 60);
    let (generated, set) =
        (GeneratedModel::new(Replayed::new(&model)).unwrap(), KullbackLeibler::new(0.1).unwrap());
    let stored = Solver::new().solve(&Problem::new(&model, &set, DISCOUNTED).unwrap()).unwrap();
    assert_agree(
        &Solver::new().solve(&Problem::generated(&generated, &set, DISCOUNTED).unwrap()).unwrap(),
        &stored,
        "long rows",
    );
}

#[test]
fn what_reads_the_whole_graph_stores_it_first() {
    let model = store(20, 3);
    let generated = GeneratedModel::new(Replayed::new(&model)).unwrap();
    let both = |criterion: &Criterion| {
        [
            Problem::generated(&generated, &Nominal, criterion.clone()).unwrap(),
            Problem::new(&model, &Nominal, criterion.clone()).unwrap(),
        ]
    };
    let [own, other] =
        both(&CRITERIA[2]).map(|problem| Solver::new().method(Method::Limit).solve(&problem).unwrap());
    assert_agree(&own, &other, "the limit");
    let [own, other] =
        both(&DISCOUNTED).map(|problem| explain(&problem, &Solver::new().solve(&problem).unwrap()).unwrap());
    assert!(distance(&own.action_values, &other.action_values) < 1e-5);
    assert_eq!(
        Problem::new(generated.outline(), &Nominal, DISCOUNTED).err(),
        Some(ModelError::Outline.into())
    );
}

#[test]
fn a_share_is_refused_without_a_cluster() {
    let share = GeneratedModel::share(Replayed::new(&store(20, 3)), 0..10).unwrap();
    let solved = Solver::new().solve(&Problem::generated(&share, &Nominal, DISCOUNTED).unwrap());
    assert!(matches!(solved, Err(PlanError::Unsupported(_))));
}

#[test]
fn dynamics_that_go_wrong_during_a_solve_end_it_with_the_cause() {
    let dynamics = Replayed::new(&store(20, 3));
    let (is_broken, generated) = (dynamics.is_broken.clone(), GeneratedModel::new(dynamics).unwrap());
    is_broken.store(true, Ordering::Relaxed);
    for criterion in CRITERIA {
        let solved = Solver::new().solve(&Problem::generated(&generated, &Nominal, criterion).unwrap());
        assert!(matches!(solved, Err(PlanError::Model(ModelError::Sum { .. }))), "{solved:?}");
    }
}
