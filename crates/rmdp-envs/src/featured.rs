//! What a policy-conditioned set needs beside a model.

use rmdp_core::{DecisionRule, Model};

/// A true model, with features of its transitions and the policy under which data is collected.
#[derive(Clone, Debug, PartialEq)]
pub struct FeaturedModel {
    /// The true dynamics, which have an initial state. The listed transitions are the support.
    pub model: Model,
    /// The name of each feature.
    pub feature_names: Vec<String>,
    /// `φ(s, a, s′)`: all the features of the first transition, then those of the next.
    pub features: Vec<f64>,
    /// The reference policy `μ`.
    pub reference: DecisionRule,
    /// The number of actions in an episode.
    pub horizon: usize,
}

/// The features of every `(state, action, next state)` of `model`, in its order.
pub(crate) fn tabulate<const N: usize>(
    model: &Model,
    features: impl Fn(usize, usize, usize) -> [f64; N],
) -> Vec<f64> {
    let mut table = Vec::with_capacity(N * model.transition_count());
    for state in 0..model.state_count() {
        for pair in model.pairs(state) {
            table.extend(model.row(pair).flat_map(|(next, ..)| features(state, model.action(pair), next)));
        }
    }
    table
}
