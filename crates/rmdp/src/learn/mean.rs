//! A mean over independent runs.

use std::fmt;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// A mean over independent runs, with Student's 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mean {
    /// The mean.
    pub value: f64,
    /// Half the interval's width. One run gives none.
    pub half_width: Option<f64>,
}

impl Mean {
    /// The mean of one figure from each run.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Self {
        let figures: Vec<f64> = figures.into_iter().collect();
        Self::over(figures.len())(&figures)
    }

    /// For a given number of runs, the function from one figure of each to their mean.
    pub fn over(runs: usize) -> impl Fn(&[f64]) -> Self {
        let quantile = StudentsT::new(0.0, 1.0, runs as f64 - 1.0).ok().map(|t| t.inverse_cdf(0.975));
        move |figures| Self {
            value: figures.mean(),
            half_width: quantile.map(|quantile| quantile * figures.std_dev() / (runs as f64).sqrt()),
        }
    }

    /// The interval's ends.
    pub fn interval(self) -> Option<[f64; 2]> {
        self.half_width.map(|half| [self.value - half, self.value + half])
    }
}

/// Prints `value ± half-width`, to four decimals unless a precision is given.
impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        write!(f, "{:.digits$}", self.value)?;
        self.half_width.map_or(Ok(()), |half| write!(f, " ± {half:.digits$}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_have_the_interval_of_a_cauchy_quantile_and_one_has_none() {
        let mean = Mean::of([1.0, 3.0]);
        assert_eq!(mean.value, 2.0);
        assert!((mean.half_width.unwrap() - (0.475 * std::f64::consts::PI).tan()).abs() < 1e-6);
        assert_eq!(Mean::of([3.0]), Mean { value: 3.0, half_width: None });
        assert_eq!(format!("{mean:.1}, {}", Mean::of([3.0])), "2.0 ± 12.7, 3.0000");
    }
}
