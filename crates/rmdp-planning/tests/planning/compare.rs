//! The robust policy against the nominal one.

use rmdp_core::sets::{Support, TotalVariation};
use rmdp_core::{Model, UncertaintySet};
use rmdp_planning::{Comparison, Criterion, Problem, Solver, compare};

use crate::support::{distance, every_set, model, random_model};

const CRITERIA: [Criterion; 3] = [
    Criterion::Discounted { discount: 0.9 },
    Criterion::FiniteHorizon { horizon: 4, discount: 1.0 },
    Criterion::AVERAGE,
];

fn run(model: &Model, set: &dyn UncertaintySet, criterion: Criterion) -> Comparison {
    compare(&Problem::new(model, set, criterion).unwrap(), &mut Solver::new()).unwrap()
}

#[test]
fn a_gamble_differs_only_once_it_is_worse_than_the_sure_cost() {
    // The gamble costs 0.5 + radius in the worst case, and the sure action 0.75.
    let model = model(3, [(0, 0, 1, 1.0, 0.75), (0, 1, 1, 0.5, 0.0), (0, 1, 2, 0.5, 1.0)]);
    for criterion in CRITERIA {
        for (radius, differing) in [(0.0, vec![]), (0.25, vec![]), (0.3, vec![0])] {
            let set = TotalVariation::new(radius).unwrap().with_support(Support::Listed);
            assert_eq!(run(&model, &set, criterion.clone()).differing, differing, "{criterion:?} {radius}");
        }
    }
}

#[test]
fn each_policy_wins_on_its_own_terms_and_a_loss_has_a_differing_state() {
    for seed in 0..30 {
        let model = random_model(seed);
        for (set, criterion) in
            every_set(&model).iter().flat_map(|set| CRITERIA.map(|criterion| (set, criterion)))
        {
            let Comparison { robust_policy: robust, nominal_policy: nominal, differing, .. } =
                run(&model, &**set, criterion.clone());
            for (best, other) in
                [(&robust.worst_case, &nominal.worst_case), (&nominal.nominal, &robust.nominal)]
            {
                assert!(
                    best.values.iter().zip(&other.values).all(|(best, other)| *best <= other + 1e-5),
                    "seed {seed}"
                );
            }
            let loss = distance(&robust.worst_case.values, &nominal.worst_case.values);
            assert!(loss < 1e-4 || !differing.is_empty(), "seed {seed}, {criterion:?}: {loss}");
        }
    }
}
