//! True models, each with the baseline that makes its logs.

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::model::Start;
use rmdp::core::sets::Nominal;
use rmdp::core::{DecisionRule, Model, ModelBuilder, Objective, Policy};
use rmdp::envs::{Builtin, Inventory, MachineReplacement};
use rmdp::planning::{Criterion, Problem, Solution, Solver};

const DISCOUNTED: Criterion = Criterion::Discounted { discount: 0.95 };

pub struct Case {
    pub name: &'static str,
    pub model: Model,
    pub criterion: Criterion,
    pub baseline: Policy,
    /// The steps after which an episode is cut off.
    pub episode: usize,
}

impl Case {
    /// The true values of `policy`, or of the best one.
    pub fn solve(&self, policy: Option<&Policy>) -> Result<Solution> {
        let problem = Problem::new(&self.model, &Nominal, self.criterion.clone())?;
        let problem = if let Some(policy) = policy { problem.with_policy(policy)? } else { problem };
        Ok(Solver::new().solve(&problem)?)
    }

    /// A baseline that takes the `usual` action, and one step in five any.
    fn exploring(name: &'static str, model: Model, usual: impl Fn(usize) -> usize) -> Result<Self> {
        let uniform = DecisionRule::uniform(&model);
        let actions =
            |state| uniform.actions(state).map(|(a, p)| (a, 0.2 * p)).chain([(usual(state), 0.8)]).collect();
        let baseline = DecisionRule::randomized((0..model.state_count()).map(actions))?.into();
        Ok(Self { name, model, criterion: DISCOUNTED, baseline, episode: 50 })
    }
}

pub fn all() -> Result<Vec<Case>> {
    let garnet = "garnet:50x5x5".parse::<Builtin>()?.model(0)?;
    let best = Solver::new().solve(&Problem::new(&garnet, &Nominal, DISCOUNTED)?)?.policy;
    Ok(vec![
        Case::exploring("inventory", Inventory::default().model()?, |stock| 6_usize.saturating_sub(stock))?,
        Case::exploring("machine", MachineReplacement::default().model()?, |wear| usize::from(wear >= 7))?,
        // A baseline that is hard to beat: the best action, but for its exploring.
        Case::exploring("garnet", garnet, |state| best.action(state).unwrap_or(0))?,
        ward()?,
        Case::exploring("no gain", indifferent()?, |_| 0)?,
    ])
}

/// A Garnet whose actions are all alike, so that every claim of a gain is false.
fn indifferent() -> Result<Model> {
    let (chain, actions) = ("garnet:10x1x5".parse::<Builtin>()?.model(0)?, 4);
    let mut builder = ModelBuilder::new(chain.state_count(), actions, Objective::Minimize)?;
    for (state, action) in
        (0..chain.state_count()).flat_map(|state| (0..actions).map(move |action| (state, action)))
    {
        for (next, probability, _) in chain.row(state) {
            builder.transition(state, action, next, probability, chain.expected_cost(next))?;
        }
    }
    Ok(builder.build()?)
}

/// Patients of 20 kinds, at 20 levels of illness, under 12 treatments. A stay ends in death, or in recovery, which
/// earns 1. The baseline ranks the treatments by a noisy view of their effect, and takes the `k`-th in proportion to
/// `1 / k²`, so that nine of them have under 5% each.
fn ward() -> Result<Case> {
    const SIDE: usize = 20;
    const TREATMENTS: usize = 12;
    let (rng, [recovered, dead]) = (&mut ChaCha8Rng::seed_from_u64(0), [SIDE * SIDE, SIDE * SIDE + 1]);
    let mut builder = ModelBuilder::new(dead + 1, TREATMENTS, Objective::Maximize)?;
    let mut rules = vec![Vec::new(); dead + 1];
    for (state, rule) in rules.iter_mut().enumerate().take(recovered) {
        let (kind, level, mut seen) = (state / SIDE, state % SIDE, Vec::new());
        for treatment in 0..TREATMENTS {
            let (effect, illness) = (rng.random::<f64>(), (level + 1) as f64 / SIDE as f64);
            let (recovery, death) =
                (0.15 * (1.0 - illness) * (0.5 + effect), 0.08 * illness * (1.5 - effect));
            builder.transition(state, treatment, recovered, recovery, 1.0)?;
            builder.transition(state, treatment, dead, death, 0.0)?;
            let going_on = 1.0 - recovery - death;
            builder.transition(state, treatment, state, 0.3 * going_on, 0.0)?;
            for _ in 0..5 {
                let level =
                    (level as f64 + rng.random_range(-3.0..3.0) + 2.0 * (0.5 - effect)).round() as usize;
                let kind = if rng.random_bool(0.5) { kind } else { rng.random_range(0..SIDE) };
                builder.transition(
                    state,
                    treatment,
                    kind * SIDE + level.min(SIDE - 1),
                    0.14 * going_on,
                    0.0,
                )?;
            }
            seen.push((treatment, effect + 2.0 * rng.random::<f64>()));
        }
        seen.sort_by(|a, b| b.1.total_cmp(&a.1));
        let weight = |rank: usize| (rank as f64).powi(-2);
        let total: f64 = (1..=TREATMENTS).map(weight).sum();
        *rule =
            seen.iter().zip(1..).map(|(&(treatment, _), rank)| (treatment, weight(rank) / total)).collect();
    }
    let admitted: Vec<usize> = (0..recovered).filter(|state| (5..15).contains(&(state % SIDE))).collect();
    let model = builder.build()?.with_start(Start::uniform(&admitted).expect("some are admitted"))?;
    let baseline = DecisionRule::randomized(rules)?.into();
    Ok(Case { name: "ward", model, criterion: Criterion::Total, baseline, episode: 1000 })
}
