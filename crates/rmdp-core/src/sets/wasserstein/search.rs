//! Branch and bound for the vertices of a source's hull.

use fearless_simd::{Level, dispatch};

use super::landscape::Landscape;
use super::tree::{Split, Tree};
use crate::kernel::{Across, Column, Lanes, Scalar, Vector};
use crate::model::{Geometry, Metric};

pub(super) const LANES: usize = <f64 as crate::kernel::Real>::LANES;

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
    #[inline(always)]
    fn cost<V: Vector>(self, distance: V) -> V {
        let ratio = distance / self.unit;
        let cost = match self.order {
            1.0 => ratio,
            2.0 => ratio * ratio,
            order => ratio.map(|ratio| ratio.powf(order)),
        };
        cost.min(if self.unit > 0.0 { DEAREST_COST } else { f64::INFINITY }).only_if(cost.ge(NEGLIGIBLE_COST))
    }

    /// What a ball of `radius` may spend.
    #[inline]
    pub fn budget(self, radius: f64) -> f64 {
        if radius == self.unit { 1.0 } else { self.cost(Scalar(radius)).0 }
    }
}

/// A destination, as one source sees it.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub state: u32,
    pub cost: f64,
    pub outcome: f64,
}

impl Vertex {
    /// Staying at `state`.
    pub fn home(state: u32, outcome: f64) -> Self {
        Self { state, cost: 0.0, outcome }
    }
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
        self.search_one::<true>(source, from, 0.0)
    }

    /// The vertex that maximises `scale · outcome − multiplier · cost`, or `guess` if that does.
    pub fn best(&self, source: u32, guess: Vertex, multiplier: f64) -> Vertex {
        self.search_one::<false>(source, guess, multiplier).to
    }

    /// [`steepest`](Self::steepest) for up to [`LANES`] `sources`, one in each lane. That pays where they look at
    /// nearly the same destinations. `from` takes a source's index.
    pub fn steepest_together(&self, sources: &[u32], from: impl Fn(usize) -> Vertex) -> [Segment; LANES] {
        let own: [usize; LANES] = std::array::from_fn(|lane| lane.min(sources.len() - 1));
        let on_axis =
            |axis: usize| Column(own.map(|index| self.geometry.point(sources[index] as usize)[axis]));
        let (point, from): (Vec<_>, _) =
            ((0..self.geometry.dimension()).map(on_axis).collect(), own.map(from));
        let from =
            [from.map(|from| from.state.into()), from.map(|from| from.cost), from.map(|from| from.outcome)];
        let [states, costs, outcomes, slopes] = self.search_lanes(&point, &from.map(Column));
        std::array::from_fn(|lane| Segment {
            to: Vertex { state: states.0[lane] as u32, cost: costs.0[lane], outcome: outcomes.0[lane] },
            slope: slopes.0[lane],
        })
    }

    fn search_lanes(&self, point: &[Column<f64>], from: &[Column<f64>; 3]) -> [Column<f64>; 4] {
        dispatch!(Level::new(), simd => {
            let lanes = Across::new(simd, &Column::default());
            let anchor = [lanes.load(&from[0]), lanes.load(&from[1]), lanes.load(&from[2])];
            let (point, slope) = (|axis: usize| lanes.load(&point[axis]), lanes.splat(0.0));
            let (found, slope) = Search::<_, _, true> { among: self, point, anchor, slope, found: anchor }.run();
            [Across::unload(found[0]), Across::unload(found[1]), Across::unload(found[2]), Across::unload(slope)]
        })
    }

    fn search_one<const PIVOT: bool>(&self, source: u32, anchor: Vertex, slope: f64) -> Segment {
        let (own, anchor) = (
            self.geometry.point(source as usize),
            [anchor.state.into(), anchor.cost, anchor.outcome].map(Scalar),
        );
        let search = Search::<_, _, PIVOT> {
            among: self,
            point: |axis| Scalar(own[axis]),
            anchor,
            slope: Scalar(slope),
            found: anchor,
        };
        let ([state, cost, outcome], slope) = search.run();
        Segment { to: Vertex { state: state.0 as u32, cost: cost.0, outcome: outcome.0 }, slope: slope.0 }
    }
}

/// The places of a [`Vertex`]'s cost and outcome in an array, after its state.
const COST: usize = 1;
const OUTCOME: usize = 2;

/// For a source in each lane, a line through `anchor` in the plane of cost and outcome. It is raised until no
/// destination lies above it: by turning about the anchor if `PIVOT`, and else by moving the anchor.
struct Search<'a, V, P, const PIVOT: bool> {
    among: &'a Destinations<'a>,
    /// The sources' coordinate on an axis.
    point: P,
    anchor: [V; 3],
    slope: V,
    found: [V; 3],
}

