//! Balls in the Wasserstein distance.
//!
//! The support function is a multiple-choice knapsack. Each successor of positive probability is a
//! *source*, whose mass is only worth sending to vertices of the upper concave hull of the points
//! `(cost of the move, outcome)`. [`transport`] spends the budget along those hulls, and [`search`]
//! finds their vertices in a [`tree`] of the states, under the bounds of a [`landscape`]. States on a
//! [`line`](mod@line) seldom need the search.

mod by_state;
mod landscape;
mod line;
mod refuge;
mod search;
mod transport;
mod tree;

use std::sync::{Arc, OnceLock};

use landscape::Landscape;
use line::Line;
use search::{Destinations, LANES, Segment, Tariff, Vertex};
use transport::HULL_DEPTH;
use tree::Tree;

use super::{
    Distribution, Extent, Forbidden, Prepared, Radius, Row, Scratch, SetError, Support, UncertaintySet,
    Worst, avoid,
};
use crate::Model;
use crate::model::Geometry;
use crate::parameter::OutOfRange;

/// Up to this many listed successors, comparing each with every other beats building a tree.
const LONGEST_SCAN: usize = 128;

/// A row with a smaller budget than this, in the unit of the largest radius, takes its own unit.
const SMALLEST_BUDGET: f64 = 1e-30;

/// The distributions `q` with `W_l(p, q) ≤ R`: those that nature reaches from `p` by moving mass
/// `π(i, j)` from state `i` to state `j`, with `Σ π(i, j) d(i, j)ˡ ≤ Rˡ`.
///
/// `σ(z) = min over λ ≥ 0 of λRˡ + Σᵢ pᵢ maxⱼ (zⱼ − λ d(i, j)ˡ)`, by linear programming duality.
/// Mass moves freely between states at the same point, even at radius 0. The distance is between
/// states, so outcomes that share a next state keep their proportions, and count at their mean.
///
/// ```
/// use rmdp_core::UncertaintySet;
/// use rmdp_core::model::{Geometry, Metric};
/// use rmdp_core::sets::{Row, Scratch, Wasserstein};
///
/// // The radius pays for moving a quarter of the mass a distance of 2.
/// let set = Wasserstein::new(0.5, Geometry::new(1, vec![0.0, 2.0], Metric::Euclidean)?)?;
/// let row = Row::new(&[0, 1], &[1.0, 0.0], &[0.0, 8.0]);
/// assert_eq!(set.support(&row, &mut Scratch::default(), None).value, 2.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Wasserstein {
    radius: Radius,
    order: f64,
    support: Support,
    geometry: Geometry,
    tree: Arc<Tree>,
    leaves: Arc<[u32]>,
    line: Option<Arc<Line>>,
    /// The largest radius: the unit of distance in the hulls that rows share.
    unit: f64,
}

/// What the rows of a sweep share.
struct Shared {
    landscape: Landscape,
    /// `hulls[k][s]` is segment `k` of the hull of state `s`, found when a row first needs it.
    hulls: [OnceLock<Box<[OnceLock<Segment>]>>; HULL_DEPTH],
}

impl Wasserstein {
    /// The ball of order 1 on full support, with distances from `geometry`.
    ///
    /// # Errors
    /// If a radius is negative or not finite.
    pub fn new(radius: impl Into<Radius>, geometry: Geometry) -> Result<Self, SetError> {
        let radius = radius.into().non_negative()?;
        let tree = Arc::new(Tree::new(&geometry, (0..geometry.state_count() as u32).collect()));
        let largest = match &radius {
            Radius::Uniform(radius) => *radius,
            Radius::PerPair(radii) => radii.iter().copied().fold(0.0, f64::max),
        };
        let unit = largest.min(tree.reach());
        Ok(Self {
            radius,
            order: 1.0,
            support: Support::Full,
            line: Line::new(&geometry).map(Arc::new),
            geometry,
            leaves: tree.leaves().into(),
            tree,
            unit,
        })
    }

    /// Sets the order `l`.
    ///
    /// # Errors
    /// If it is below 1 or not finite.
    pub fn with_order(self, order: f64) -> Result<Self, SetError> {
        if !(1.0..f64::INFINITY).contains(&order) {
            let expected = "finite and at least 1";
            return Err(OutOfRange { parameter: "Wasserstein order", expected, value: order }.into());
        }
        Ok(Self { order, ..self })
    }

    /// Sets where mass may move.
    #[must_use]
    pub fn with_support(self, support: Support) -> Self {
        Self { support, ..self }
    }

    /// Solves a row that prices every state as the sweep does, and so can use the shared hulls.
    fn on_shared_hulls(
        &self,
        row: &Row<'_>,
        shared: &Shared,
        budget: f64,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let tariff = Tariff { unit: self.unit, order: self.order };
        let destinations = Destinations::new(&self.geometry, tariff, Some(&shared.landscape), &[], &[]);
        let segment = |source: u32, depth: usize, _| {
            let layer = shared.hulls[depth].get_or_init(|| vec![OnceLock::new(); row.values.len()].into());
            layer[source as usize]
                .get()
                .copied()
                .unwrap_or_else(|| self.extend_hulls(row, shared, &destinations, source, depth))
        };
        transport::solve(row, budget, &destinations, segment, distribution)
    }

