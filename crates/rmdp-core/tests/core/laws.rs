//! What holds for every support function.

use rmdp_core::sets::{Distribution, Scratch};

use crate::case::{Case, KINDS, Kind, normalized};

/// Rows of every length to 70: ordinary, with tiny probabilities, and with extreme radii.
fn cases() -> impl Iterator<Item = Case> {
    let rows = |kind| (1..=70).flat_map(move |length| (0..4).map(move |seed| (kind, length, seed)));
    KINDS.into_iter().flat_map(rows).map(|(kind, length, seed)| {
        let mut case = Case::random(kind, length, seed);
        if seed % 2 == 1 {
            let tiny = [1e-300, 1e-100, 1e-17, 1e-9][length % 4];
            let top = (0..length).max_by(|&a, &b| case.outcomes[a].total_cmp(&case.outcomes[b])).unwrap();
            case.nominal[0] += 0.1;
            case.nominal[top] = tiny;
            case.nominal[length - 1] += if top == 0 { 0.1 } else { 0.0 };
            case.nominal = normalized(&case.nominal);
        }
        if seed >= 2 {
            case.radius = [1e-300, 1e-30, 1e-12, 1.0, 30.0, 1e12, 1e300][length % 7];
        }
        case
    })
}

/// The least and the most that the true value can be, by the set's own account.
fn bracket(case: &Case) -> (f64, f64) {
    let worst = case.solve();
    assert!(worst.error <= 1e8 * case.rounding(), "{worst:?}: {case:?}");
    (worst.value - worst.error - case.rounding(), worst.value + worst.error + case.rounding())
}

#[test]
fn the_distribution_lies_in_the_set_and_attains_the_value() {
    for case in cases() {
        let mut chosen = Distribution { listed: vec![7.0], unlisted: vec![(0, 7.0)] };
        let worst = case.solve_with(&*case.set(), &mut Scratch::default(), Some(&mut chosen));
        let states = case.reachable();
        let mut q = chosen.listed;
        q.resize(states.len(), 0.0);
        for (state, mass) in chosen.unlisted {
            let at = states.iter().position(|entry| entry.0 == state as usize).unwrap();
            assert!(at >= case.targets.len() && q[at] == 0.0, "{case:?}");
            q[at] = mass;
        }
        let sum = |term: &dyn Fn(f64, f64, f64) -> f64| -> f64 {
            q.iter().zip(&states).map(|(&q, &(_, p, z))| term(q, p, z)).sum()
        };
        assert!(q.iter().all(|&q| q >= 0.0) && (sum(&|q, _, _| q) - 1.0).abs() < 1e-12, "{q:?}: {case:?}");
        let miss = (sum(&|q, _, z| q * z) - worst.value).abs();
        assert!(miss <= worst.error + 2.0 * case.rounding(), "{miss} with {worst:?}: {case:?}");
        let r = case.radius;
        let excess = match case.kind {
            Kind::Contamination => sum(&|q, p, _| ((1.0 - r.min(1.0)) * p - q).max(0.0)),
            Kind::TotalVariation => sum(&|q, p, _| (q - p).abs() / 2.0) - r,
            Kind::ChiSquare => {
                (sum(&|q, p, _| if q == p { 0.0 } else { (q - p) / p * (q - p) }) - r) / (1.0 + r)
            }
            Kind::KullbackLeibler => {
                (sum(&|q, p, _| if q == 0.0 { 0.0 } else { q * (q / p).ln() }) - r) / (1.0 + r)
            }
            // The mean moves no further than the Wasserstein distance.
            Kind::Wasserstein => {
                let shifts = q.iter().zip(&states).map(|(q, &(s, p, _))| (q - p) * case.geometry.point(s)[0]);
                shifts.sum::<f64>().abs() - r
            }
            _ => sum(&|q, p, _| (case.bounds(p).0 - q).max(q - case.bounds(p).1).max(0.0)),
        };
        assert!(excess < 1e-9, "outside by {excess}: {case:?}");
    }
}

#[test]
fn the_value_rises_with_the_outcomes_and_the_radius() {
    for case in cases() {
        let least = bracket(&case).0;
        assert!(bracket(&case.mapped(|z| z.max(0.3))).1 >= least, "{case:?}");
        assert!(bracket(&Case { radius: 1.5 * case.radius, ..case.clone() }).1 >= least, "{case:?}");
    }
}

#[test]
fn the_value_shifts_and_scales_with_the_outcomes_within_the_stated_error() {
    for case in cases() {
        let (least, most) = bracket(&case);
        for (scale, shift) in [(1.0, -1e3), (1e-300, 0.0), (1e-160, 0.0), (1e160, 0.0), (1e300, 0.0)] {
            let map = |z: f64| scale * z + shift;
            let (low, high) = bracket(&case.mapped(map));
            assert!(low <= map(most) && map(least) <= high, "{low} against {}: {case:?}", map(least));
        }
    }
}

#[test]
fn radius_zero_gives_the_nominal_mean() {
    for case in cases() {
        let geometry = rmdp_core::model::Geometry::of_integer_ids(&case.values.len().into()).unwrap();
        let case = Case { radius: 0.0, geometry, ..case };
        let mean: f64 = case.nominal.iter().zip(&case.outcomes).map(|(p, z)| p * z).sum();
        assert!((case.solve().value - mean).abs() <= case.rounding(), "{case:?}");
    }
}

#[test]
fn no_warm_start_changes_the_value_beyond_the_stated_error() {
    for case in cases() {
        let (set, (least, most)) = (case.set(), bracket(&case));
        let mut scratch = Scratch::default();
        case.mapped(|z| z + 0.01 * z * z).solve_with(&*set, &mut scratch, None);
        let garbage = [0.0, -1.0, 0.7, 1e-300, 1e300, -1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for start in garbage.into_iter().chain([scratch.warm_start, case.outcomes[0]]) {
            scratch.warm_start = start;
            let worst = case.solve_with(&*set, &mut scratch, None);
            let slack = worst.error + case.rounding();
            assert!(
                least - slack <= worst.value && worst.value <= most + slack,
                "{start}, {worst:?}: {case:?}"
            );
        }
    }
}
