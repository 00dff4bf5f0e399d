//! Mean curves over runs, with their bands, and fitted slopes.

use rmdp::learn::Mean;
use rmdp::plot::Series;
use statrs::statistics::Statistics;

/// The mean of `curves`, with its 95% band. Each curve is one run's value at each of `xs`.
pub fn mean_curve(name: &str, xs: &[f64], curves: &[impl AsRef<[f64]>]) -> Series {
    banded(name, xs, |i| Mean::of(curves.iter().map(|curve| curve.as_ref()[i])), |mean| mean)
}

/// Like [`mean_curve`] with the geometric mean, for positive values on a logarithmic axis.
pub fn geometric_mean_curve(name: &str, xs: &[f64], curves: &[impl AsRef<[f64]>]) -> Series {
    banded(name, xs, |i| Mean::of(curves.iter().map(|curve| curve.as_ref()[i].ln())), f64::exp)
}

fn banded(name: &str, xs: &[f64], mean_at: impl Fn(usize) -> Mean, scale: fn(f64) -> f64) -> Series {
    let mut series = Series::line(name, []);
    for (i, &x) in xs.iter().enumerate() {
        let mean = mean_at(i);
        series.points.push((x, scale(mean.value)));
        series.band.extend(mean.interval().map(|[low, high]| (x, scale(low), scale(high))));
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
