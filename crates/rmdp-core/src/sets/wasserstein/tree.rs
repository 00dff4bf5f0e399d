//! A k-d tree of states, which depends on the geometry alone.

use std::ops::Range;

use crate::model::Geometry;

/// A leaf's states search together, one in each lane of a vector.
const LEAF_SIZE: usize = <f64 as crate::kernel::Real>::LANES;

/// A box of states. Its lower child, if it has children, is the next node.
#[derive(Debug)]
pub(super) struct Node {
    /// Its states' positions in [`Tree::states`].
    pub members: Range<usize>,
    pub split: Option<Split>,
}

/// The upper child holds the states whose coordinate on `axis` is `at` or more.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub axis: usize,
    pub at: f64,
    pub upper: usize,
}

/// A node's box along one axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub center: f64,
    pub half_width: f64,
    /// The positions of the states nearest the ends of one edge, between which slopes are measured.
    pub ends: [u32; 2],
}

#[derive(Debug)]
pub(super) struct Tree {
    pub dimension: usize,
    /// The states, with each node's together.
    pub states: Vec<u32>,
    /// The root first, and every node before its children.
    pub nodes: Vec<Node>,
    points: Vec<f64>,
    sides: Vec<Side>,
}

impl Tree {
    /// A child has at most three quarters of its parent's states, of which there are fewer than 2³².
    pub const DEEPEST: usize = 80;

    /// The leaf of each state, if the tree has them all.
    pub fn leaves(&self) -> Vec<u32> {
        let mut leaves = vec![0; self.states.len()];
        for (index, node) in (0..).zip(&self.nodes).filter(|(_, node)| node.split.is_none()) {
            self.states[node.members.clone()].iter().for_each(|&state| leaves[state as usize] = index);
        }
        leaves
    }
    pub fn new(geometry: &Geometry, states: Vec<u32>) -> Self {
        let (dimension, count) = (geometry.dimension(), states.len());
        let mut tree = Self { dimension, states, nodes: Vec::new(), points: Vec::new(), sides: Vec::new() };
        if count > 0 {
            tree.grow(geometry, 0..count);
        }
        tree.points = tree.states.iter().flat_map(|&state| geometry.point(state as usize)).copied().collect();
        for node in 0..tree.nodes.len() {
            tree.find_ends(node);
        }
        tree
    }

    #[inline]
    pub fn point(&self, position: usize) -> &[f64] {
        &self.points[position * self.dimension..][..self.dimension]
    }

    /// The coordinates on `axis` of the states at `positions`.
    #[inline]
    pub fn coordinates(&self, positions: Range<usize>, axis: usize) -> impl Iterator<Item = f64> {
        let points = &self.points[positions.start * self.dimension..positions.end * self.dimension];
        points.chunks_exact(self.dimension).map(move |point| point[axis])
    }

    #[inline]
    pub fn sides(&self, node: usize) -> &[Side] {
        &self.sides[node * self.dimension..][..self.dimension]
    }

    /// A distance well beyond that between any two states.
    pub fn reach(&self) -> f64 {
        self.sides.iter().take(self.dimension).map(|side| 4.0 * side.half_width).sum()
    }

    fn grow(&mut self, geometry: &Geometry, members: Range<usize>) {
        let node = self.nodes.len();
        self.nodes.push(Node { members: members.clone(), split: None });
        let coordinate = |state: u32, axis: usize| geometry.point(state as usize)[axis];
        let (mut axis, mut widest) = (0, 0.0);
        let states = &mut self.states[members.clone()];
        for k in 0..self.dimension {
            let along = states.iter().map(|&state| coordinate(state, k));
            let (low, high) = along.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
            let center = low.midpoint(high);
            let half_width = (high - center).max(center - low);
            self.sides.push(Side { center, half_width, ends: [0; 2] });
            if half_width > widest {
                (axis, widest) = (k, half_width);
            }
        }
        if states.len() <= LEAF_SIZE {
            return;
        }
        states.sort_unstable_by(|&a, &b| coordinate(a, axis).total_cmp(&coordinate(b, axis)));
        // Equal coordinates stay together, so that the boxes of a grid are whole rectangles.
        let (middle, median) = (states.len() / 2, coordinate(states[states.len() / 2], axis));
        let cuts = [
            states.partition_point(|&state| coordinate(state, axis) < median),
            states.partition_point(|&state| coordinate(state, axis) <= median),
        ];
        let balanced = |cut: &usize| cut.abs_diff(middle) <= middle / 2;
        let cut = cuts.into_iter().find(balanced).unwrap_or(middle);
        let at = coordinate(states[cut], axis);
        self.grow(geometry, members.start..members.start + cut);
        self.nodes[node].split = Some(Split { axis, at, upper: self.nodes.len() });
        self.grow(geometry, members.start + cut..members.end);
    }

    fn find_ends(&mut self, node: usize) {
        let members = self.nodes[node].members.clone();
        let height = |position| self.point(position).iter().sum::<f64>();
        let heights: Vec<f64> = members.clone().map(height).collect();
        let lowest = |key: &dyn Fn(usize, f64) -> f64| {
            let keys = members.clone().zip(&heights).map(|(position, &sum)| (position, key(position, sum)));
            keys.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position as u32)
        };
        let corner = lowest(&|_, sum| sum);
        let across = |axis: usize| lowest(&|position, sum| sum - 2.0 * self.point(position)[axis]);
        let far_ends: Vec<u32> = (0..self.dimension).map(across).collect();
        for (side, end) in self.sides[node * self.dimension..].iter_mut().zip(far_ends) {
            side.ends = [corner, end];
        }
    }
}
