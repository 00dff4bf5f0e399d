//! Error bounds against exact rational values, on ordinary models and on extreme but legal ones.
//!
//! `RMDP_CERTIFICATES` sets how many bounds each test checks.

mod case;
mod oracle;

use std::collections::BTreeMap;
use std::iter::once;

use rayon::prelude::*;
use rmdp_core::{DecisionRule, Policy};
use rmdp_planning::*;

use self::case::Case;
use self::oracle::{Oracle, Truth, exact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Converged,
    /// Stopped on purpose, with a true bound.
    CutShort,
    /// Short of the tolerance, with a true bound.
    Wide,
    /// Stopped on purpose, before a total had a finite bound.
    CutShortOfABound,
    /// Short of the tolerance, with no bound.
    Unknown,
    Overflow,
}

/// Checks that each value is within `bound` of where the oracles put the truth.
fn covers(
    solution: &Solution,
    bound: f64,
    oracles: &[Oracle<'_>],
    truths: &[Vec<Truth>],
) -> Result<(), String> {
    let slack = oracles.iter().fold(exact(bound), |slack, oracle| slack + &oracle.slack);
    for (state, &value) in solution.values.iter().enumerate() {
        let [low, high] = match value {
            f64::INFINITY => [Truth::Infinite, Truth::Infinite],
            _ if !value.is_finite() => return Err(format!("state {state} has the value {value}")),
            _ => [exact(value) - &slack, exact(value) + &slack].map(Truth::Finite),
        };
        let truths = truths.iter().map(|values| &values[state]);
        if truths.clone().all(|truth| *truth < low) || truths.clone().all(|truth| *truth > high) {
            let shown = truths.map(|truth| match truth {
                Truth::Finite(value) => value.to_f64().value(),
                Truth::Infinite => f64::INFINITY,
            });
            return Err(format!("state {state} is worth {:?}", shown.collect::<Vec<_>>()));
        }
    }
    Ok(())
}

/// How a solve ended. Its bound must cover the worst case of its policy and, if given, the `optimum`.
fn judge(
    case: &Case,
    result: Result<Solution, PlanError>,
    optimum: Option<&[Vec<Truth>]>,
    oracles: &[Oracle<'_>],
) -> Result<Outcome, String> {
    let model = &case.model;
    let largest_cost = (0..model.pair_count()).map(|pair| model.cost_size(pair).largest).fold(0.0, f64::max);
    let solution = match result {
        Err(PlanError::Overflow) if largest_cost / case.rarest.powi(2) > 1e250 => {
            return Ok(Outcome::Overflow);
        }
        result => result.map_err(|error| error.to_string())?,
    };
    let (outcome, bound) = match (solution.error_bound, solution.stop) {
        (Some(bound), Stop::Converged) => (Outcome::Converged, bound),
        (Some(bound), Stop::IterationLimit) if solution.iterations < 1000 => (Outcome::CutShort, bound),
        (Some(bound), _) => (Outcome::Wide, bound),
        (None, stop)
            if stop == Stop::Converged
                || !matches!(case.criterion, Criterion::Until { .. } | Criterion::Total) =>
        {
            return Err(format!("no bound in {solution:?}"));
        }
        (None, Stop::IterationLimit) if solution.iterations < 1000 => return Ok(Outcome::CutShortOfABound),
        (None, _) => return Ok(Outcome::Unknown),
    };
    let is_sure = solution.policy.rules().iter().all(|rule| rule.is_deterministic());
    let attained = is_sure.then(|| truths(oracles, Some(&solution.policy)));

    for (what, truths) in [("at the optimum", optimum), ("under the policy", attained.as_deref())] {
        let checked = truths.map_or(Ok(()), |truths| covers(&solution, bound, oracles, truths));
        checked.map_err(|fault| format!("{what}, {fault}, against {solution:?}"))?;
    }
    Ok(outcome)
}

fn truths(oracles: &[Oracle<'_>], policy: Option<&Policy>) -> Vec<Vec<Truth>> {
    oracles.iter().map(|oracle| oracle.values(policy)).collect()
}

/// Solves the case by default and by each method cut short, and evaluates each state's first action.
fn check(case: &Case) -> Result<Vec<Outcome>, String> {
    let (model, oracles) = (&case.model, case.oracles());
    let problem = Problem::new(model, &*case.set, case.criterion.clone()).unwrap().with_nature(case.nature);
    let methods = [Method::PolicyIteration, Method::ValueIteration, Method::Limit];
    let methods = methods.into_iter().filter(|method| method.applies_to(&case.criterion));
    let cut_short = methods
        .flat_map(|method| [1, 3, 40].map(|sweeps| Solver::new().method(method).max_iterations(sweeps)));
    let optimum = truths(&oracles, None);
    let solves =
        once(Solver::new()).chain(cut_short).map(|mut solver| (solver.solve(&problem), Some(&optimum[..])));

    let first =
        (0..model.state_count()).map(|state| model.pairs(state).next().map(|pair| model.action(pair)));
    let first = Policy::from(DecisionRule::deterministic(first));
    let evaluation = (Solver::new().solve(&problem.clone().with_policy(&first).unwrap()), None);
    solves.chain([evaluation]).map(|(result, optimum)| judge(case, result, optimum, &oracles)).collect()
}

/// Checks cases until enough of them have had a bound, and counts how the solves ended.
fn check_many(extreme: bool, default_count: usize) -> BTreeMap<Outcome, usize> {
    const BATCH: u64 = 64;
    let wanted = std::env::var("RMDP_CERTIFICATES").map_or(default_count, |count| count.parse().unwrap());
    let (mut counts, mut faults, mut start) = (BTreeMap::new(), Vec::new(), 0);
    while counts.range(..=Outcome::Wide).map(|(_, count)| count).sum::<usize>() < wanted && faults.len() < 100
    {
        let results = (start..start + BATCH).into_par_iter().map(|seed| {
            let case = Case::new(seed, extreme);
            check(&case).map_err(|fault| format!("seed {seed}: {}\n  {fault}", case.describe()))
        });
        for result in results.collect::<Vec<_>>() {
            match result {
                Ok(outcomes) => {
                    outcomes.into_iter().for_each(|outcome| *counts.entry(outcome).or_default() += 1)
                }
                Err(fault) => faults.push(fault),
            }
        }
        start += BATCH;
    }
    println!("{start} problems: {counts:?}");
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    counts
}

#[test]
fn ordinary_models_converge_and_every_bound_covers_the_exact_value() {
    let counts = check_many(false, 2500);
    let ordinary = [Outcome::Converged, Outcome::CutShort, Outcome::CutShortOfABound];
    assert!(counts.keys().all(|outcome| ordinary.contains(outcome)), "{counts:?}");
}

#[test]
fn extreme_models_end_in_a_true_bound_or_an_honest_refusal() {
    let counts = check_many(true, 1500);
    let short = |outcome| counts.get(&outcome).copied().unwrap_or(0);
    let (unmet, converged) = (short(Outcome::Wide) + short(Outcome::Unknown), counts[&Outcome::Converged]);
    assert!(45 * unmet < converged && 14 * (unmet + short(Outcome::Overflow)) < converged, "{counts:?}");
}