    /// Finds segment `depth` of the hulls of all states in the leaf of `source`, and returns its own.
    #[cold]
    fn extend_hulls(
        &self,
        row: &Row<'_>,
        shared: &Shared,
        destinations: &Destinations<'_>,
        source: u32,
        depth: usize,
    ) -> Segment {
        let cell = |depth: usize, state: u32| {
            &shared.hulls[depth].get().expect("the layer is there")[state as usize]
        };
        let members =
            &self.tree.states[self.tree.nodes[self.leaves[source as usize] as usize].members.clone()];
        let from = |index: usize| match depth {
            0 => Vertex::home(members[index], row.values[members[index] as usize]),
            // Another thread may still be writing the leaf's last segments.
            _ => cell(depth - 1, members[index]).wait().to,
        };
        for (&state, segment) in members.iter().zip(destinations.steepest_together(members, from)) {
            cell(depth, state).get_or_init(|| segment);
        }
        *cell(depth, source).wait()
    }

    /// A landscape of the row's own outcomes, if the row is long enough to repay building one.
    fn own_landscape(&self, row: &Row<'_>, full: bool) -> Option<Landscape> {
        let length = row.targets.len();
        if length <= LONGEST_SCAN || (full && length < 8 * row.values.len().isqrt()) {
            return None;
        }
        let tree = match full {
            true => self.tree.clone(),
            false => Arc::new(Tree::new(&self.geometry, row.targets.to_vec())),
        };
        Some(Landscape::new(tree, |state| match row.targets.binary_search(&state) {
            Ok(listed) => row.outcomes[listed],
            Err(_) => row.values[state as usize],
        }))
    }
}

impl UncertaintySet for Wasserstein {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        if !row.targets.is_sorted_by(|a, b| a < b) {
            return by_state::support(self, row, scratch, distribution);
        }
        let radius = self.radius.of(row.pair).min(self.unit);
        let shared = row.prepared::<Shared>();
        if let Some(shared) = shared {
            let budget = Tariff { unit: self.unit, order: self.order }.budget(radius);
            let mut listed = row.targets.iter().zip(row.outcomes);
            let repriced = row.repriced && listed.any(|(&state, &z)| z != row.values[state as usize]);
            if !repriced && budget >= SMALLEST_BUDGET {
                return self.on_shared_hulls(row, shared, budget, distribution);
            }
        }
        let tariff = Tariff { unit: radius, order: self.order };
        let own = self.own_landscape(row, shared.is_some());
        let destinations = match &own {
            Some(own) => Destinations::new(&self.geometry, tariff, Some(own), &[], &[]),
            None => {
                let unlisted = shared.map(|shared| &shared.landscape);
                Destinations::new(&self.geometry, tariff, unlisted, row.targets, row.outcomes)
            }
        };
        let mut firsts = Vec::new();
        if own.is_none() && shared.is_none() && row.targets.len() > LANES / 2 {
            for (sources, outcomes) in row.targets.chunks(LANES).zip(row.outcomes.chunks(LANES)) {
                firsts.extend(
                    destinations
                        .steepest_together(sources, |index| Vertex::home(sources[index], outcomes[index])),
                );
            }
        }
        let segment = |source, depth, from| match depth == 0 && !firsts.is_empty() {
            true => firsts[row.targets.partition_point(|&target| target < source)],
            false => destinations.steepest(source, from),
        };
        transport::solve(row, 1.0, &destinations, segment, distribution)
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        let (given, needed) = (self.geometry.state_count(), model.state_count());
        if given != needed {
            return Err(SetError::Length { what: "points", given, needed });
        }
        self.radius.check(model)
    }

    fn prepare(&self, values: &[f64], _repriced: usize) -> Prepared {
        if self.support == Support::Listed || values.is_empty() {
            return Box::new(());
        }
        let landscape = Landscape::new(self.tree.clone(), |state| values[state as usize]);
        let mut hulls: [OnceLock<_>; HULL_DEPTH] = Default::default();
        if let Some(line) = self.line.as_ref().filter(|_| self.order == 1.0) {
            let tariff = Tariff { unit: self.unit, order: self.order };
            let destinations = Destinations::new(&self.geometry, tariff, Some(&landscape), &[], &[]);
            let segments = line.first_segments(values, &destinations);
            hulls[0] = segments.into_iter().map(OnceLock::from).collect::<Box<_>>().into();
        }
        Box::new(Shared { landscape, hulls })
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        match self.radius.of(row.pair) {
            0.0 => avoid::by_probing(self, row, forbidden, possible),
            radius => refuge::avoid(self, radius, row, forbidden, possible),
        }
    }

    fn allowed_support(&self) -> Support {
        self.radius.allowed_support(self.support)
    }

    fn extent(&self) -> Extent {
        Extent::AroundNominal
    }
}
