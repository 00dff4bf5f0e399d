//! A set, for a model that keeps only some pairs of the one that it was made for.

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{
    Distribution, Extent, Forbidden, Prepared, Row, SRectangular, Scratch, Support, Worst,
};

pub(crate) struct Renumbered<'a> {
    pub set: &'a dyn UncertaintySet,
    /// The original index of each pair that is kept.
    pub pairs: Vec<usize>,
}

impl UncertaintySet for Renumbered<'_> {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let mut row = *row;
        row.pair = self.pairs[row.pair];
        self.set.support(&row, scratch, distribution)
    }

    fn prepare(&self, values: &[f64], repriced: usize) -> Prepared {
        self.set.prepare(values, repriced)
    }

    fn extent(&self) -> Extent {
        self.set.extent()
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let mut row = *row;
        row.pair = self.pairs[row.pair];
        self.set.avoid(&row, forbidden, possible)
    }

    fn allowed_support(&self) -> Support {
        self.set.allowed_support()
    }

    fn shared_budget(&self) -> Option<&SRectangular> {
        self.set.shared_budget()
    }
}
