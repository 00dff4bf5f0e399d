use rmdp_core::sets::*;
use rmdp_core::{DecisionRule, Model, Policy, UncertaintySet};
use rmdp_planning::*;

use crate::support::*;

type Ball = fn(f64) -> Box<dyn UncertaintySet>;

/// Each shared set, with the ordinary ball of its divergence.
fn sets(radius: f64) -> [(SRectangular, Ball); 4] {
    let tv = |support| SRectangular::total_variation(radius, support).unwrap();
    [
        (tv(Support::Full), |r| Box::new(TotalVariation::new(r).unwrap())),
        (tv(Support::Listed), |r| Box::new(TotalVariation::new(r).unwrap().with_support(Support::Listed))),
        (SRectangular::kullback_leibler(radius).unwrap(), |r| Box::new(KullbackLeibler::new(r).unwrap())),
        (SRectangular::chi_square(radius).unwrap(), |r| Box::new(ChiSquare::new(r).unwrap())),
    ]
}

/// The point in `[low, high]` at which `below` stops holding.
fn bisect(mut low: f64, mut high: f64, below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..36 {
        let middle = 0.5 * (low + high);
        *if below(middle) { &mut low } else { &mut high } = middle;
    }
    0.5 * (low + high)
}

/// The backup by its definition: the largest `u` to which the radius can lift every action.
fn shared_backup(model: &Model, ball: Ball, radius: f64, discount: f64, values: &[f64], state: usize) -> f64 {
    let value =
        |pair, r| action_values(model, &*ball(r), Nature::Adverse, discount, values, pair..pair + 1)[0];
    let price = |pair, u| match () {
        () if value(pair, 0.0) >= u => 0.0,
        () if value(pair, radius) < u => f64::INFINITY,
        () => bisect(0.0, radius.sqrt(), |root| value(pair, root * root) < u).powi(2),
    };
    let least = |r| model.pairs(state).map(|pair| value(pair, r)).reduce(f64::min).unwrap_or(0.0);
    bisect(least(0.0), least(radius), |u| {
        model.pairs(state).map(|pair| price(pair, u)).sum::<f64>() <= radius
    })
}

#[test]
fn a_huge_unused_penalty_hides_no_action() {
    let rows = [
        (0, 0, 0, 0.5, -1.0),
        (0, 0, 1, 0.5, -1.0),
        (0, 1, 0, 1.0, -4.0),
        (1, 0, 1, 1.0, 0.0),
        (1, 1, 0, 1.0, 1e300),
    ];
    let (model, set) = (model(2, rows), SRectangular::kullback_leibler(0.1).unwrap());
    let problem = Problem::new(&model, &set, Criterion::Discounted { discount: 0.9 }).unwrap();
    assert_covers(&Solver::new().solve(&problem).unwrap(), &[-40.0, 0.0], 1e-13);
}

#[test]
fn the_solution_is_a_fixed_point_of_the_plain_backup() {
    for (model, radius) in (0..30).map(random_model).zip([0.05, 0.4, 3.0].into_iter().cycle()) {
        for (set, ball) in sets(radius) {
            let problem = Problem::new(&model, &set, Criterion::Discounted { discount: 0.9 }).unwrap();
            let values = Solver::new().tolerance(1e-9).solve(&problem).unwrap().values;
            let again: Vec<f64> =
                (0..values.len()).map(|s| shared_backup(&model, ball, radius, 0.9, &values, s)).collect();
            assert!(distance(&again, &values) < 1e-8, "{set:?}: {again:?} against {values:?}");
        }
    }
}

#[test]
fn policies_attain_their_values_under_every_criterion() {
    let criteria =
        [Criterion::Discounted { discount: 0.99 }, Criterion::FiniteHorizon { horizon: 6, discount: 1.0 }];
    for (seed, radius) in (0..400).zip([1e-6, 0.1, 0.7, 5.0].into_iter().cycle()) {
        let model = random_model(seed);
        for ((set, _), nature) in sets(radius).iter().flat_map(|set| NATURES.map(|nature| (set, nature))) {
            for criterion in criteria.clone() {
                let case = format!("seed {seed}, {set:?}, {nature:?}, {criterion:?}");
                let problem = Problem::new(&model, set, criterion).unwrap().with_nature(nature);
                let solution = Solver::new().max_iterations(500).solve(&problem).unwrap();
                let attained =
                    Solver::new().solve(&problem.clone().with_policy(&solution.policy).unwrap()).unwrap();
                assert!(solution.converged() && attained.converged(), "{case}: {solution:?}, {attained:?}");
                assert_covers(&solution, &attained.values, attained.error_bound.unwrap());
                let rough = Solver::new().max_iterations(2).solve(&problem).unwrap();
                assert_covers(&rough, &solution.values, solution.error_bound.unwrap());
                if let Ok(worst) = worst_case_model(&problem, &solution) {
                    let exact =
                        exact::discounted_values(&worst, solution.policy.rule(0).unwrap(), 0.99).unwrap();
                    assert_covers(&solution, &exact, 1e-9);
                }
            }
        }
    }
}

#[test]
fn average_cost_is_attained_and_is_the_limit_of_discounted_values() {
    for model in (0..200).map(random_model) {
        for (set, _) in sets(0.15) {
            let average = Problem::new(&model, &set, Criterion::AVERAGE).unwrap();
            let solution = Solver::new().max_iterations(2000).solve(&average).unwrap();
            let near_one =
                Problem::new(&model, &set, Criterion::Discounted { discount: 1.0 - 1e-7 }).unwrap();
            let discounted = Solver::new().tolerance(100.0).max_iterations(2000).solve(&near_one).unwrap();
            let scaled: Vec<f64> = discounted.values.iter().map(|value| value * 1e-7).collect();
            let slack = 1e-7 * discounted.error_bound.unwrap() + 1e-3;
            assert!(distance(&scaled, &solution.values) <= solution.error_bound.unwrap() + slack);
            let attained = Solver::new().solve(&average.with_policy(&solution.policy).unwrap()).unwrap();
            assert!(solution.converged() && attained.converged(), "{set:?}: {solution:?}, {attained:?}");
            assert_covers(&solution, &attained.values, attained.error_bound.unwrap());
        }
    }
}

#[test]
fn twin_actions_are_mixed_evenly_and_halve_the_radius() {
    let rows = [0, 1].into_iter().flat_map(|action| [(0, action, 1, 0.5, 0.0), (0, action, 2, 0.5, 1.0)]);
    let (model, criterion) = (model(3, rows), Criterion::Discounted { discount: 0.5 });
    for (set, ball) in sets(0.2) {
        let shared = Solver::new().solve(&Problem::new(&model, &set, criterion.clone()).unwrap()).unwrap();
        let halved =
            Solver::new().solve(&Problem::new(&model, &*ball(0.1), criterion.clone()).unwrap()).unwrap();
        assert_covers(&shared, &halved.values, halved.error_bound.unwrap());
        assert!(shared.policy.rule(0).unwrap().actions(0).all(|(_, weight)| (weight - 0.5).abs() < 1e-4));
        let uniform = Policy::from(DecisionRule::uniform(&model));
        let mixed = Problem::new(&model, &set, criterion.clone()).unwrap().with_policy(&uniform).unwrap();
        assert_covers(&Solver::new().solve(&mixed).unwrap(), &halved.values, halved.error_bound.unwrap());
    }
}
