//! The forward pass: what both policies can expect under nature's response.
//!
//! It carries the agent's distribution over states and nodes, `m`, and the reference policy's over
//! states. Of the latter, `w m` still agrees with the agent and meets the same dynamics.

use super::Setting;
use super::backward::{Actions, Game, Values, respond};

/// Expectations under the minimising dynamics.
pub(super) struct Expectations {
    /// `ρ`, the agent's total reward.
    pub reward: f64,
    /// `κ`, the reference policy's summed features: the gradient of the game's value in `ω`.
    pub features: Vec<f64>,
}

impl Game<'_> {
    pub fn forward(&self, values: &[Values], actions: &Actions) -> Expectations {
        let Setting { model, start, chances, rewards, .. } = self.setting;
        let (mut agent, mut reference) = (start.clone(), start.clone());
        let (mut reward, mut visits) = (0.0, vec![0.0; rewards.len()]);
        let (mut y, mut x) = (Vec::new(), Vec::new());
        for (step, (actions, next)) in actions.iter().zip(&values[1..]).enumerate() {
            let (nodes, next_nodes) = (&self.weights.nodes[step], self.weights.nodes[step + 1].len());
            let (mut next_agent, mut next_reference) = (vec![0.0; next.on.len()], vec![0.0; next.off.len()]);
            for (state, (masses, actions)) in
                agent.chunks(nodes.len()).zip(actions.chunks(nodes.len())).enumerate()
            {
                if reference[state] == 0.0 && masses.iter().all(|&mass| mass == 0.0) {
                    continue;
                }
                for pair in model.pairs(state) {
                    let row = || model.transitions(pair).zip(model.targets(pair).iter().map(|&s| s as usize));
                    let mut departing = chances[pair] * reference[state];
                    self.off_outcomes(pair, next, &mut y);
                    for ((&mass, &action), weight) in masses.iter().zip(actions).zip(nodes) {
                        if mass == 0.0 || action as usize != model.action(pair) {
                            continue;
                        }
                        let weight = weight * chances[pair];
                        let split = self.on_outcomes(step, pair, weight, next, &y, &mut x);
                        respond(&mut x, (1.0 + weight) * self.temperature);
                        departing -= weight * mass;
                        for ((transition, target), p) in row().zip(&x) {
                            split.add(&mut next_agent[target * next_nodes..], mass * p);
                            reward += mass * p * rewards[transition];
                            next_reference[target] += weight * mass * p;
                            visits[transition] += weight * mass * p;
                        }
                    }
                    respond(&mut y, self.temperature);
                    for ((transition, target), p) in row().zip(&y) {
                        next_reference[target] += departing * p;
                        visits[transition] += departing * p;
                    }
                }
            }
            (agent, reference) = (next_agent, next_reference);
        }
        let mut features = vec![0.0; self.setting.dimension()];
        for (transition, visits) in visits.iter().enumerate() {
            features
                .iter_mut()
                .zip(self.setting.features(transition))
                .for_each(|(sum, x)| *sum += visits * x);
        }
        Expectations { reward, features }
    }
}
