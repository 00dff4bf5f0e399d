//! Pairs in which some rows hold at every step, and others at one.

use foldhash::{HashMap, HashSet};
use rmdp_core::memory::ensure_fits;
use rmdp_core::model::SUM_TOLERANCE;

use super::{Assembly, Details, WHAT, Weights};
use crate::error::Fault;

/// A run with its details, and the builder's entry for one of its rows.
const BYTES_PER_ROW: f64 = 128.0;

impl Assembly {
    /// Repeats the rows with a blank step, in a pair that has numbered ones too, at each step up to the
    /// table's last. If there were any, gives the number of those steps.
    pub(super) fn spread_blank_steps(&mut self) -> Result<Option<usize>, Fault> {
        let Some(last) = self.details.iter().filter_map(|details| details.step).max() else {
            return Ok(None);
        };
        let runs = 0..self.runs.len();
        let numbered: HashSet<_> = runs
            .clone()
            .filter(|&run| self.details[run].step.is_some())
            .map(|run| self.runs[run].pair)
            .collect();
        let (spread, kept): (Vec<_>, Vec<_>) = runs
            .partition(|&run| self.details[run].step.is_none() && numbered.contains(&self.runs[run].pair));
        if spread.is_empty() {
            return Ok(None);
        }
        self.check_incomplete(&spread)?;
        let rows: usize = spread.iter().map(|&run| self.runs[run].rows.len()).sum();
        ensure_fits(WHAT, BYTES_PER_ROW * rows as f64 * (f64::from(last) + 1.0))?;

        let details = self.details.clone();
        let at_each_step = |run: usize| (0..=last).map(move |step| (run, step));
        let spread = spread.into_iter().flat_map(at_each_step);
        let spread = spread.map(|(run, step)| (run, Details { step: Some(step), ..details[run] }));
        self.rearrange(kept.into_iter().map(|run| (run, details[run])).chain(spread))?;
        Ok(Some(last as usize + 1))
    }

    /// Refuses `blank` runs that are a whole distribution: their author meant the numbered rows to
    /// replace them.
    fn check_incomplete(&self, blank: &[usize]) -> Result<(), Fault> {
        if self.contents.weights == Weights::Counts || self.probabilities.is_empty() {
            return Ok(());
        }
        let mut sums = HashMap::default();
        for &run in blank {
            let sum: f64 = self.probabilities[self.runs[run].rows.clone()].iter().sum();
            sums.entry((self.runs[run].pair, self.details[run].scenario))
                .or_insert((0.0, self.runs[run].line))
                .0 += sum;
        }
        let whole = sums.into_values().filter(|(sum, _)| (sum - 1.0).abs() <= SUM_TOLERANCE);
        whole.map(|(_, line)| line).min().map_or(Ok(()), |line| {
            let cause = "this pair's rows with a blank step sum to 1, and hold at every step, so its numbered \
                         rows would add to them; give each step its own rows";
            Err(Fault::at(line, cause))
        })
    }
}
