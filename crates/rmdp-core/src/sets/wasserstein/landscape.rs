//! Upper bounds on the outcomes in each box of a tree.

use std::sync::Arc;

use super::tree::Tree;

/// What bounds the outcomes in one box.
#[derive(Clone, Copy, Default)]
pub(super) struct Ceiling {
    pub highest: f64,
    pub lowest: f64,
    /// The height, at the box's center, of a plane that lies above all its outcomes.
    pub plane: f64,
}

/// Outcomes over the states of a tree.
///
/// A box's highest outcome is a good bound where outcomes are rough. Where they are smooth, gain and
/// cost nearly cancel over long distances, and only a tilted plane rules a box out.
pub(super) struct Landscape {
    pub tree: Arc<Tree>,
    /// In the order of [`Tree::states`].
    pub outcomes: Vec<f64>,
    /// The position of a highest outcome.
    pub summit: usize,
    /// One for each node.
    pub ceilings: Vec<Ceiling>,
    gradients: Vec<f64>,
}

impl Landscape {
    pub fn new(tree: Arc<Tree>, outcome: impl Fn(u32) -> f64) -> Self {
        let outcomes: Vec<f64> = tree.states.iter().map(|&state| outcome(state)).collect();
        let mut ceilings = vec![Ceiling::default(); tree.nodes.len()];
        let mut gradients = vec![0.0; tree.nodes.len() * tree.dimension];
        let mut residuals = Vec::with_capacity(outcomes.len());
        for (node, gradient) in gradients.chunks_exact_mut(tree.dimension).enumerate().rev() {
            let members = tree.nodes[node].members.clone();
            residuals.clear();
            residuals.extend_from_slice(&outcomes[members.clone()]);
            let (highest, lowest) = match tree.nodes[node].split {
                None => (largest(&residuals), residuals.iter().copied().fold(f64::MAX, f64::min)),
                Some(split) => {
                    let (lower, upper) = (ceilings[node + 1], ceilings[split.upper]);
                    (lower.highest.max(upper.highest), lower.lowest.min(upper.lowest))
                }
            };
            for (axis, (side, slope)) in tree.sides(node).iter().zip(gradient).enumerate() {
                let [from, to] = side.ends.map(|end| end as usize);
                let run = tree.point(to)[axis] - tree.point(from)[axis];
                let secant = (outcomes[to] - outcomes[from]) / run;
                // Any slope gives a true bound, but a wild one would magnify rounding.
                if !secant.is_finite() || secant.abs() * side.half_width > highest - lowest {
                    continue;
                }
                *slope = secant;
                for (residual, x) in residuals.iter_mut().zip(tree.coordinates(members.clone(), axis)) {
                    *residual -= secant * (x - side.center);
                }
            }
            ceilings[node] = Ceiling { highest, lowest, plane: largest(&residuals) };
        }
        let summit = outcomes.iter().position(|&z| z == ceilings[0].highest).unwrap_or(0);
        Self { tree, outcomes, summit, ceilings, gradients }
    }

    /// The gradient of the plane over `node`.
    #[inline]
    pub fn gradient(&self, node: usize) -> &[f64] {
        &self.gradients[node * self.tree.dimension..][..self.tree.dimension]
    }
}

fn largest(numbers: &[f64]) -> f64 {
    numbers.iter().copied().fold(f64::MIN, f64::max)
}
