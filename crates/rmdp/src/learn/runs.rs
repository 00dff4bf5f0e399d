//! Independent runs that advance together: the loop that every learner shares.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rmdp_core::Stop;
use rmdp_learning::LearnError;

use super::checkpoint::{self, Checkpoint, DEFAULT, NETWORKS};
use super::run::Run;
use super::{CurvePoint, Learned, Study};
use crate::Error;
use crate::Mistake::OutOfRange;
use crate::message;
use crate::setting::SAMPLES;

/// About how long the runs go between calls to the observer.
const SLICE: Duration = Duration::from_millis(50);
const FIRST_SLICE: u64 = 1000;

/// The runs of a [`Study`]. Each has its own random stream, so threads change no bit of them.
pub struct Runs<'a> {
    study: &'a Study,
    runs: Vec<Box<dyn Run + 'a>>,
    is_deep: bool,
    samples: u64,
    curve: Vec<CurvePoint>,
}

impl<'a> Runs<'a> {
    pub(super) fn new(study: &'a Study, runs: Vec<Box<dyn Run + 'a>>, is_deep: bool) -> Self {
        Self { study, runs, is_deep, samples: 0, curve: Vec::new() }
    }

    /// The next states that each run has drawn.
    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// Learns until each run has drawn `total` next states in all, or `observer` breaks. It is shown
    /// the count so far. With `curve`, the runs are measured ten times in each decade of samples.
    ///
    /// # Errors
    /// If more than `total` have been drawn already, or a run diverges.
    pub fn learn(
        &mut self,
        total: u64,
        curve: bool,
        mut observer: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Stop, Error> {
        let drawn = self.samples;
        OutOfRange.unless(
            drawn <= total,
            message!("{} is the total, and {} have been drawn already", SAMPLES, drawn.to_string()),
        )?;
        let mut slice = FIRST_SLICE;
        while self.samples < total {
            if observer(self.samples).is_break() {
                return Ok(Stop::Interrupted);
            }
            let (started, mark) = (Instant::now(), next_mark(self.samples));
            let target = self.samples.saturating_add(slice).min(mark).min(total);
            self.each(|run| Ok(run.run_to(target)?))?;
            let is_whole_slice = target - self.samples == slice;
            slice = match started.elapsed() {
                spent if spent > 2 * SLICE => slice.div_ceil(2),
                spent if spent < SLICE && is_whole_slice => 2 * slice,
                _ => slice,
            };
            self.samples = target;
            if curve && target == mark {
                match self.learned() {
                    Ok(learned) if self.is_blank(&learned) => {}
                    Ok(learned) => self.curve.push(learned.overall),
                    // Values may settle yet, and drawing a curve must not end the run.
                    Err(Error::Learn(LearnError::Unsettled)) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(Stop::IterationLimit)
    }

    /// What the runs have learned, with the planner's verdict where there is a model.
    ///
    /// # Errors
    /// If a learner or the planner cannot give its answer.
    pub fn learned(&mut self) -> Result<Learned, Error> {
        let study = self.study;
        let measured = self.each(|run| study.measure(run.outcome()))?;
        Ok(Learned::of(self.samples, measured))
    }

    /// The points that [`learn`](Self::learn) has recorded, those of a resumed run included.
    pub fn curve(&self) -> &[CurvePoint] {
        &self.curve
    }

    /// Writes the runs to a checkpoint, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let (runs, settings) = (checkpoint::saved(&self.runs, path)?, self.study.settings(self.is_deep)?);
        Checkpoint { settings, samples: self.samples, curve: self.curve.clone(), runs, notes: String::new() }
            .write(path)
    }

    /// The runs as [`save`](Self::save) left them.
    ///
    /// # Errors
    /// If the file is corrupt, or comes from another model, algorithm or setting.
    pub fn resume(mut self, path: &Path) -> Result<Self, Error> {
        let model_version =
            self.study.task().map_or(1, |task| task.model.clone().with_expected_costs().format_version());
        let saved = Checkpoint::read(path, model_version)?;
        if saved.setting(NETWORKS).is_none_or(|kind| kind == DEFAULT) && self.study.takes_shallow_networks() {
            self = self.study.runs_of(false)?;
        }
        saved.restore(&mut self.runs, &self.study.settings(self.is_deep)?, path)?;
        Ok(Self { samples: saved.samples, curve: saved.curve, ..self })
    }

    /// Whether some run has no estimate at all yet, so that its zeros would distort a curve.
    fn is_blank(&self, learned: &Learned) -> bool {
        learned.table.as_ref().zip(self.study.task()).is_some_and(|(table, task)| {
            table.unvisited == (0..table.values.len()).filter(|&state| !task.model.is_terminal(state)).count()
        })
    }

    /// `work` on every run in parallel. The error is the earliest run's, whichever failed first.
    fn each<T: Send>(
        &mut self,
        work: impl Fn(&mut dyn Run) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.runs.par_iter_mut().map(|run| work(&mut **run)).collect::<Vec<_>>().into_iter().collect()
    }
}

/// A learning curve's first point after `samples`. The points are the same for every budget, so that a
/// resumed curve equals an unbroken one.
pub fn next_mark(samples: u64) -> u64 {
    const DECADE: [u64; 10] = [100, 125, 160, 200, 250, 320, 400, 500, 640, 800];
    let mut marks = (0..=16).flat_map(|power| DECADE.map(|mark| mark * 10u64.pow(power)));
    marks.find(|&mark| mark > samples).unwrap_or(u64::MAX)
}
