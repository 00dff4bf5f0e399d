//! Branch and bound for the vertices of a source's hull.

use super::landscape::Landscape;
use crate::model::{Geometry, Metric};

/// A move that costs less than this is free, which keeps slopes finite at large orders.
const NEGLIGIBLE_COST: f64 = 1e-60;

/// No move costs more than this, so that some mass makes it. In the long run, the least leak counts.
const DEAREST_COST: f64 = 1e305;

/// Slopes are taken of outcomes rescaled to about this size, so none overflows or underflows.
const OUTCOME_SIZE: f64 = 1e150;

/// A box is skipped if it can gain at most this share of the outcomes' size. Without the allowance,
/// rounding would hide the ties among linear outcomes, and every state would be visited.
const TIE: f64 = 8.0 * f64::EPSILON;

/// Moving unit mass a distance `d` costs `(d / unit)^order`.
#[derive(Clone, Copy)]
pub(super) struct Tariff {
    pub unit: f64,
    pub order: f64,
}

impl Tariff {
    /// Infinite for every real move if `unit` is 0.
    #[inline]
    fn cost(self, distance: f64) -> f64 {
        let ratio = distance / self.unit;
        let cost = match self.order {
            1.0 => ratio,
            2.0 => ratio * ratio,
            order => ratio.powf(order),
        };
        match cost {
            DEAREST_COST.. if self.unit > 0.0 => DEAREST_COST,
            NEGLIGIBLE_COST.. => cost,
            _ => 0.0,
        }
    }

    /// What a ball of `radius` may spend.
    #[inline]
    pub fn budget(self, radius: f64) -> f64 {
        if radius == self.unit { 1.0 } else { self.cost(radius) }
    }
}

/// A destination, as one source sees it.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub state: u32,
    pub cost: f64,
    pub outcome: f64,
}

/// A step along a hull. The slope is 0 if the hull has ended.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub to: Vertex,
    /// The gain in outcome, times [`Destinations::scale`], per unit of cost.
    pub slope: f64,
}

/// Where mass may go: to some listed states, and to the other states of a landscape.
pub(super) struct Destinations<'a> {
    geometry: &'a Geometry,
    landscape: Option<&'a Landscape>,
    targets: &'a [u32],
    outcomes: &'a [f64],
    pub tariff: Tariff,
    /// No outcome is higher.
    pub highest: f64,
    /// What outcomes are multiplied by in slopes.
    pub scale: f64,
}

impl<'a> Destinations<'a> {
    #[inline]
    pub fn new(
        geometry: &'a Geometry,
        tariff: Tariff,
        landscape: Option<&'a Landscape>,
        targets: &'a [u32],
        outcomes: &'a [f64],
    ) -> Self {
        let root = landscape.map(|landscape| landscape.ceilings[0]);
        let range = root.map_or((f64::MAX, f64::MIN), |root| (root.lowest, root.highest));
        let (lowest, highest) = outcomes.iter().fold(range, |(low, high), &z| (low.min(z), high.max(z)));
        let scale = OUTCOME_SIZE / highest.max(-lowest).max(1.0 / OUTCOME_SIZE);
        Self { geometry, landscape, targets, outcomes, tariff, highest, scale }
    }

    /// The segment of the hull of `source` that starts at the vertex `from`.
    pub fn steepest(&self, source: u32, from: Vertex) -> Segment {
        self.search::<true>(source, from, 0.0)
    }

    /// The vertex that maximises `scale · outcome − multiplier · cost`, or `guess` if that does.
    pub fn best(&self, source: u32, guess: Vertex, multiplier: f64) -> Vertex {
        self.search::<false>(source, guess, multiplier).to
    }

    fn search<const PIVOT: bool>(&self, source: u32, anchor: Vertex, slope: f64) -> Segment {
        let point = self.geometry.point(source as usize);
        let mut search = Search::<PIVOT> { among: self, source, point, anchor, slope, found: anchor };
        for (&state, &outcome) in self.targets.iter().zip(self.outcomes) {
            search.offer(state, outcome, &[]);
        }
        if let Some(landscape) = self.landscape {
            let summit = landscape.summit;
            search.offer(landscape.tree.states[summit], landscape.outcomes[summit], self.targets);
            search.outwards(landscape, 0);
        }
        Segment { to: search.found, slope: search.slope }
    }
}

/// A line through `anchor` in the plane of cost and outcome, raised until no destination lies above
/// it: by turning about the anchor if `PIVOT`, and else by moving the anchor.
struct Search<'a, const PIVOT: bool> {
    among: &'a Destinations<'a>,
    source: u32,
    point: &'a [f64],
    anchor: Vertex,
    slope: f64,
    found: Vertex,
}

