//! An uncertainty set that the library knows nothing of.

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{Distribution, Extent, Row, Scratch, Worst};

/// Nature draws the next state twice from the nominal row, and with probability `malice` keeps
/// the worse draw in place of the first.
///
/// The worse of two draws is at most `z` with probability `F(z)²`, where `F` is the nominal
/// distribution function of the outcomes.
pub struct SecondDraw {
    /// Between 0, the nominal row, and 1.
    pub malice: f64,
}

impl UncertaintySet for SecondDraw {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let Scratch { indices: rising, numbers: q, .. } = scratch;
        rising.clear();
        rising.extend(0..row.outcomes.len());
        rising.sort_unstable_by(|&a, &b| row.outcomes[a].total_cmp(&row.outcomes[b]));
        q.resize(rising.len(), 0.0);
        let mut below = 0.0;
        for &i in rising.iter() {
            let p = row.nominal[i];
            q[i] = (1.0 - self.malice) * p + self.malice * p * (2.0 * below + p);
            below += p;
        }
        if let Some(distribution) = distribution {
            distribution.assign(q.iter().copied());
        }
        Worst::exact(q.iter().zip(row.outcomes).map(|(q, z)| q * z).sum())
    }

    // Optional. Nature may always keep the first draw, which lets the solver skip actions.
    fn extent(&self) -> Extent {
        Extent::AroundNominal
    }
}
