//! The learning curve, as a table and as a figure.

use std::path::Path;

use super::report::Report;
use rmdp::Error;
use rmdp::learn::{CurvePoint, Mean};
use rmdp::plot::{Axis, LineChart, Mark, Series};
use rmdp::report::summary;

pub struct Curve<'a> {
    report: &'a Report<'a>,
    points: Vec<CurvePoint>,
}

impl<'a> Curve<'a> {
    /// The `recorded` points, and then the report's own.
    pub fn new(report: &'a Report<'a>, recorded: &[CurvePoint]) -> Self {
        let last = report.learned.overall;
        let earlier = recorded.iter().copied().filter(|point| point.samples < last.samples);
        Self { report, points: earlier.chain([last]).collect() }
    }

    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let cell = |value: Option<f64>| value.map_or(String::new(), |value| format!("{value:?}"));
        let cells = |mean: Option<Mean>| {
            let [low, high] = mean.and_then(Mean::interval).map_or([None; 2], |ends| ends.map(Some));
            [mean.map(|mean| mean.value), low, high].map(cell).join(",")
        };
        let columns = |name: &str| format!("{name},{name}_low,{name}_high");
        let has_model = self.report.study.task().is_some();
        Ok(rmdp::io::write_atomically(path, |out| {
            match has_model {
                true => {
                    writeln!(out, "samples,{},{},exact_value", columns("estimate"), columns("policy_value"))?
                }
                false => writeln!(out, "samples,{}", columns("mean_return"))?,
            }
            self.points.iter().try_for_each(|point| {
                write!(out, "{},{}", point.samples, cells(Some(point.estimate)))?;
                if has_model {
                    write!(out, ",{},{}", cells(point.policy_value), cell(self.report.exact))?;
                }
                writeln!(out)
            })
        })?)
    }

    pub fn svg(&self) -> String {
        let (report, study) = (self.report, self.report.study);
        let runs = match report.learned.by_run.len() {
            1 => String::new(),
            runs => format!(" ({runs} runs, 95% band)"),
        };
        let estimate = |name| self.series(name, |point| Some(point.estimate));
        let (subject, y, series) = match study.task() {
            None => ("the simulator".into(), "mean return".into(), vec![estimate("")]),
            Some(task) => {
                let exact = report.exact.map(|value| Mean { value, half_width: None });
                let exact = self.series(&format!("{} (planner)", report.exact_name()), |_| exact);
                let policy = self.series("policy's true value", |point| point.policy_value);
                let series = [estimate("learner's estimate"), policy, Series { mark: Mark::Dashed, ..exact }];
                (
                    format!("{}, {}", summary::criterion(task), task.set_description),
                    format!("{}, {}", summary::payoff(task), task.overall_description()),
                    series.into_iter().filter(|series| !series.points.is_empty()).collect(),
                )
            }
        };
        let title = format!("{}: {subject}{runs}", study.request().algorithm);
        LineChart { title, x: Axis::log("samples"), y: Axis::linear(&y), series }.svg()
    }

    fn series(&self, name: &str, figure: impl Fn(&CurvePoint) -> Option<Mean>) -> Series {
        let means = || self.points.iter().filter_map(|point| Some((point.samples as f64, figure(point)?)));
        Series {
            band: means().filter_map(|(x, mean)| mean.interval().map(|[low, high]| (x, low, high))).collect(),
            ..Series::line(name, means().map(|(x, mean)| (x, mean.value)))
        }
    }
}
