//! Policies from logs, against the planner on the true model and against closed forms.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::Nominal;
use rmdp_core::{DecisionRule, Model, ModelBuilder, Objective, Policy};
use rmdp_learning::*;
use rmdp_planning::{Criterion, Problem, Solver};

use crate::fixtures::{DISCOUNTED, garnet, variant};

const HORIZON: Criterion = Criterion::FiniteHorizon { horizon: 6, discount: 0.9 };

fn run(settings: &Improve, log: &[LoggedStep]) -> Improvement {
    settings.run(log, |_| ControlFlow::Continue(())).unwrap()
}

fn step(model: &Model, (state, action, next): (usize, usize, usize), cost: f64) -> LoggedStep {
    let arrival = if model.is_terminal(next) { Arrival::Terminated(None) } else { Arrival::In(next as u32) };
    LoggedStep::new(state as u32, action as u32, arrival, model.objective().signed(cost))
}

/// Episodes of uniformly drawn actions.
fn log_of(model: &Model, rows: usize, seed: u64) -> Vec<LoggedStep> {
    let uniform = DecisionRule::uniform(model).into();
    let steps = trajectories(model, &uniform, Some(20), ChaCha8Rng::seed_from_u64(seed)).unwrap().take(rows);
    let logged = steps.map(|(episode, state, action, own)| LoggedStep {
        episode: episode as u32,
        ..step(model, (state, action, own.next), own.cost)
    });
    logged.collect()
}

/// Each pair's outcomes in their true shares.
fn counts_of(model: &Model, steps: f64) -> Vec<LoggedStep> {
    let rows = (0..model.pair_count()).flat_map(|pair| {
        model.row(pair).map(move |(next, p, cost)| LoggedStep {
            count: (p * steps).round() as u64,
            ..step(model, (model.place(pair).state, model.action(pair), next), cost)
        })
    });
    rows.collect()
}

fn settings(model: &Model, criterion: Criterion) -> Improve {
    let baseline = Some(DecisionRule::uniform(model).into());
    Improve {
        baseline,
        start: Some(0.into()),
        ..Improve::new(model.state_count(), model.objective(), criterion)
    }
}

/// From state 0, that of `policy` or of the best one.
fn value(model: &Model, criterion: &Criterion, policy: Option<&Policy>) -> f64 {
    let problem = Problem::new(model, &Nominal, criterion.clone()).unwrap();
    let problem = policy.map_or(Ok(problem.clone()), |policy| problem.with_policy(policy)).unwrap();
    Solver::new().solve(&problem).unwrap().values[0]
}

/// A Garnet whose last state is terminal.
fn episodic(objective: Objective) -> Model {
    variant(&garnet(6, 3, 4), objective, 1.0, |state, _| state < 5)
}

fn questions() -> Vec<(Model, Criterion)> {
    let endless = [DISCOUNTED, HORIZON, Criterion::AVERAGE].map(|criterion| (garnet(5, 3, 3), criterion));
    let ending = [
        (Objective::Minimize, Criterion::Total),
        (Objective::Maximize, Criterion::Total),
        (Objective::Maximize, DISCOUNTED),
    ];
    endless.into_iter().chain(ending.map(|(objective, criterion)| (episodic(objective), criterion))).collect()
}

#[test]
fn vast_counts_give_the_optimum_with_a_tight_interval_and_guarantee() {
    for (model, criterion) in questions() {
        let (found, best) = (
            run(&settings(&model, criterion.clone()), &counts_of(&model, 1e10)),
            value(&model, &criterion, None),
        );
        let Figure { interval: [low, high], .. } = found.estimate.unwrap();
        let slack = model.objective().signed(found.guarantee - best);
        assert!(
            found.better && (value(&model, &criterion, Some(&found.policy)) - best).abs() < 1e-6,
            "{criterion:?}"
        );
        assert!(
            high - low < 1e-3 && (low - best).abs() < 1e-3 && (0.0..3e-3).contains(&slack),
            "{criterion:?}: {found:?}"
        );
    }
}

#[test]
fn over_many_logs_the_policy_is_no_worse_and_its_figures_hold() {
    const LOGS: u64 = 100;
    for (model, criterion) in questions() {
        let (settings, objective) = (settings(&model, criterion.clone()), model.objective());
        let usual = value(&model, &criterion, settings.baseline.as_ref());
        let [mut better, mut worse, mut given, mut covered, mut broken] = [0; 5];
        for seed in 0..LOGS {
            let found = run(
                &Improve { seed, ..settings.clone() },
                &log_of(&model, [60, 300, 1500, 5000][seed as usize % 4], seed),
            );
            let truth = value(&model, &criterion, Some(&found.policy));
            better += u64::from(found.better);
            worse += u64::from(objective.signed(truth - usual) > 1e-6);
            given += u64::from(found.estimate.is_ok());
            covered += u64::from(
                found.estimate.is_ok_and(|own| (own.interval[0]..=own.interval[1]).contains(&truth)),
            );
            broken += u64::from(objective.signed(truth - found.guarantee) > 0.0);
        }
        let counts = format!("{criterion:?}: {better} {worse} {given} {covered} {broken}");
        assert!(
            better >= 50 && worse <= 5 && given >= 75 && 10 * covered >= 9 * given && broken <= 5,
            "{counts}"
        );
    }
}

