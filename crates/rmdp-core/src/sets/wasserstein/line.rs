//! The first segment of every hull in one pass, where the states lie on a line and the order is 1.
//!
//! The steepest move to one side of a state is the first edge of the upper hull of the points
//! `(coordinate, outcome)` from that state on, which Andrew's monotone chain keeps on a stack.

use robust::{Coord, orient2d};

use super::search::{Destinations, Segment, Vertex};
use crate::model::Geometry;

/// Coordinates and their gaps lie within this factor of 1, so that no product with an outcome leaves the range
/// in which `orient2d` is exact.
const WIDEST_RANGE: f64 = 1e25;

/// The states in rising order of their coordinate, each with that coordinate.
#[derive(Debug)]
pub(super) struct Line(Vec<(u32, f64)>);

impl Line {
    /// `None` unless the states lie apart from each other on one axis.
    pub fn new(geometry: &Geometry) -> Option<Self> {
        (geometry.dimension() == 1).then_some(())?;
        let mut states: Vec<_> =
            (0..geometry.state_count()).map(|state| (state as u32, geometry.point(state)[0])).collect();
        states.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let are_apart = states.is_sorted_by(|a, b| b.1 - a.1 > WIDEST_RANGE.recip());
        (are_apart && states.iter().all(|(_, x)| x.abs() < WIDEST_RANGE)).then_some(Self(states))
    }

    /// For each state, what [`Destinations::steepest`] finds from home.
    pub fn first_segments(&self, outcomes: &[f64], destinations: &Destinations<'_>) -> Vec<Segment> {
        let stay = |(state, &outcome)| Segment { to: Vertex::home(state, outcome), slope: 0.0 };
        let mut segments: Vec<_> = (0..).zip(outcomes).map(stay).collect();
        look_back(self.0.iter().copied(), outcomes, destinations, &mut segments);
        look_back(self.0.iter().rev().map(|&(state, x)| (state, -x)), outcomes, destinations, &mut segments);
        segments
    }
}

/// Gives each of `states` the steepest move to an earlier one, if that beats its segment.
fn look_back(
    states: impl Iterator<Item = (u32, f64)>,
    outcomes: &[f64],
    destinations: &Destinations<'_>,
    segments: &mut [Segment],
) {
    let mut hull: Vec<(u32, Coord<f64>)> = Vec::new();
    for (state, x) in states {
        let own = Coord { x, y: outcomes[state as usize] * destinations.scale };
        while let [.., (_, far), (_, near)] = hull[..]
            && orient2d(far, near, own) > 0.0
        {
            hull.pop();
        }
        if let Some(&(target, point)) = hull.last() {
            let to = Vertex {
                state: target,
                cost: destinations.tariff.budget(x - point.x),
                outcome: outcomes[target as usize],
            };
            let slope = (to.outcome - outcomes[state as usize]) * destinations.scale / to.cost;
            if slope > segments[state as usize].slope {
                segments[state as usize] = Segment { to, slope };
            }
        }
        hull.push((state, own));
    }
}
