//! Chi-square balls.

use super::avoid::{affords, by_conditioning};
use super::maximize::{Maximize, Maximum, Rows, one_row};
use super::{
    Distribution, Extent, Forbidden, Radius, Row, Scratch, SetError, Support, Tiled, UncertaintySet, Worst,
};
use crate::Model;
use crate::kernel::{Lanes, Real, Scaling, Vector, Weighted};

/// The distributions with `Σ (q − p)² / p ≤ R`.
///
/// `σ(z) = min over t of t + √((1 + R) p·(z − t)₊²)`, which is `mean + √(R · variance)` as long
/// as no probability reaches 0.
#[derive(Clone, Debug)]
pub struct ChiSquare {
    radius: Radius,
}

impl ChiSquare {
    /// The set of this radius.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>) -> Result<Self, SetError> {
        Ok(Self { radius: radius.into().non_negative()? })
    }
}

impl Maximize for ChiSquare {
    #[inline(always)]
    fn maximize<L: Lanes>(&self, rows: Rows<'_, L>, reply: &mut [L::Cell]) -> Maximum<L::Vector> {
        let (lanes, radius) = (rows.nominal.lanes, rows.radius(&self.radius));
        let spread = rows.spread(radius);
        let (nominal, scaling) = (&rows.nominal, spread.scaling);

        // Outcomes whose probability would go negative are dropped, until none would. The cut
        // only rises, and never passes the optimal t.
        let mut face =
            Face::new(nominal, scaling, radius, lanes.splat(-1.0), scaling.of(spread.summary.mean));
        let mut is_open = !spread.is_flat;
        loop {
            let cut = face.zero_at().min(0.0);
            is_open = is_open & face.least.lt(cut);
            if !L::Vector::any(is_open) {
                break;
            }
            let smaller = Face::new(nominal, scaling, radius, cut.if_else(is_open, face.cut), face.centre);
            is_open = is_open & smaller.slack.ge(0.0);
            face.set_if(is_open, smaller);
        }
        let root = face.slack.sqrt();
        let slope = (root / face.deviation).only_if(face.deviation.gt(0.0));
        let normal = (face.kept.if_else(!spread.is_flat, 1.0) * L::Real::LIFT).recip();
        for column in lanes.columns() {
            let (p, z) = nominal.at(column);
            let x = scaling.of(z);
            let ratio = (x - face.centre - face.offset).mul_add(slope, 1.0).max(0.0);
            lanes.store(reply, column, (p * L::Real::LIFT * normal * ratio).only_if(x.ge(face.cut)));
        }
        let value = face.deviation.mul_add(root, face.centre + face.offset).min(0.0);
        spread.maximum(radius, value, lanes.splat(0.0), rows.warm_start)
    }
}

impl UncertaintySet for ChiSquare {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        one_row(self, row, scratch, distribution)
    }

    fn tiled(&self) -> Option<Tiled<'_>> {
        Some(Tiled::new(self))
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        self.radius.check(model)
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        let (radius, len) = (self.radius.of(row.pair), row.nominal.len());
        forbidden.reweighted(row, possible, |kept, dropped| affords(radius, dropped / kept, len))
    }

    fn support_avoiding(
        &self,
        row: &Row<'_>,
        forbidden: &[bool],
        scratch: &mut Scratch,
        distribution: &mut Distribution,
    ) -> Option<Worst> {
        by_conditioning(
            row,
            forbidden,
            self.radius.of(row.pair),
            |kept, dropped| (dropped / kept, kept),
            |row, radius| Self { radius: radius.into() }.support(row, scratch, Some(distribution)),
        )
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.radius.extent(Extent::Reweighting)
    }
}

/// The problem confined to the scaled outcomes at or above `cut`, with probabilities free to go negative.
/// Its maximum is `mean + deviation · √slack`, under `p` conditioned on those outcomes.
#[derive(Clone, Copy)]
struct Face<V> {
    cut: V,
    /// The least of them, and their nominal mass `P`.
    least: V,
    kept: V,
    /// `(1 + R) P − 1`: the radius that is left after dropping the others.
    slack: V,
    /// A point near their mean, about which the variance is taken so that it does not cancel.
    centre: V,
    /// Their mean less `centre`.
    offset: V,
    /// Their standard deviation.
    deviation: V,
}

impl<V: Vector> Face<V> {
    #[inline(always)]
    fn new<L: Lanes<Vector = V>>(
        nominal: &Weighted<'_, L>,
        scaling: Scaling<V>,
        radius: V,
        cut: V,
        mut centre: V,
    ) -> Self {
        loop {
            let moments = nominal.moments(scaling, cut, centre);
            let (offset, second) = (moments.first / moments.kept, moments.second / moments.kept);
            // A large radius magnifies the variance, so move a centre that would make it cancel.
            let moves = (offset * offset * 2.0).gt(second) & !(centre + offset).eq(centre);
            if !V::any(moves) {
                let (kept, deviation) = (moments.kept, (second - offset * offset).max(0.0).sqrt());
                let slack = radius * kept - moments.dropped;
                return Self { cut, least: moments.least, kept, slack, centre, offset, deviation };
            }
            centre.set_if(moves, centre + offset);
        }
    }

    #[inline(always)]
    fn set_if(&mut self, mask: V::Mask, other: Self) {
        self.cut.set_if(mask, other.cut);
        self.least.set_if(mask, other.least);
        self.kept.set_if(mask, other.kept);
        self.slack.set_if(mask, other.slack);
        self.centre.set_if(mask, other.centre);
        self.offset.set_if(mask, other.offset);
        self.deviation.set_if(mask, other.deviation);
    }

    /// The outcome whose probability would be 0.
    #[inline(always)]
    fn zero_at(&self) -> V {
        // Rounded up, since an outcome just below it may hold nearly all the mass.
        let beyond = self.offset - self.deviation / self.slack.sqrt();
        let mut zero = self.centre + beyond;
        zero.set_if((zero - self.centre).lt(beyond), zero.abs().mul_add(0.625 * V::Real::EPSILON, zero));
        zero.if_else(self.slack.gt(0.0), self.cut)
    }
}