impl<V: Vector, P: Fn(usize) -> V, const PIVOT: bool> Search<'_, V, P, PIVOT> {
    /// Returns the vertex that the line ends up on, and its slope.
    #[inline(always)]
    fn run(mut self) -> ([V; 3], V) {
        let Destinations { geometry, targets, outcomes, landscape, .. } = *self.among;
        for (&state, &outcome) in targets.iter().zip(outcomes) {
            self.offer(state, geometry.point(state as usize), outcome, &[]);
        }
        if let Some(landscape) = landscape {
            self.explore(landscape);
        }
        (self.found, self.slope)
    }

    /// Searches the first source's own leaf, then ever larger boxes around it, each from its higher half.
    #[inline(always)]
    fn explore(&mut self, landscape: &Landscape) {
        let (tree, mut waiting, mut count, mut node) = (&*landscape.tree, [0; Tree::DEEPEST], 0, 0);
        while let Some(split) = tree.nodes[node].split {
            let is_below = (self.point)(split.axis).first() < split.at;
            (node, waiting[count]) =
                if is_below { (node + 1, split.upper as u32) } else { (split.upper, node as u32 + 1) };
            count += 1;
        }
        let mut members = tree.nodes[node].members.clone();
        let summit = landscape.summit;
        self.offer(tree.states[summit], tree.point(summit), landscape.outcomes[summit], self.among.targets);
        loop {
            for position in std::mem::take(&mut members) {
                self.offer(
                    tree.states[position],
                    tree.point(position),
                    landscape.outcomes[position],
                    self.among.targets,
                );
            }
            let Some(last) = count.checked_sub(1) else { return };
            (node, count) = (waiting[last] as usize, last);
            while self.has_promise(landscape, node) {
                let Some(Split { upper, .. }) = tree.nodes[node].split else {
                    members = tree.nodes[node].members.clone();
                    break;
                };
                let is_lower_higher =
                    landscape.ceilings[node + 1].highest >= landscape.ceilings[upper].highest;
                (node, waiting[count]) =
                    if is_lower_higher { (node + 1, upper as u32) } else { (upper, node as u32 + 1) };
                count += 1;
            }
        }
    }

    fn is_euclidean(&self) -> bool {
        self.among.geometry.dimension() > 1 && self.among.geometry.metric() == Metric::Euclidean
    }

    /// Raises the line to `state`, if that lies above it and is not `excluded`.
    #[inline(always)]
    fn offer(&mut self, state: u32, point: &[f64], outcome: f64, excluded: &[u32]) {
        let (gain, mut distance) =
            ((-self.anchor[OUTCOME] + outcome) * self.among.scale, self.slope.splat(0.0));
        if PIVOT && !V::any(gain.gt(0.0)) {
            return;
        }
        for (axis, &coordinate) in point.iter().enumerate() {
            let gap = ((self.point)(axis) - coordinate).abs();
            distance = distance + if self.is_euclidean() { gap * gap } else { gap };
        }
        let cost = self.among.tariff.cost(if self.is_euclidean() { distance.sqrt() } else { distance });
        let extra = cost - self.anchor[COST];
        let extra = if PIVOT { extra.max(NEGLIGIBLE_COST * NEGLIGIBLE_COST) } else { extra };
        let is_above = gain.gt(self.slope * extra);
        if V::any(is_above) && excluded.binary_search(&state).is_err() {
            self.found[0].set_if(is_above, f64::from(state));
            self.found[COST].set_if(is_above, cost);
            self.found[OUTCOME].set_if(is_above, outcome);
            if PIVOT {
                self.slope.set_if(is_above, gain / extra);
            } else {
                self.anchor = self.found;
            }
        }
    }

    /// Whether a state of `node` may lie above some source's line.
    #[inline(always)]
    fn has_promise(&self, landscape: &Landscape, node: usize) -> bool {
        let (&Destinations { tariff, scale, .. }, [_, paid, level]) = (self.among, self.anchor);
        let (ceiling, sides, euclidean) =
            (landscape.ceilings[node], landscape.tree.sides(node), self.is_euclidean());
        let gain = (-level + ceiling.highest) * scale;
        let [mut nearest, mut central] = [gain.splat(0.0); 2];
        for (axis, side) in sides.iter().enumerate() {
            let gap = ((self.point)(axis) - side.center).abs();
            let outside = (gap - side.half_width).max(0.0);
            nearest = nearest + if euclidean { outside * outside } else { outside };
            central = central + if euclidean { gap * gap } else { gap };
        }
        if euclidean {
            (nearest, central) = (nearest.sqrt(), central.sqrt());
        }
        // Rounding must not push the box away from the source.
        let nearest = (nearest - central * (4.0 * f64::EPSILON)).max(0.0);
        let mut is_open = (gain - self.slope * (tariff.cost(nearest) - paid)).gt(0.0);
        if PIVOT {
            is_open = is_open & gain.gt(0.0);
        }
        if !V::any(is_open) {
            return false;
        }

        // The cost is convex in the distance, so it lies above its tangent at the box's center.
        let (size, toll) = ((level.abs() + ceiling.highest.abs()) * scale, self.slope * tariff.cost(central));
        let pull = toll * tariff.order / central;
        // Otherwise the tilted bound would be a difference of terms much larger than the outcomes.
        let is_sound = pull.ge(f64::MIN_POSITIVE)
            & pull.lt(f64::INFINITY)
            & (size * 4.0).ge((ceiling.highest - ceiling.lowest) * scale)
            & (toll * tariff.order).le(size * 8.0);
        let mut tilted = (-level + ceiling.plane) * scale + self.slope * paid + toll * (tariff.order - 1.0);
        for ((axis, side), slope) in sides.iter().enumerate().zip(landscape.gradient(node)) {
            let (gap, half) = (-(self.point)(axis) + side.center, side.half_width);
            tilted = tilted
                + if euclidean {
                    let pull = pull * (gap / central);
                    (pull * half - slope * half * scale).abs() - pull * gap
                } else {
                    // Concave along the axis: highest at an end, or level with the source.
                    let (rise, level) = (slope * half * scale, (-gap).max(-half).min(half));
                    let ends = (-pull * (gap - half).abs() - rise).max(-pull * (gap + half).abs() + rise);
                    ends.max(level * *slope * scale - pull * (gap + level).abs())
                };
        }
        V::any(is_open & !(is_sound & tilted.le(size * TIE)))
    }
}
