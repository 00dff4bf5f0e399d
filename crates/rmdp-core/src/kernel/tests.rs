//! Every kernel against its plain version, at every row length, on every instruction set here.

use fearless_simd::{Level, Simd, dispatch};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// The widest instruction set, and narrower ones.
pub(crate) fn instruction_sets() -> Vec<Level> {
    #[cfg(target_arch = "x86_64")]
    let narrower = Level::new().as_avx2().map(Simd::level);
    #[cfg(not(target_arch = "x86_64"))]
    let narrower = None;
    [Level::baseline(), Level::new()].into_iter().chain(narrower).collect()
}

/// Rows with ties, zero weights and outcomes of one sign, so that padding shows.
fn rows() -> impl Iterator<Item = (Vec<f64>, Vec<f64>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    (1..=70).flat_map(|len| [(len, 1.0), (len, -1.0)]).map(move |(len, sign)| {
        let weight = |i| if i > 0 && rng.random_bool(0.2) { 0.0 } else { rng.random_range(0.1..1.0) };
        let weights: Vec<f64> = (0..len).map(weight).collect();
        let outcomes = (0..len).map(|_| sign * f64::from(rng.random_range(1..30)) / 7.0).collect();
        (weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect(), outcomes)
    })
}

/// Calls `$check` on each of [`rows`], one by one and along the lanes of each instruction set.
macro_rules! for_each_row {
    ($check:ident) => {
        for (weights, outcomes) in rows() {
            let (weights, outcomes) = (&weights[..], &outcomes[..]);
            $check(Weighted { lanes: OneByOne(weights.len()), weights, outcomes });
            for level in instruction_sets().into_iter().filter(|_| weights.len() >= f64::LANES) {
                dispatch!(level, simd => $check(Weighted { lanes: Along::new(simd, weights.len()), weights, outcomes }));
            }
        }
    };
}

fn sum<L: Lanes<Cell = f64>>(row: &Weighted<'_, L>, f: impl Fn(f64) -> f64) -> f64 {
    row.weights.iter().zip(row.outcomes).map(|(p, &z)| p * f(z)).sum()
}

#[track_caller]
fn assert_close(tuned: f64, plain: f64) {
    assert!((tuned - plain).abs() <= 1e-14 * plain.abs() + 1e-300, "{tuned} against {plain}");
}

#[test]
fn means_and_extremes_equal_their_plain_versions() {
    fn check<L: Lanes<Cell = f64>>(row: Weighted<'_, L>) {
        let (summary, (peak, place)) = (row.summary(), row.peak());
        let weighing = || row.outcomes.iter().zip(row.weights).filter(|(_, p)| **p > 0.0).map(|(&z, _)| z);
        assert_close(row.mean().first(), sum(&row, |z| z));
        assert_close(summary.mean.first(), sum(&row, |z| z));
        assert_eq!(Some(summary.bottom.first()), weighing().reduce(f64::min));
        assert_eq!(Some(summary.top.first()), weighing().reduce(f64::max));
        assert_eq!(Some(peak.first()), row.outcomes.iter().copied().reduce(f64::max));
        assert_eq!(Some(place.first() as usize), row.outcomes.iter().position(|&z| z == peak.first()));
    }
    for_each_row!(check);
}

#[test]
fn a_quantile_splits_the_weight_from_any_start() {
    fn check<L: Lanes<Cell = f64>>(row: Weighted<'_, L>) {
        for (mass, start) in
            [0.0, 0.03, 0.5, 0.97].into_iter().flat_map(|mass| [(mass, f64::NAN), (mass, 0.0)])
        {
            let found = Quantile::upper(row.lanes, row.lanes.splat(mass), row.lanes.splat(start), |column| {
                row.at(column)
            });
            let t = found.threshold.first();
            assert_close(found.above.first(), sum(&row, |z| f64::from(z > t)));
            assert_close(found.at_least.first(), sum(&row, |z| f64::from(z >= t)));
            assert!(found.above.first() <= mass && mass <= found.at_least.first());
        }
    }
    for_each_row!(check);
}

#[test]
fn a_quantile_takes_few_passes_where_interpolation_fails() {
    let (weights, passes) = (vec![1e-3; 1000], std::cell::Cell::new(0));
    let outcomes: Vec<f64> = (0..1000).map(|power| 2_f64.powi(power)).collect();
    let row = Weighted { lanes: OneByOne(1000), weights: &weights, outcomes: &outcomes };
    let found = Quantile::upper(row.lanes, row.lanes.splat(0.8995), row.lanes.splat(f64::NAN), |column| {
        passes.set(passes.get() + usize::from(column == 0));
        row.at(column)
    });
    assert_eq!(found.threshold.first(), outcomes[100]);
    assert!(passes.get() < 60, "{passes:?}");
}

