//! Without a discount, whether a tiny probability is 0 decides the answer.

use rmdp_core::sets::*;
use rmdp_core::{Objective, Stop, UncertaintySet};
use rmdp_planning::*;

use crate::stopping::{converge, reach};
use crate::support::model;

#[test]
fn an_edge_with_a_positive_lower_bound_cannot_vanish() {
    let model = model(2, [(0, 0, 0, 0.75, 0.0), (0, 0, 1, 0.25, 0.0)]);
    for (lower, chance) in [(0.0, 0.0), (1e-20, 1.0)] {
        let set = Interval::new(&model, vec![0.5, lower], vec![1.0, 0.5]).unwrap();
        let problem = Problem::new(&model, &set, reach(1, Objective::Maximize, None)).unwrap();
        assert_eq!(converge(&problem).values[0], chance);
    }
}

#[test]
fn a_tiny_radius_removes_only_what_is_rarer_still() {
    let model = model(2, [(0, 0, 0, 1.0, 0.0), (0, 0, 1, 4e-16, 0.0)]);
    for (radius, chance) in [(1e-30, 1.0), (5e-16, 0.0)] {
        let (tv, linf) = (TotalVariation::new(radius).unwrap(), LInfinity::new(radius).unwrap());
        for set in [&tv as &dyn UncertaintySet, &linf] {
            let problem = Problem::new(&model, set, reach(1, Objective::Maximize, None)).unwrap();
            assert_eq!(converge(&problem).values[0], chance);
        }
    }
}

#[test]
fn a_tiny_radius_opens_a_leak_that_decides_the_long_run() {
    let model = model(2, [(0, 0, 0, 1.0, 0.0), (0, 0, 1, 0.0, 0.0), (1, 0, 1, 1.0, 1.0)]);
    let ball = |radius| Wasserstein::new(radius, model.geometry().unwrap()).unwrap();
    let sets: [&dyn UncertaintySet; 5] = [
        &LInfinity::new(1e-20).unwrap(),
        &ball(1e-20),
        &ball(0.1).with_order(20.0).unwrap(),
        &ball(0.01).with_order(200.0).unwrap(),
        &SRectangular::total_variation(1e-20, Support::Listed).unwrap(),
    ];
    for set in sets {
        let gain = converge(&Problem::new(&model, set, Criterion::AVERAGE).unwrap()).values[0];
        assert!((gain - 1.0).abs() < 1e-12, "{gain}");
    }
}

#[test]
fn a_way_out_that_is_too_rare_to_show_gives_no_false_value() {
    let rows = [(0, 0, 1, 1.0, 1.0), (1, 0, 0, 1.0, 1.0), (0, 1, 1, 1.0, 2.0), (0, 1, 2, 0.0, 2.0)];
    let model = model(3, rows);
    let set = Interval::new(&model, vec![1.0, 0.5, 1e-20, 1.0], vec![1.0, 1.0, 0.5, 1.0]).unwrap();
    let problem = Problem::new(&model, &set, Criterion::Until { target: vec![2] }).unwrap();
    let solution = Solver::new().solve(&problem).unwrap();
    match solution.error_bound {
        Some(bound) => assert!((solution.values[0] - 3e20).abs() <= bound + 1e5, "{solution:?}"),
        None => assert!(solution.values[0].is_nan() && solution.stop == Stop::Precision, "{solution:?}"),
    }
}

#[test]
fn a_radius_equal_to_a_probability_but_for_rounding_removes_it() {
    let model = model(2, [(0, 0, 0, 0.95, 0.0), (0, 0, 1, 1.0 - 0.95, 0.0)]);
    let sets: [&dyn UncertaintySet; 2] =
        [&LInfinity::new(0.05).unwrap(), &TotalVariation::new(0.05).unwrap().with_support(Support::Listed)];
    for set in sets {
        let problem = Problem::new(&model, set, reach(1, Objective::Maximize, None)).unwrap();
        assert_eq!(converge(&problem).values[0], 0.0);
    }
}

#[test]
fn a_smooth_ball_removes_a_leak_just_if_it_can_afford_to() {
    for leak in [0.25, 1e-3, 1e-7, 1e-9, 1e-13, 1e-20, 1e-100] {
        let stay = (1.0 - leak) / 2.0;
        let model =
            model(3, [(0, 0, 0, stay, 1.0), (0, 0, 1, stay, 1.0), (0, 0, 2, leak, 1.0), (1, 0, 0, 1.0, 2.0)]);
        let margin = f64::min(0.5, 1e-12 / leak);
        for (factor, chance) in [(1.0 - margin, 1.0), (1.0 + margin, 0.0)] {
            let kl = KullbackLeibler::new(-factor * (-leak).ln_1p()).unwrap();
            let chi_square = ChiSquare::new(factor * leak / (1.0 - leak)).unwrap();
            for set in [&kl as &dyn UncertaintySet, &chi_square] {
                let problem = Problem::new(&model, set, reach(2, Objective::Maximize, None)).unwrap();
                assert_eq!(converge(&problem).values[0], chance, "leak {leak}, factor {factor}");
            }
        }
    }
}

#[test]
fn the_agent_takes_a_sure_way_to_a_lower_gain_however_slow() {
    // Each step down survives with probability 0.95, so the way takes about 10⁶⁷ steps.
    let rows = (1..3000).flat_map(|state| [(state, 0, state - 1, 1.0, 1.0), (state, 1, state, 1.0, 0.5)]);
    let (model, set) = (model(3000, rows), TotalVariation::new(0.05).unwrap());
    let solution = converge(&Problem::new(&model, &set, Criterion::AVERAGE).unwrap());
    assert!(solution.values.iter().all(|gain| gain.abs() < 1e-8));
}

#[test]
fn nature_takes_a_sure_way_to_a_higher_gain_however_slow() {
    let steps =
        |state: usize| [(state, 0, state.saturating_sub(1), 1.0, 0.0), (state, 0, state + 1, 0.0, 0.0)];
    let model = model(601, (0..600).flat_map(steps).chain([(600, 0, 600, 1.0, 1.0)]));
    let set = TotalVariation::new(0.05).unwrap().with_support(Support::Listed);
    let solution = converge(&Problem::new(&model, &set, Criterion::AVERAGE).unwrap());
    assert!(solution.values.iter().all(|gain| (gain - 1.0).abs() < 1e-8));
}

#[test]
fn a_seller_who_waits_for_free_gets_the_best_price() {
    let rows = (1..60).flat_map(|state: usize| {
        let (down, up) = ((state - 1).max(1), (state + 1).min(59));
        [(state, 0, 0, 1.0, -(state as f64)), (state, 1, down, 0.5, 0.0), (state, 1, up, 0.5, 0.0)]
    });
    let (model, set) = (model(60, rows), TotalVariation::new(0.4).unwrap().with_support(Support::Listed));
    let solution = converge(&Problem::new(&model, &set, Criterion::Total).unwrap());
    assert!(solution.values[1..].iter().all(|value| (value + 59.0).abs() < 1e-6));
}
