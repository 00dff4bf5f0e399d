//! Every kernel against its plain version, at every row length, on every instruction set here.

use pulp::Arch;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::exp::TiltKernel;
use super::reduce::{DotKernel, MomentsKernel, SplitKernel, SummaryKernel};
use super::{gather, gather_dot};

fn instruction_sets() -> Vec<Arch> {
    #[cfg(target_arch = "x86_64")]
    let narrower = pulp::x86::V3::try_new().map(Arch::V3);
    #[cfg(not(target_arch = "x86_64"))]
    let narrower = None;
    [Arch::Scalar, Arch::new()].into_iter().chain(narrower).collect()
}

/// Calls `check` on rows with ties, zero weights and outcomes of one sign, so that padding shows.
fn for_each_row(check: impl Fn(Arch, &[f64], &[f64])) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for (len, sign) in (1..=70).flat_map(|len| [(len, 1.0), (len, -1.0)]) {
        let weight = |i| if i > 0 && rng.random_bool(0.2) { 0.0 } else { rng.random_range(0.1..1.0) };
        let weights: Vec<f64> = (0..len).map(weight).collect();
        let outcomes: Vec<f64> = (0..len).map(|_| sign * f64::from(rng.random_range(1..30)) / 7.0).collect();
        instruction_sets().into_iter().for_each(|arch| check(arch, &weights, &outcomes));
    }
}

fn sum(weights: &[f64], outcomes: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    weights.iter().zip(outcomes).map(|(p, &z)| p * f(z)).sum()
}

#[track_caller]
fn assert_close(tuned: f64, plain: f64) {
    assert!((tuned - plain).abs() <= 1e-14 * plain.abs() + 1e-300, "{tuned} against {plain}");
}

#[test]
fn dot_and_summary_equal_their_plain_versions() {
    for_each_row(|arch, weights, outcomes| {
        let mean = sum(weights, outcomes, |z| z);
        assert_close(arch.dispatch(DotKernel { weights, outcomes }), mean);
        let summary = arch.dispatch(SummaryKernel { weights, outcomes });
        let weighing = || outcomes.iter().zip(weights).filter(|(_, p)| **p > 0.0).map(|(&z, _)| z);
        assert_close(summary.mean, mean);
        assert_eq!(Some(summary.bottom), weighing().reduce(f64::min));
        assert_eq!(Some(summary.top), weighing().reduce(f64::max));
        assert_eq!(Some(summary.listed_top), outcomes.iter().copied().reduce(f64::max));
    });
}

#[test]
fn split_equals_its_plain_version() {
    for_each_row(|arch, weights, outcomes| {
        for t in [outcomes[outcomes.len() / 2], 0.0, 2.05] {
            let split = arch.dispatch(SplitKernel { weights, outcomes, threshold: t });
            assert_close(split.above, sum(weights, outcomes, |z| f64::from(z > t)));
            assert_close(split.equal, sum(weights, outcomes, |z| f64::from(z == t)));
            assert_close(split.excess, sum(weights, outcomes, |z| (z - t).max(0.0)));
            let all = || outcomes.iter().copied();
            assert_eq!(split.next_lower, all().filter(|&z| z < t).fold(f64::NEG_INFINITY, f64::max));
            assert_eq!(split.next_higher, all().filter(|&z| z > t).fold(f64::INFINITY, f64::min));
        }
    });
}

#[test]
fn moments_equal_their_plain_versions() {
    for_each_row(|arch, weights, outcomes| {
        let cut = outcomes[0];
        let moments = arch.dispatch(MomentsKernel { weights, outcomes, cut, centre: -5.0, scale: 0.3 });
        let power = |n| sum(weights, outcomes, |z| f64::from(z >= cut) * ((z + 5.0) * 0.3).powi(n));
        assert_close(moments.kept, power(0));
        assert_close(moments.first, power(1));
        assert_close(moments.second, power(2));
        assert_close(moments.dropped, sum(weights, outcomes, |z| f64::from(z < cut)));
    });
}

#[test]
fn tilt_equals_its_plain_version() {
    for_each_row(|arch, weights, outcomes| {
        let top = outcomes.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let x = |z: f64| (z - top) * 0.2;
        for beta in [1e-12, 0.3, 7.0, 500.0, 1e9] {
            let tilted = &mut vec![0.0; weights.len() + 8];
            let tilt = arch.dispatch(TiltKernel { weights, outcomes, top, scale: 0.2, beta, tilted });
            let power = |n| sum(weights, outcomes, |z| (beta * x(z)).exp() * x(z).powi(n));
            assert_close(tilt.total, power(0));
            assert_close(tilt.first, power(1));
            assert_close(tilt.second, power(2));
            assert_close(tilt.total_less_one, sum(weights, outcomes, |z| (beta * x(z)).exp_m1()));
            for ((&w, p), &z) in tilted.iter().zip(weights).zip(outcomes) {
                assert_close(w, p * (beta * x(z)).exp());
            }
        }
    });
}

#[test]
fn gathers_equal_their_plain_versions() {
    for_each_row(|_, weights, values| {
        let targets: Vec<u32> = (0..values.len() as u32).map(|i| i * i % values.len() as u32).collect();
        let values = &[values, &[9.0]].concat();
        let plain: Vec<f64> = targets.iter().map(|&target| values[target as usize]).collect();
        let mut gathered = vec![1.0];
        gather(&targets, values, &mut gathered);
        assert_eq!(gathered, plain);
        assert_close(gather_dot(&targets, weights, values), sum(weights, &plain, |z| z));
    });
}
