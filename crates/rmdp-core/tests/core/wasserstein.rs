//! Wasserstein balls against their dual, minimised by brute force.

use rmdp_core::model::{Geometry, Metric};
use rmdp_core::sets::{Row, Scratch, Support, Sweep, UncertaintySet, Wasserstein};

use crate::case::{Case, Kind};

/// `min over λ of λ + Σᵢ pᵢ maxⱼ (zⱼ − λ (d(i, j) / R)ˡ)`, by bisection on the bits of `λ`.
fn plain(case: &Case) -> f64 {
    let states = case.reachable();
    let cost = |from, to| (case.geometry.distance(from, to) / case.radius).powf(case.order);
    let moves = |from| states.iter().map(|&(to, _, z)| (cost(from, to), z)).collect::<Vec<_>>();
    let sources: Vec<_> = states.iter().filter(|s| s.1 > 0.0).map(|&(from, p, _)| (p, moves(from))).collect();
    let dual = |multiplier: f64| {
        sources.iter().fold((multiplier, 0.0), |(value, spent), (p, moves)| {
            let net = moves.iter().map(|&(cost, z)| (z - multiplier * cost, cost));
            let (best, cost) = net.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            (value + p * best, spent + p * cost)
        })
    };
    let (mut low, mut high) = (1e-100_f64.to_bits(), 1e100_f64.to_bits());
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if dual(f64::from_bits(middle)).1 > 1.0 { &mut low } else { &mut high }) = middle;
    }
    dual(f64::from_bits(high)).0
}

fn assert_matches_plain(case: &Case, set: &dyn UncertaintySet) {
    let (worst, plain) = (case.solve_with(set, &mut Scratch::default(), None), plain(case));
    let (radius, order) = (case.radius, case.order);
    let close = (worst.value - plain).abs() <= worst.error + case.rounding();
    assert!(
        close && worst.error < 1e3 * case.rounding(),
        "{worst:?}, {plain}: radius {radius}, order {order}"
    );
}

#[test]
fn scattered_states_match_the_dual_at_every_length_and_order() {
    for length in (1..=70).chain([130, 150, 170]) {
        for seed in 0..5 {
            let mut case = Case::random(Kind::Wasserstein, length, seed);
            case.order = [1.0, 2.0, 3.5, 40.0, 2000.0][seed as usize];
            case.radius *= if length % 2 == 0 { 1.0 } else { 3.1 };
            assert_matches_plain(&case, &*case.set());
        }
    }
}

#[test]
fn smooth_values_on_lines_and_grids_match_the_dual() {
    let shapes: [fn(f64) -> f64; 5] = [|x| 0.7 * x, |x| -x * x, |x| x * x, f64::sqrt, |x| (x / 9.0).sin()];
    for seed in 0..240 {
        let mut case = Case::random(Kind::Wasserstein, 3, seed);
        let point = |s: u32| if seed % 2 == 0 { vec![s] } else { vec![s / 23, s % 23] };
        let points = (0..500).flat_map(point).map(f64::from).collect();
        case.geometry = Geometry::new(point(0).len(), points, case.geometry.metric()).unwrap();
        case.values =
            (0..500).map(|s| shapes[seed as usize % 5](case.geometry.point(s).iter().sum())).collect();
        case.targets.iter_mut().for_each(|target| *target *= 33);
        let shift = if seed % 7 == 0 { -0.5 } else { 0.0 };
        case.outcomes = case.targets.iter().map(|&s| case.values[s as usize] + shift).collect();
        case.support = Support::Full;
        for radius in [0.1, 3.0, 14.0, 120.0] {
            case.radius = radius;
            assert_matches_plain(&case, &*case.set());
            let per_pair = Wasserstein::new(vec![radius, 200.0], case.geometry.clone()).unwrap();
            assert_matches_plain(&case, &per_pair.with_order(case.order).unwrap());
        }
    }
}

#[test]
fn a_long_corridor_moves_each_state_by_the_radius() {
    const STATES: usize = 100_000;
    let line = Geometry::of_integer_ids(&STATES.into()).unwrap();
    let shapes: [fn(f64) -> f64; 2] = [|x| 0.3 * x, f64::sqrt];
    for (shape, radius, stride) in [(shapes[0], 2, 1), (shapes[1], 2, 1), (shapes[1], 5000, 50)] {
        let set = Wasserstein::new(radius as f64, line.clone()).unwrap();
        let values: Vec<f64> = (0..STATES).map(|s| shape(s as f64)).collect();
        let sweep = Sweep::new(&set, &values, 0);
        for s in (0..STATES).step_by(stride) {
            let worst =
                set.support(&sweep.row(0, &[s as u32], &[1.0], &[values[s]]), &mut Scratch::default(), None);
            assert!((worst.value - values[(s + radius).min(STATES - 1)]).abs() < 1e-9, "{s}: {worst:?}");
        }
    }
}

#[test]
fn mass_moves_freely_between_coincident_states() {
    let set =
        Wasserstein::new(0.0, Geometry::new(1, vec![4.0, 4.0, 5.0], Metric::Euclidean).unwrap()).unwrap();
    let row = Row::new(&[0, 1, 2], &[1.0, 0.0, 0.0], &[1.0, 2.0, 9.0]);
    assert_eq!(set.support(&row, &mut Scratch::default(), None).value, 2.0);
}

#[test]
fn a_negative_radius_and_an_order_below_one_are_refused() {
    let line = Geometry::of_integer_ids(&2.into()).unwrap();
    assert!(Wasserstein::new(-0.1, line.clone()).is_err());
    assert!(Wasserstein::new(0.1, line).unwrap().with_order(0.5).is_err());
}
