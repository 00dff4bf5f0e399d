//! L-infinity balls.

use super::avoid::affords;
use super::fill::fill;
use super::quantile::sort_rising;
use super::radius::TINY_RADIUS;
use super::{
    Distribution, Extent, Forbidden, Nominal, Radius, Row, Scratch, SetError, Support, UncertaintySet, Worst,
};
use crate::Model;

/// The distributions on the listed successors with `|q − p| ≤ R` in every entry.
#[derive(Clone, Debug)]
pub struct LInfinity {
    radius: Radius,
}

impl LInfinity {
    /// The set of this radius.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()? })
    }
}

impl UncertaintySet for LInfinity {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let radius = self.radius.of(row.pair);
        let bounds = row.nominal.iter().map(|p| ((p - radius).max(0.0), (p + radius).min(1.0)));
        match distribution {
            Some(distribution) if radius < TINY_RADIUS => {
                distribution.assign(row.nominal.iter().copied());
                exchange(radius, row.outcomes, &mut distribution.listed, &mut scratch.indices);
                fill(bounds, row.outcomes, scratch, None)
            }
            _ => fill(bounds, row.outcomes, scratch, distribution),
        }
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        self.radius.check(model)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (radius, len) = (self.radius.of(row.pair), row.nominal.len());
        if radius == 0.0 {
            return Nominal.avoid(row, forbidden, possible);
        }
        let room = radius * forbidden.listed.iter().filter(|&&forbidden| !forbidden).count() as f64;
        let each_fits =
            row.nominal.iter().zip(forbidden.listed).all(|(&p, &out)| !out || affords(radius, p, len));
        forbidden.moved(row, Support::Listed, possible, |dropped| each_fits && affords(room, dropped, len))
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::AroundNominal)
    }
}

/// Moves up to `radius` from each low outcome to each high one, with rounding that is relative to
/// `radius` and not to 1.
#[cold]
fn exchange(radius: f64, outcomes: &[f64], probabilities: &mut [f64], order: &mut Vec<usize>) {
    sort_rising(outcomes, order);
    let (mut top, mut room) = (order.len() - 1, radius);
    for &giver in order.iter() {
        let mut spare = probabilities[giver].min(radius);
        while spare > 0.0 && outcomes[order[top]] > outcomes[giver] {
            let mass = spare.min(room);
            probabilities[giver] -= mass;
            probabilities[order[top]] += mass;
            (spare, room) = (spare - mass, room - mass);
            if room == 0.0 {
                (top, room) = (top - 1, radius);
            }
        }
    }
}