#[test]
fn moments_equal_their_plain_versions() {
    fn check<L: Lanes<Cell = f64>>(row: Weighted<'_, L>) {
        let (lanes, x) = (row.lanes, |z: f64| (z - 5.0) * 0.1);
        let (scaling, cut) = (Scaling { top: lanes.splat(5.0), scale: lanes.splat(0.1) }, x(row.outcomes[0]));
        let moments = row.moments(scaling, lanes.splat(cut), lanes.splat(-2.0));
        let power = |n| sum(&row, |z| f64::from(x(z) >= cut) * (x(z) + 2.0).powi(n));
        assert_close(moments.kept.first(), power(0));
        assert_close(moments.first.first(), power(1));
        assert_close(moments.second.first(), power(2));
        assert_close(moments.dropped.first(), sum(&row, |z| f64::from(x(z) < cut)));
        assert_eq!(moments.least.first(), cut);
    }
    for_each_row!(check);
}

#[test]
fn a_tilt_equals_its_plain_version() {
    fn check<L: Lanes<Cell = f64>>(row: Weighted<'_, L>) {
        let scaling = Scaling { top: row.summary().top, scale: row.lanes.splat(0.2) };
        let x = |z: f64| ((z - scaling.top.first()) * 0.2).min(0.0);
        for beta in [1e-12, 0.3, 7.0, 500.0, 1e9] {
            let tilted = &mut vec![0.0; row.weights.len()];
            let tilt = row.tilt(scaling, row.lanes.splat(beta), tilted);
            let power = |n| sum(&row, |z| (beta * x(z)).exp() * x(z).powi(n));
            assert_close(tilt.total.first(), power(0));
            assert_close(tilt.mean.first(), power(1) / power(0));
            assert_close(tilt.variance.first() + tilt.mean.first().powi(2), power(2) / power(0));
            let log_total = sum(&row, |z| (beta * x(z)).exp_m1()).ln_1p();
            let divergence = beta * power(1) / power(0) - log_total;
            assert!((tilt.divergence.first() - divergence).abs() <= 1e-13 * log_total.abs());
            for ((&w, p), &z) in tilted.iter().zip(row.weights).zip(row.outcomes) {
                assert_close(w, p * (beta * x(z)).exp());
            }
        }
    }
    for_each_row!(check);
}

#[test]
fn the_logarithm_and_the_exponential_keep_their_digits_in_both_precisions() {
    fn check<S: Simd, T: Real>(simd: S) {
        let lanes = Across::<S, T>::new(simd, &Column::default());
        let is_close = |tuned: f64, plain: f64| (tuned - plain).abs() <= 3.0 * T::EPSILON * plain.abs();
        for power in 0..2000 {
            let x = lanes.splat(-0.9_f64.powi(power / 10) * f64::from(80 - power % 10));
            let (exp, less_one) = elementary::exp_negative(x);
            assert!(is_close(exp.first(), x.first().exp()) && is_close(less_one.first(), x.first().exp_m1()));
            assert!(is_close(ln(exp, less_one).first(), x.first()), "{}", x.first());
        }
        let subnormal = T::MIN_POSITIVE / 1024.0;
        assert!(is_close(ln(lanes.splat(subnormal), lanes.splat(-1.0)).first(), subnormal.ln()));
    }
    for level in instruction_sets() {
        dispatch!(level, simd => (check::<_, f32>(simd), check::<_, f64>(simd)));
    }
}

#[test]
fn gathers_equal_their_plain_versions() {
    for ((weights, values), power) in rows().flat_map(|row| [(row.clone(), 1), (row, 2)]) {
        let length = values.len() as u32;
        let targets: Vec<u32> = (0..length).map(|index| index.pow(power) % length).collect();
        let plain = |f: fn(f64) -> f64| {
            targets.iter().zip(&weights).map(|(&target, w)| w * f(values[target as usize])).sum::<f64>()
        };
        let mut scaled = vec![1.0];
        gather_scaled(&targets, &values, 2.0, -0.5, &mut scaled);
        assert_close(dot(&scaled, &weights) + 10.0, plain(|value| 11.0 - 0.5 * value));
        let (sum, size) = gather_gaps(&targets, &weights, &values, 2.0);
        assert_close(sum + 10.0, plain(|value| value + 8.0));
        assert_close(size, plain(|value| (value - 2.0).abs()));
    }
}

#[test]
fn extremes_pass_over_a_nan() {
    for (_, mut values) in rows() {
        let middle = values.len() / 2;
        values[middle] = f64::NAN;
        let all = || values.iter().copied();
        assert_eq!(
            extremes(&values),
            [all().fold(f64::INFINITY, f64::min), all().fold(f64::NEG_INFINITY, f64::max)]
        );
    }
}
