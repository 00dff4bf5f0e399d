//! No uncertainty.

use super::{Distribution, Extent, Forbidden, Row, Scratch, Support, UncertaintySet, Worst};
use crate::kernel;

/// The nominal row alone, which makes a robust problem an ordinary one: `σ(z) = p·z`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nominal;

impl UncertaintySet for Nominal {
    fn support(&self, row: &Row<'_>, _: &mut Scratch, distribution: Option<&mut Distribution>) -> Worst {
        if let Some(distribution) = distribution {
            distribution.assign(row.nominal.iter().copied());
        }
        Worst::exact(kernel::dot(row.nominal, row.outcomes))
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        forbidden.reweighted(row, possible, |_, _| false)
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        Extent::Nominal
    }
}
