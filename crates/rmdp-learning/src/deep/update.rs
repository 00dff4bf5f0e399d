//! One minibatch's step.

use rand::Rng;

use super::agent::{Valuation, regret};
use super::function::Pass;
use super::nature::{Room, Sampled};
use super::replay::Steps;
use super::{DeepLearner, Differentiable, actor};
use crate::LearnError;

/// The share of the way that the level moves to the targets' mean in an update, and the agent's critic to the trained one.
const FOLLOWING: f32 = 0.01;

/// Room for an update, with nothing that the next one needs.
#[derive(Default)]
pub(super) struct Scratch {
    steps: Steps,
    next: Valuation,
    critic: Pass,
    actor: Pass,
}

impl<Critic: Differentiable, Actor: Differentiable> DeepLearner<Critic, Actor> {
    pub(super) fn update(
        &mut self,
        Scratch { steps, next, critic, actor }: &mut Scratch,
        room: &mut Room,
        rng: &mut impl Rng,
    ) -> Result<(), LearnError> {
        let (agent, chooser, actions) = (&self.agent, &self.critic, self.agent.shape().1);
        self.replay.draw(steps, agent.shape(), rng);
        agent.value(chooser, &steps.to, next)?;
        let targets = self.nature.targets(Sampled { steps, next, agent, chooser }, room, &self.schedule)?;

        let (observations, unit) = (&steps.from.observations, agent.unit());
        let gap = agent.widening();
        critic.forward(&self.critic, observations);
        for (row, (made, target)) in steps.moves.iter().zip(targets).enumerate() {
            let place = row * actions + made.action as usize;
            let own = row * actions..(row + 1) * actions;
            let regret = regret(&critic.outputs[own.clone()], &steps.from.allowed[own], made.action as usize);
            critic.slopes[place] = self.level / unit + critic.outputs[place] - target - gap * regret;
        }
        self.level += FOLLOWING * (unit * targets.iter().sum::<f32>() / targets.len() as f32 - self.level);
        self.agent.level += FOLLOWING * (self.level - self.agent.level);
        self.critic_adam.step(&mut self.critic, observations, critic, &self.schedule);
        for (slow, trained) in self.agent.critic.parameters_mut().iter_mut().zip(self.critic.parameters()) {
            *slow += FOLLOWING * (trained - *slow);
        }

        if self.agent.actor.is_some() {
            self.agent.policy(&self.critic, &steps.from, actor);
            actor::set_slopes(actor, &critic.outputs, &steps.from, actions);
        }
        if let Some(function) = &mut self.agent.actor {
            self.actor_adam.step(function, observations, actor, &self.schedule);
        }
        Ok(())
    }
}
