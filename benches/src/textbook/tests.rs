//! The suite at a small size, and single cases of kinds that defeat plain policy iteration.

use rmdp::core::Stop;
use rmdp::planning::compare;

use super::*;

fn model(family: &str, size: usize) -> Model {
    FAMILIES.iter().find(|own| own.name == family).unwrap().model(size)
}

/// The default tolerance is a share of this.
fn scale(model: &Model, solution: &Solution) -> f64 {
    let rule = &solution.policy.rules()[0];
    let played = (0..model.state_count()).flat_map(|state| rule.pairs(model, state));
    let costs = played.map(|(pair, _)| model.cost_size(pair).largest);
    solution
        .values
        .iter()
        .map(|value| value.abs())
        .filter(|size| size.is_finite())
        .chain(costs)
        .fold(1.0, f64::max)
}

#[test]
fn every_cell_is_certified_within_the_default_tolerance() {
    for family in &FAMILIES {
        let model = family.model(40);
        for Cell { solution, line, .. } in cells(family, 40).unwrap() {
            assert!(solution.converged(), "{line}");
            assert!(solution.error_bound.unwrap() <= 1e-8 * scale(&model, &solution), "{line}");
        }
    }
}

/// Solves in few sweeps, however many the states.
#[track_caller]
fn certify(family: &str, size: usize, set: &dyn UncertaintySet, criterion: Criterion) -> Solution {
    let solution =
        Solver::new().max_iterations(50).solve(&Problem::new(&model(family, size), set, criterion).unwrap());
    assert_eq!(solution.as_ref().unwrap().stop, Stop::Converged);
    solution.unwrap()
}

#[track_caller]
fn assert_worth(solution: &Solution, state: usize, truth: f64) {
    let (value, bound) = (solution.values[state], solution.error_bound.unwrap());
    assert!((value - truth).abs() <= bound + 1e-14 * truth.abs(), "{value} ± {bound} against {truth}");
}

#[test]
fn a_prize_at_the_end_of_a_long_river_is_found() {
    for size in [370, 10_000] {
        assert_worth(&certify("river", size, &Nominal, Criterion::AVERAGE), 0, 4.0 / 7.0);
    }
    let patient = certify("river", 10_000, &Nominal, Criterion::Discounted { discount: 0.999 });
    assert_worth(&patient, 0, 0.995 / (1.0 - 0.999));
}

#[test]
fn an_ending_that_takes_astronomically_long_decides_the_gain() {
    assert_worth(&certify("overflow", 60, &Nominal, Criterion::AVERAGE), 0, 1000.0);
    assert_worth(&certify("gambler", 100, &KullbackLeibler::new(0.05).unwrap(), Criterion::AVERAGE), 50, 0.0);
    assert_worth(&certify("layered", 4000, &TotalVariation::new(0.05).unwrap(), Criterion::AVERAGE), 0, 0.0);
}

#[test]
fn slow_and_wide_models_get_their_gains_in_few_sweeps() {
    let cvar = Cvar::new(0.8).unwrap();
    let shared: [Set; 2] = [
        Box::new(SRectangular::kullback_leibler(0.05).unwrap()),
        Box::new(SRectangular::total_variation(0.05, Support::Listed).unwrap()),
    ];
    let cases: [(_, _, &dyn UncertaintySet); 5] = [
        ("queue", 10_000, &cvar),
        ("machine", 10_000, &cvar),
        ("hub", 100_000, &Nominal),
        ("queue", 5, &*shared[0]),
        ("pricing", 10_000, &*shared[1]),
    ];
    for (family, size, set) in cases {
        assert!(certify(family, size, set, Criterion::AVERAGE).error_bound.is_some());
    }
}

#[test]
fn a_long_walk_has_the_gamblers_chance_of_ruin() {
    let reach =
        |target, avoid, objective| Criterion::Reach { target: vec![target], avoid, objective, horizon: None };
    // The fastest service is the likeliest to empty the queue first, at odds of 5 to 3 a step.
    let overflow = certify("queue", 600, &Nominal, reach(599, vec![0], Objective::Minimize));
    assert_worth(&overflow, 598, 0.6);
    let nominal = certify("gambler", 1000, &Nominal, reach(1000, vec![], Objective::Maximize));
    assert_worth(&nominal, 1, 1.0 / 6.0);
    let robust = certify(
        "gambler",
        1000,
        &KullbackLeibler::new(0.05).unwrap(),
        reach(1000, vec![], Objective::Maximize),
    );
    assert!(robust.values[500] < 1e-8 && (0.1..1.0).contains(&robust.values[999]));
}

#[test]
fn the_analyses_finish_on_ladders_and_queues() {
    let kl = KullbackLeibler::new(0.05).unwrap();
    for (family, size, set) in [("river", 10, &Nominal as &dyn UncertaintySet), ("tandem", 100, &kl)] {
        let model = model(family, size);
        let check =
            blackwell(&Problem::new(&model, set, Criterion::AVERAGE).unwrap(), |_| ControlFlow::Continue(()));
        assert!(check.unwrap().threshold.is_some());
    }
    for radius in [0.0, 0.05, 0.2] {
        let (model, set) = (model("river", 100), TotalVariation::new(radius).unwrap());
        let problem = Problem::new(&model, &set, Criterion::AVERAGE).unwrap();
        assert_eq!(compare(&problem, &mut Solver::new()).unwrap().stop, Stop::Converged);
    }
}
