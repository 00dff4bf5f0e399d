//! Statistics from trajectories, and input that must be refused.

use rmdp_core::{DecisionRule, ModelBuilder, Objective};
use rmdp_planning::policy_conditioned::{LogError, Tally};

use super::{Beliefs, Case, Error, Slack, Solver, Statistics, assert_close};

/// State 1 works until it reaches the terminal state 2. Action 1 is never logged, and the only
/// feature counts the steps, each of which costs 1.
fn job() -> Case {
    let mut builder = ModelBuilder::new(3, 2, Objective::Minimize).unwrap();
    for (state, action, next) in [(0, 0, 1), (1, 0, 1), (1, 0, 2), (1, 1, 1)] {
        builder.normalize().transition(state, action, next, 1.0, 1.0).unwrap();
    }
    Case {
        model: builder.build().unwrap(),
        features: vec![1.0; 4],
        start: vec![0.0, 1.0, 0.0],
        reference: DecisionRule::deterministic([Some(0), Some(0), None]),
        horizon: 3,
        statistics: Statistics { mean: vec![2.0], slack: Slack::Exact },
        lambda: 10.0,
        beliefs: Beliefs::Automatic,
    }
}

fn tally(episodes: &[&[(usize, usize, usize)]]) -> Result<Statistics, LogError> {
    let case = job();
    let setting = case.setting();
    let mut tally = Tally::new(&setting);
    for episode in episodes {
        episode.iter().try_for_each(|&(state, action, next)| tally.step(state, action, next))?;
        tally.end_episode()?;
    }
    tally.statistics()
}

#[test]
fn the_default_slack_is_two_standard_errors() {
    let (short, long): (&[_], &[_]) = (&[(1, 0, 2)], &[(1, 0, 1); 3]);
    assert_eq!(tally(&[short, long]), Ok(Statistics { mean: vec![2.0], slack: Slack::Box(vec![2.0]) }));
    assert_eq!(tally(&[long; 7]), Ok(Statistics { mean: vec![3.0], slack: Slack::Box(vec![0.0]) }));
}

#[test]
fn a_feature_that_is_the_cost_pins_the_worst_case_of_the_logged_policy() {
    let worst = job().solve().worst_case;
    assert_close(worst.bound, 2.0, 1e-6);
    assert_eq!(worst.support_only, 3.0);
}

#[test]
fn data_that_the_reference_policy_cannot_produce_are_refused() {
    assert!(matches!(tally(&[&[(1, 0, 0)]]), Err(LogError::OutsideSupport { .. })));
    assert!(matches!(tally(&[&[(1, 1, 1)]]), Err(LogError::NeverTaken { .. })));
    assert!(matches!(tally(&[&[(0, 0, 1)]]), Err(LogError::Start { .. })));
    assert!(matches!(tally(&[&[(1, 0, 1), (0, 0, 1)]]), Err(LogError::Jump { .. })));
    assert!(matches!(tally(&[&[(1, 0, 2), (2, 0, 2)]]), Err(LogError::Unavailable { .. })));
    assert!(matches!(tally(&[&[(1, 0, 3)]]), Err(LogError::OutOfRange { .. })));
    assert!(matches!(tally(&[&[(1, 0, 1); 4]]), Err(LogError::TooLong { .. })));
    assert!(matches!(tally(&[&[(1, 0, 1)]]), Err(LogError::TooShort { steps: 1, .. })));
    assert!(matches!(tally(&[&[]]), Err(LogError::TooShort { steps: 0, .. })));
    assert!(matches!(tally(&[&[(1, 0, 2)]]), Err(LogError::TooFew { .. })));
}

#[test]
fn malformed_and_oversized_problems_are_refused() {
    let refuses = |cause: &str, change: fn(&mut Case)| {
        let mut case = job();
        change(&mut case);
        let message = case.solve_with(Solver::new()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    };
    refuses("lambda", |case| case.lambda = 0.0);
    refuses("lambda", |case| case.lambda = f64::NAN);
    refuses("horizon", |case| case.horizon = 0);
    refuses("memory", |case| case.horizon = usize::MAX);
    refuses("memory", |case| case.beliefs = Beliefs::Grid(usize::MAX));
    refuses("grid nodes", |case| case.beliefs = Beliefs::Grid(1));
    refuses("state '1', action '1'", |case| case.features[3] = f64::INFINITY);
    refuses("feature values", |case| case.features.push(0.0));
    refuses("start probabilities", |case| case.start[0] = 0.5);
    refuses("feature mean", |case| case.statistics.mean[0] = f64::NAN);
    refuses("slack", |case| case.statistics.slack = Slack::Ball(-1.0));
    refuses("slack radii", |case| case.statistics.slack = Slack::Box(Vec::new()));
    // A model cannot list a pair without successors, so an empty support is a missing action.
    refuses("no action", |case| case.reference = DecisionRule::deterministic([Some(1), Some(0), None]));
    let overflow = job().with_problem(|problem| problem.dual(&[f64::MAX]));
    assert!(matches!(overflow, Err(Error::Overflow)));
}
