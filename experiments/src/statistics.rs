//! Means over runs, with their intervals, and fitted slopes.

use std::fmt;

use rmdp_cli::plot::Series;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// A mean over independent runs, with Student's 95% interval. It prints as `mean ± half-width`.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    pub half_width: f64,
}

impl Estimate {
    /// # Panics
    /// With fewer than two runs.
    pub fn of(runs: impl IntoIterator<Item = f64>) -> Self {
        let runs: Vec<f64> = runs.into_iter().collect();
        let count = runs.len() as f64;
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("an interval needs two runs");
        let half_width = student.inverse_cdf(0.975) * runs.iter().std_dev() / count.sqrt();
        Self { mean: runs.mean(), half_width }
    }

    /// The estimate from the logarithms of positive runs, as `(low, geometric mean, high)`.
    fn exponential(self) -> (f64, f64, f64) {
        let (low, mean, high) = self.interval();
        (low.exp(), mean.exp(), high.exp())
    }

    fn interval(self) -> (f64, f64, f64) {
        (self.mean - self.half_width, self.mean, self.mean + self.half_width)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, self.half_width)
    }
}

/// The mean of `curves`, with its 95% band. Each curve is one run's value at each of `xs`.
pub fn mean_curve(name: &str, xs: &[f64], curves: &[impl AsRef<[f64]>]) -> Series {
    banded(name, xs, |i| Estimate::of(curves.iter().map(|curve| curve.as_ref()[i])).interval())
}

/// Like [`mean_curve`] with the geometric mean, for positive values on a logarithmic axis.
pub fn geometric_mean_curve(name: &str, xs: &[f64], curves: &[impl AsRef<[f64]>]) -> Series {
    banded(name, xs, |i| Estimate::of(curves.iter().map(|curve| curve.as_ref()[i].ln())).exponential())
}

fn banded(name: &str, xs: &[f64], interval: impl Fn(usize) -> (f64, f64, f64)) -> Series {
    let mut series = Series::line(name, []);
    for (i, &x) in xs.iter().enumerate() {
        let (low, mean, high) = interval(i);
        series.points.push((x, mean));
        series.band.push((x, low, high));
    }
    series
}

/// The slope of the least-squares line through `points`.
pub fn slope(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
    xs.iter().covariance(ys.iter()) / xs.iter().variance()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_have_the_interval_of_a_cauchy_quantile() {
        let estimate = Estimate::of([1.0, 3.0]);
        assert_eq!(estimate.mean, 2.0);
        assert!((estimate.half_width - (0.475 * std::f64::consts::PI).tan()).abs() < 1e-6);
    }

    #[test]
    fn curves_are_averaged_across_runs() {
        let (xs, curves) = ([0.0, 1.0], [[1.0, 2.0], [9.0, 2.0]]);
        assert_eq!(mean_curve("", &xs, &curves).points, [(0.0, 5.0), (1.0, 2.0)]);
        assert!((geometric_mean_curve("", &xs, &curves).points[0].1 - 3.0).abs() < 1e-12);
    }

    #[test]
    fn the_slope_is_the_least_squares_one() {
        assert!((slope([(0.0, 0.0), (1.0, 5.0), (2.0, 4.0)]) - 2.0).abs() < 1e-12);
    }
}
