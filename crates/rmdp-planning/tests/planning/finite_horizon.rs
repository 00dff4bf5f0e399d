use rmdp_core::sets::Nominal;
use rmdp_planning::*;

use crate::support::*;

#[test]
fn backward_induction_equals_the_plain_operator_and_its_policy_attains_it() {
    for (model, discount) in (0..60).map(random_model).zip([1.0, 0.9, 0.0].into_iter().cycle()) {
        for (set, nature) in every_set(&model).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            let truth = iterate(&model, &**set, nature, discount, 9);
            let criterion = Criterion::FiniteHorizon { horizon: 9, discount };
            let problem = Problem::new(&model, &**set, criterion).unwrap().with_nature(nature);
            for sweeps in [1, 4, 9] {
                let solution = Solver::new().max_iterations(sweeps).solve(&problem).unwrap();
                assert_eq!(solution.converged(), sweeps == 9, "{solution:?}");
                assert_covers(&solution, &truth, 1e-12);
                let attained =
                    Solver::new().solve(&problem.clone().with_policy(&solution.policy).unwrap()).unwrap();
                assert_covers(&solution, &attained.values, attained.error_bound.unwrap());
            }
        }
    }
}

#[test]
fn the_best_action_depends_on_the_steps_left() {
    // A sure route of two steps to a prize, or one step that wins it half the time.
    let model =
        model(4, [(0, 0, 1, 1.0, 0.0), (1, 0, 2, 1.0, -1.0), (0, 1, 2, 0.5, -1.0), (0, 1, 3, 0.5, 0.0)]);
    let problem =
        Problem::new(&model, &Nominal, Criterion::FiniteHorizon { horizon: 2, discount: 1.0 }).unwrap();
    let solution = Solver::new().solve(&problem).unwrap();
    let actions: Vec<_> = solution.policy.rules().iter().map(|rule| rule.action(0)).collect();
    assert_eq!((actions, solution.values[0]), (vec![Some(0), Some(1)], -1.0));
}

#[test]
fn a_horizon_whose_policy_cannot_be_stored_is_refused() {
    let model = random_model(0);
    let problem =
        Problem::new(&model, &Nominal, Criterion::FiniteHorizon { horizon: 1 << 50, discount: 1.0 }).unwrap();
    assert!(matches!(Solver::new().solve(&problem), Err(PlanError::Memory(_))));
}