#[test]
fn actions_that_are_alike_seldom_seem_better() {
    let mut builder = ModelBuilder::new(2, 4, Objective::Minimize).unwrap();
    for (state, action) in (0..8).map(|pair| (pair / 4, pair % 4)) {
        builder
            .transition(state, action, 0, 0.7, 0.0)
            .unwrap()
            .transition(state, action, 1, 0.3, 1.0 + state as f64)
            .unwrap();
    }
    let model = builder.build().unwrap();
    let found = (0..400).map(|seed| run(&settings(&model, DISCOUNTED), &log_of(&model, 1000, seed)));
    let (claims, kept): (Vec<_>, Vec<_>) = found.partition(|found| found.better);
    // At a true rate of 5%, more than 30 of 400 has a chance of 1%.
    assert!(claims.len() <= 30, "{}", claims.len());
    assert!(kept.iter().all(|found| found.policy == found.baseline && found.departures.is_empty()));
}

#[test]
fn one_coin_has_the_textbook_interval_and_the_likelihood_bound() {
    let toss = |cost, count| LoggedStep { count, ..LoggedStep::new(0, 0, Arrival::Terminated(None), cost) };
    let given = Some(DecisionRule::deterministic([Some(0)]).into());
    let found = run(
        &Improve { given, ..Improve::new(1, Objective::Minimize, Criterion::Total) },
        &[toss(0.0, 7000), toss(1.0, 3000)],
    );
    let Figure { value, interval: [_, high] } = found.estimate.unwrap();
    assert!((value - 0.3).abs() < 1e-8 && (high - value - 1.96 * (0.21_f64 / 1e4).sqrt()).abs() < 1e-5);
    let q = found.guarantee;
    let entropy = 0.3 * (0.3 / q).ln() + 0.7 * (0.7 / (1.0 - q)).ln();
    assert!((1e4 * entropy - (20.0 * 2.0 * 10_001_f64.sqrt()).ln()).abs() < 0.02, "{q}");
}

#[test]
fn a_given_policy_is_judged_on_every_step_unless_the_log_lacks_its_actions() {
    let model = garnet(5, 3, 3);
    let policy: Policy = DecisionRule::deterministic([Some(2); 5]).into();
    let judging = Improve { given: Some(policy.clone()), baseline: None, ..settings(&model, DISCOUNTED) };
    let mut log = counts_of(&model, 1e8);
    let found = run(&judging, &log);
    assert!((found.estimate.unwrap().value - value(&model, &DISCOUNTED, Some(&policy))).abs() < 1e-6);
    assert_eq!((found.judged_steps, &found.policy), (found.steps, &policy));

    log.retain(|step| (step.state, step.action) != (0, 2));
    let found = run(&Improve { known_payoffs: true, ..judging }, &log);
    let worst = log.iter().map(|step| step.payoff).fold(0.0, f64::max) / (1.0 - 0.9);
    assert!(matches!(found.estimate, Err(Withheld::Unknown { .. })) && !found.better);
    assert!((found.guarantee - worst).abs() < 1e-3 * worst);
}

#[test]
fn rare_actions_count_although_most_are_never_seen() {
    // Each of 2000 states is seen four times. The usual action is free, and ten that share a fifth cost 1.
    let states = 2000;
    let mut builder = ModelBuilder::new(states + 1, 11, Objective::Minimize).unwrap();
    for (state, action) in (0..11 * states).map(|pair| (pair / 11, pair % 11)) {
        builder.transition(state, action, states, 1.0, f64::from(action > 0)).unwrap();
    }
    let shares: Vec<_> = (0..11).map(|action| (action, if action == 0 { 0.8 } else { 0.02 })).collect();
    let baseline: Policy =
        DecisionRule::randomized(vec![shares; states].into_iter().chain([vec![]])).unwrap().into();
    let model = builder.build().unwrap();
    let steps = trajectories(&model, &baseline, None, ChaCha8Rng::seed_from_u64(0)).unwrap().take(4 * states);
    let log: Vec<_> =
        steps.map(|(_, state, action, own)| step(&model, (state, action, own.next), own.cost)).collect();
    let judging = Improve {
        given: Some(baseline.clone()),
        baseline: Some(baseline.clone()),
        ..Improve::new(states + 1, Objective::Minimize, Criterion::Total)
    };
    let [low, high] = run(&judging, &log).estimate.unwrap().interval;
    assert!(low < 0.2 && 0.2 < high && high - low < 0.1, "{low} {high}");
}

