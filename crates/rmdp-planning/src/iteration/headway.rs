//! Telling headway from going round in circles.

use std::collections::HashSet;

use super::tuning;

/// Headway is a smaller residual than ever, or one that has moved on to a new state, as it does while a better
/// choice spreads.
pub(crate) struct Headway {
    least: f64,
    seen: HashSet<usize>,
    /// The rounds since the last headway.
    pub setbacks: u32,
}

impl Headway {
    pub fn new() -> Self {
        Self { least: f64::INFINITY, seen: HashSet::new(), setbacks: 0 }
    }

    /// Takes in a round's residual, and the `places` where it is largest. Says whether to go on.
    pub fn record(&mut self, width: f64, places: impl IntoIterator<Item = usize>) -> bool {
        let is_new = places.into_iter().filter(|&place| self.seen.insert(place)).count() > 0;
        self.setbacks = if is_new || width < tuning::HEADWAY * self.least { 0 } else { self.setbacks + 1 };
        self.least = self.least.min(width);
        self.setbacks < tuning::PATIENCE
    }
}

/// Tells when prioritized sweeping is called for: rounds leave much of the residual, in a few states.
#[derive(Default)]
pub(super) struct Crawl {
    slow_rounds: u32,
    /// The prioritized sweeps that changed nothing, each of which doubles the wait for the next.
    failures: u32,
    has_swept: bool,
}

impl Crawl {
    /// Takes in the share of the residual that a round left, and says whether the time has come.
    pub fn record(&mut self, contraction: f64, is_concentrated: impl FnOnce() -> bool) -> bool {
        if std::mem::take(&mut self.has_swept) {
            self.failures += u32::from((contraction - 1.0).abs() < 1.0 - tuning::HEADWAY);
            return false;
        }
        self.slow_rounds += u32::from(contraction > tuning::CRAWL && is_concentrated());
        self.has_swept = self.slow_rounds >= tuning::CRAWL_ROUNDS << self.failures.min(4);
        self.slow_rounds *= u32::from(!self.has_swept);
        self.has_swept
    }
}
