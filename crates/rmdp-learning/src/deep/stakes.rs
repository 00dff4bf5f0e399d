//! How much a step's cost can differ, which is the critic's unit.

use serde::{Deserialize, Serialize};

use super::ranges::Range;

/// The range of the costs seen. Once an episode has ended it includes 0, which is what every later step costs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stakes(Range);

impl Stakes {
    pub const EMPTY: Self = Self(Range::EMPTY);

    pub fn include(&mut self, cost: f32, terminated: bool) {
        self.0.include(cost);
        if terminated {
            self.0.include(0.0);
        }
    }

    /// Whether any step has been better than another. Until then there is nothing to exploit.
    pub fn differ(self) -> bool {
        self.0.width() > 0.0
    }

    /// The part that all the differing costs share, which would take long to learn if it is large.
    pub fn common_cost(self) -> f32 {
        if self.differ() { self.0.nearest(0.0) } else { 0.0 }
    }

    pub fn unit(self) -> f32 {
        let only = self.0.nearest(0.0).abs();
        [self.0.width(), only].into_iter().find(|&size| size > 0.0).unwrap_or(1.0)
    }
}
