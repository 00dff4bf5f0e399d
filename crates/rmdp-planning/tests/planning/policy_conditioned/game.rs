//! The backward and forward passes.

use rmdp_core::model::Costs;
use rmdp_core::sets::Nominal;
use rmdp_core::{DecisionRule, Model};
use rmdp_planning::Criterion;

use super::{Beliefs, Case, Slack, assert_close};

const OMEGA: [f64; 2] = [0.8, -1.3];

/// A node of the full history tree of two states. `index` numbers its sequence of states, and
/// `agent` and `reference` are the probabilities that each policy takes its actions.
#[derive(Clone, Copy)]
struct History {
    index: usize,
    agent: f64,
    reference: f64,
}

/// Nature's minimum below `history`, against the policy whose bits are its actions.
fn tree_value(case: &Case, policy: usize, history: History) -> f64 {
    if history.index >= 1 << case.horizon {
        return 0.0;
    }
    let state = if history.index == 1 { 0 } else { history.index % 2 };
    let branch = |(pair, chance): (usize, f64)| {
        let agent = history.agent * f64::from(policy >> (history.index - 1) & 1 == case.model.action(pair));
        let reference = history.reference * chance;
        let temperature = (agent + reference) / case.lambda;
        let outcomes = case.model.transitions(pair).zip(case.model.row(pair)).map(|(i, (next, _, cost))| {
            let price = OMEGA[0] * case.features[2 * i] + OMEGA[1] * case.features[2 * i + 1];
            let below =
                tree_value(case, policy, History { index: 2 * history.index + next, agent, reference });
            reference * price - agent * cost + below
        });
        -temperature * outcomes.map(|z| (-z / temperature).exp()).sum::<f64>().ln()
    };
    case.reference.pairs(&case.model, state).map(branch).sum()
}

#[test]
fn the_game_is_worth_the_best_of_all_policies_on_the_history_tree() {
    for case in (0..20).map(|seed| Case::random(seed, 2, 2, 2, 3)) {
        let root = History { index: 1, agent: 1.0, reference: 1.0 };
        let best = (0..128).map(|policy| tree_value(&case, policy, root)).fold(f64::MIN, f64::max);
        assert_close(case.dual(&OMEGA).game_value, best, 1e-10);
    }
}

#[test]
fn the_expected_features_are_the_gradient_of_the_game() {
    // Thirty steps take the weights below their floor.
    for (beliefs, horizon) in [(Beliefs::Exact, 6), (Beliefs::Grid(5), 6), (Beliefs::Grid(21), 30)] {
        for seed in 0..5 {
            let case = Case { beliefs, ..Case::random(seed, 5, 3, 2, horizon) };
            for (i, kappa) in case.dual(&OMEGA).features.into_iter().enumerate() {
                let at = |shift: f64| {
                    let mut omega = OMEGA;
                    omega[i] += shift;
                    case.dual(&omega).game_value
                };
                assert_close((at(1e-6) - at(-1e-6)) / 2e-6, kappa, 1e-6);
            }
        }
    }
}

#[test]
fn both_policies_keep_unit_mass_at_every_step() {
    // With a reward and a feature of 1, the return and the feature add up each step's masses.
    for (beliefs, horizon) in
        (1..8).flat_map(|steps| [(Beliefs::Exact, steps), (Beliefs::Grid(4), 6 * steps)])
    {
        let mut case = Case { beliefs, ..Case::random(1, 5, 3, 2, horizon) };
        let mut parts = case.model.into_parts();
        parts.costs = Costs::PerPair(vec![-1.0; 10]);
        case.model = Model::try_from(parts).unwrap();
        case.features.iter_mut().step_by(2).for_each(|x| *x = 1.0);
        case.statistics.mean[0] = horizon as f64;
        let dual = case.dual(&OMEGA);
        assert_close(dual.features[0], horizon as f64, 1e-11);
        assert_close(dual.expected_return, horizon as f64, 1e-11);
    }
}

#[test]
fn a_grid_that_holds_every_reachable_weight_is_exact() {
    for seed in 0..5 {
        let mut case = Case::random(seed, 4, 3, 2, 3);
        (case.reference, case.statistics.slack) = (DecisionRule::uniform(&case.model), Slack::Ball(10.0));
        // Sixteen nodes include the beliefs 2/3 and 4/5, of the weights 1/2 and 1/4.
        let [exact, aligned, coarse] = [Beliefs::Exact, Beliefs::Grid(16), Beliefs::Grid(2)]
            .map(|beliefs| Case { beliefs, ..case.clone() }.dual(&OMEGA).game_value);
        assert_close(aligned, exact, 1e-12);
        assert!((coarse - exact).abs() > 1e-4);
    }
}

#[test]
fn beliefs_are_exact_until_there_are_too_many() {
    let policy = |horizon| {
        Case { beliefs: Beliefs::Automatic, ..Case::random(0, 50, 3, 2, horizon) }.dual(&OMEGA).policy
    };
    assert!(policy(5).is_exact() && policy(5).belief_count() == 35);
    assert!(!policy(40).is_exact() && policy(40).belief_count() == 22);
}

#[test]
fn singleton_supports_reproduce_backward_induction() {
    for case in (0..5).map(|seed| Case::random(seed, 6, 1, 2, 5)) {
        let problem = rmdp_planning::Problem::new(
            &case.model,
            &Nominal,
            Criterion::FiniteHorizon { horizon: 5, discount: 1.0 },
        );
        let expected = rmdp_planning::Solver::new().solve(&problem.unwrap()).unwrap().values[0];
        let solution = case.solve();
        assert_close(solution.value, expected, 1e-9);
        assert_close(solution.worst_case.bound, expected, 1e-9);
        assert_close(solution.policy.expected_return(&case.model, &case.start).unwrap(), expected, 1e-9);
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let case = Case { beliefs: Beliefs::Grid(9), ..Case::random(0, 1000, 4, 2, 6) };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let dual = pool.install(|| case.dual(&OMEGA));
        (dual.value, dual.features, dual.policy)
    });
    assert!(one == three);
}