impl<const PIVOT: bool> Search<'_, PIVOT> {
    /// Raises the line to `state`, if that lies above it and is not `excluded`.
    #[inline]
    fn offer(&mut self, state: u32, outcome: f64, excluded: &[u32]) {
        let gain = (outcome - self.anchor.outcome) * self.among.scale;
        if PIVOT && gain <= 0.0 {
            return;
        }
        let cost = self.among.tariff.cost(self.among.geometry.distance(self.source as usize, state as usize));
        let extra = cost - self.anchor.cost;
        let extra = if PIVOT { extra.max(NEGLIGIBLE_COST * NEGLIGIBLE_COST) } else { extra };
        if gain > self.slope * extra && excluded.binary_search(&state).is_err() {
            self.found = Vertex { state, cost, outcome };
            if PIVOT {
                self.slope = gain / extra;
            } else {
                self.anchor = self.found;
            }
        }
    }

    /// Searches the source's own leaf, then ever larger boxes around it.
    fn outwards(&mut self, landscape: &Landscape, node: usize) {
        let Some(split) = landscape.tree.nodes[node].split else { return self.inwards(landscape, node) };
        let below = self.point[split.axis] < split.at;
        let (near, far) = if below { (node + 1, split.upper) } else { (split.upper, node + 1) };
        self.outwards(landscape, near);
        if self.promise(landscape, far) > 0.0 {
            self.inwards(landscape, far);
        }
    }

    /// Searches a box, its more promising half first.
    fn inwards(&mut self, landscape: &Landscape, node: usize) {
        let tree = &*landscape.tree;
        let Some(split) = tree.nodes[node].split else {
            let members = tree.nodes[node].members.clone();
            for (&state, &outcome) in tree.states[members.clone()].iter().zip(&landscape.outcomes[members]) {
                self.offer(state, outcome, self.among.targets);
            }
            return;
        };
        let [lower, upper] = [node + 1, split.upper].map(|child| (child, self.promise(landscape, child)));
        let before = self.found.state;
        for (child, promise) in if lower.1 >= upper.1 { [lower, upper] } else { [upper, lower] } {
            if promise > 0.0 && (self.found.state == before || self.promise(landscape, child) > 0.0) {
                self.inwards(landscape, child);
            }
        }
    }

    /// A bound on how far above the line a state of `node` lies. Not positive, or NaN, if none does.
    #[inline]
    fn promise(&self, landscape: &Landscape, node: usize) -> f64 {
        let Destinations { tariff, scale, .. } = *self.among;
        let ceiling = landscape.ceilings[node];
        let gain = (ceiling.highest - self.anchor.outcome) * scale;
        if PIVOT && gain <= 0.0 {
            return 0.0;
        }
        let sides = landscape.tree.sides(node);
        let euclidean = sides.len() > 1 && self.among.geometry.metric() == Metric::Euclidean;
        let (mut nearest, mut central) = (0.0, 0.0);
        for (side, x) in sides.iter().zip(self.point) {
            let gap = (side.center - x).abs();
            let outside = (gap - side.half_width).max(0.0);
            nearest += if euclidean { outside * outside } else { outside };
            central += if euclidean { gap * gap } else { gap };
        }
        if euclidean {
            (nearest, central) = (nearest.sqrt(), central.sqrt());
        }
        // Rounding must not push the box away from the source.
        let nearest = (nearest - 4.0 * f64::EPSILON * central).max(0.0);
        let flat = gain - self.slope * (tariff.cost(nearest) - self.anchor.cost);
        if flat <= 0.0 || flat.is_nan() {
            return flat;
        }

        // The cost is convex in the distance, so it lies above its tangent at the box's center.
        let size = (ceiling.highest.abs() + self.anchor.outcome.abs()) * scale;
        let toll = self.slope * tariff.cost(central);
        let pull = tariff.order * toll / central;
        let spread = (ceiling.highest - ceiling.lowest) * scale;
        if !(pull.is_normal() && spread <= 4.0 * size && tariff.order * toll <= 8.0 * size) {
            // The tilted bound would be a difference of terms much larger than the outcomes.
            return flat;
        }
        let mut tilted = (ceiling.plane - self.anchor.outcome) * scale + self.slope * self.anchor.cost;
        tilted += (tariff.order - 1.0) * toll;
        for ((side, x), slope) in sides.iter().zip(self.point).zip(landscape.gradient(node)) {
            let (gap, half) = (side.center - x, side.half_width);
            tilted += if euclidean {
                let pull = pull * (gap / central);
                (slope * half * scale - pull * half).abs() - pull * gap
            } else {
                // Concave along the axis: highest at an end, or level with the source.
                let at = |offset: f64| slope * offset * scale - pull * (gap + offset).abs();
                at(-half).max(at(half)).max(at((-gap).max(-half).min(half)))
            };
        }
        flat.min(tilted - TIE * size)
    }
}
