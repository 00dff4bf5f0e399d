//! A policy's steps in a model, episode after episode.

use rand::{Rng, RngExt};
use rmdp_core::sets::Support;
use rmdp_core::simulator::{GenerativeModel, Sampler, Step};
use rmdp_core::{Policy, parameter};

use rmdp_planning::PlanError;

use crate::LearnError;

/// An endless log of `policy` in a stored or generated `model`, as `(episode, state, action, result)`.
///
/// Episodes start as a [`Sampler`]'s do. They end in a terminal state, or after `horizon` steps,
/// which for a policy that depends on the step defaults to its own.
///
/// # Errors
/// If the policy does not fit the model, the horizon is 0 or longer than the policy's, or the model
/// lacks rows for a step that an episode can reach.
pub fn trajectories<'a, R: Rng>(
    model: impl Into<Sampler<'a>>,
    policy: &'a Policy,
    horizon: Option<usize>,
    mut rng: R,
) -> Result<impl Iterator<Item = (u64, usize, usize, Step<usize>)>, LearnError> {
    let sampler = model.into();
    let model = sampler.model();
    let longest = if let Policy::TimeDependent(rules) = policy { rules.len() } else { usize::MAX };
    let horizon = horizon.unwrap_or(longest);
    let expected = "at least 1, and no longer than the policy's";
    parameter::require((1..=longest).contains(&horizon), "horizon", expected, horizon as f64)?;

    if model.last_step().is_some() && horizon == usize::MAX {
        return Err(PlanError::NeedsHorizon.into());
    }
    model.check_steps(horizon, Support::Listed)?;
    policy.check(model, horizon)?;

    let (mut episode, mut time, mut state) = (0, 0, sampler.start(&mut rng));
    Ok(std::iter::from_fn(move || {
        let (mut draw, actions) = (rng.random::<f64>(), policy.rule(time)?.actions(state));
        let drawn = actions.clone().find(|&(_, probability)| {
            draw -= probability;
            draw < 0.0
        });
        let (action, _) = drawn.or_else(|| actions.last())?;
        let step = sampler.sample_pair(model.pair_at(state, action, time)?, &mut rng);
        let step = Step { truncated: !step.terminated && time + 1 == horizon, ..step };
        let logged = (episode, state, action, step);
        (episode, time, state) = match step.terminated || step.truncated {
            true => (episode + 1, 0, sampler.start(&mut rng)),
            false => (episode, time + 1, step.next),
        };
        Some(logged)
    }))
}