#[test]
fn known_payoffs_allow_for_an_ending_that_only_another_action_shows() {
    let bet = |action, ending, cost, count| LoggedStep {
        count,
        ..LoggedStep::new(0, action, Arrival::Terminated(Some(ending)), cost)
    };
    let log = [bet(0, 1, 0.0, 20), bet(1, 1, 0.0, 10), bet(1, 2, 100.0, 10)];
    let given = Some(DecisionRule::deterministic([Some(0), None, None]).into());
    let found = run(
        &Improve { given, known_payoffs: true, ..Improve::new(3, Objective::Minimize, Criterion::Total) },
        &log,
    );
    // Twenty wins do not rule out a chance of losing of 1 − 0.05^(1/20).
    assert!((13.9..30.0).contains(&found.guarantee), "{found:?}");
}

#[test]
fn a_log_that_contradicts_the_baseline_names_its_row() {
    let log = [0, 0, 1].map(|action| LoggedStep::new(0, action, Arrival::In(0), 1.0));
    let baseline = Some(DecisionRule::deterministic([Some(0)]).into());
    let settings = Improve { baseline, ..Improve::new(1, Objective::Minimize, DISCOUNTED) };
    assert_eq!(settings.run(&log, |_| ControlFlow::Continue(())), Err(LearnError::Contradiction { row: 2 }));
    assert_eq!(settings.run(&log[..2], |_| ControlFlow::Break(())), Err(LearnError::Interrupted));
}

#[test]
fn equal_payoffs_give_neither_a_gain_nor_an_interval_out_of_rounding() {
    let model = garnet(30, 3, 3);
    for (seed, criterion) in (0..30).zip([DISCOUNTED, HORIZON, Criterion::AVERAGE].into_iter().cycle()) {
        let log: Vec<_> =
            log_of(&model, 3000, seed).into_iter().map(|step| LoggedStep { payoff: 0.7, ..step }).collect();
        let found = run(&settings(&model, criterion), &log);
        assert!(!found.better && found.estimate == Err(Withheld::NoVariation), "{found:?}");
    }
}

#[test]
fn a_rare_action_that_has_yet_to_fail_is_not_taken_for_a_better_one() {
    // The usual action fails one time in ten. Four that have 25 steps each fail a little more often.
    let mut builder = ModelBuilder::new(2, 5, Objective::Minimize).unwrap();
    for (action, failure) in [0.1, 0.12, 0.12, 0.12, 0.12].into_iter().enumerate() {
        builder
            .transition(0, action, 1, failure, 1.0)
            .unwrap()
            .transition(0, action, 1, 1.0 - failure, 0.0)
            .unwrap();
    }
    let shares = (0..5).map(|action| (action, if action == 0 { 0.8 } else { 0.05 })).collect();
    let (model, baseline) =
        (builder.build().unwrap(), Policy::from(DecisionRule::randomized([shares, vec![]]).unwrap()));
    let settings = Improve { baseline: Some(baseline.clone()), ..settings(&model, Criterion::Total) };
    let usual = value(&model, &Criterion::Total, Some(&baseline));
    let (mut worse, mut covered) = (0, 0);
    for seed in 0..1000 {
        let steps = trajectories(&model, &baseline, None, ChaCha8Rng::seed_from_u64(seed)).unwrap().take(500);
        let log: Vec<_> =
            steps.map(|(_, state, action, own)| step(&model, (state, action, own.next), own.cost)).collect();
        let found = run(&settings, &log);
        let truth = value(&model, &Criterion::Total, Some(&found.policy));
        worse += u32::from(truth > usual + 1e-6);
        covered +=
            u32::from(found.estimate.is_ok_and(|own| (own.interval[0]..=own.interval[1]).contains(&truth)));
    }
    assert!(worse <= 50 && covered >= 900, "{worse} {covered}");
}

#[test]
fn the_unit_of_the_payoffs_changes_nothing_else() {
    let model = garnet(5, 3, 3);
    let [small, plain, large] = [2_f64.powi(-600), 1.0, 2_f64.powi(600)].map(|unit| {
        let log: Vec<_> = log_of(&model, 2000, 0)
            .into_iter()
            .map(|step| LoggedStep { payoff: unit * step.payoff, ..step })
            .collect();
        let found = run(&settings(&model, DISCOUNTED), &log);
        (found.policy, found.estimate.unwrap().interval.map(|end| end / unit), found.guarantee / unit)
    });
    assert!(small == plain && plain == large);
}
