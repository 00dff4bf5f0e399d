//! The robust Bellman operator, `(TV)(s) = min over a of σ(c + γV)`.
//!
//! A terminal state counts as a free self-loop, so that `T` is monotone and `T(V + k) = TV + γk`
//! in every model. Those two facts give all the certificates.

mod block;
mod in_place;
mod pair;
mod ranked;
mod ranked_sweep;
mod shared;

use rayon::prelude::*;
use rmdp_core::DecisionRule;
use rmdp_core::sets::Sweep;

use self::block::Block;
pub(crate) use self::pair::{Evaluator, Workspace};
pub(crate) use self::ranked::{Preference, Ranked, Step};
pub(crate) use self::shared::Mixer;
use crate::average::semi_markov::in_proportion;
use crate::chain::Chain;
use crate::vector::Span;
use crate::{PlanError, Problem};

/// Transitions per block of states: enough to hide the cost of handing a block to a thread.
const BLOCK_TRANSITIONS: usize = 1 << 16;

/// How the agent acts in a sweep.
#[derive(Clone, Copy)]
pub(crate) enum Play<'a> {
    /// The best action.
    Greedy,
    /// The action of the last greedy sweep.
    Incumbent,
    /// A given rule.
    Rule(&'a DecisionRule),
}

impl<'a> Play<'a> {
    /// The problem's own policy at `step`, if it has one.
    pub fn of(problem: &Problem<'a>, step: usize) -> Self {
        problem.policy.and_then(|policy| policy.rule(step)).map_or(Self::Greedy, Self::Rule)
    }

    pub fn rule(self) -> Option<&'a DecisionRule> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }
}

/// What a sweep learned about `d = TV − V`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residual {
    /// The extremes of `d`.
    pub span: Span,
    /// How far any computed entry of `TV` or `d` may be from the exact one.
    pub noise: f64,
    /// The largest mean absolute cost of a chosen action.
    pub cost: f64,
    /// Whether any state changed its action.
    pub switched: bool,
    finite: bool,
}

impl Residual {
    const EMPTY: Self = Self { span: Span::EMPTY, noise: 0.0, cost: 0.0, switched: false, finite: true };

    fn join(self, other: Self) -> Self {
        Self {
            span: self.span.join(other.span),
            noise: self.noise.max(other.noise),
            cost: self.cost.max(other.cost),

            switched: self.switched || other.switched,
            finite: self.finite && other.finite,
        }
    }

    /// The half-width of an interval about `span.middle()` that holds every exact entry of `d`.
    pub fn radius(&self) -> f64 {
        self.span.half_width() + self.noise
    }
}

/// The operator for one problem, with what it remembers from sweep to sweep.
pub(crate) struct Bellman<'a> {
    pub problem: &'a Problem<'a>,
    /// 1 for the criteria that have none.
    pub discount: f64,
    /// `γV`, in the sign that nature maximises.
    continuation: Vec<f64>,
    /// The sum over sweeps of `γ min(V − previous V)`. No action's value rises by less.
    drift: f64,
    block_states: usize,
    blocks: Vec<Block>,
    /// The error that support functions may leave.
    pub accuracy: f64,
}

impl<'a> Bellman<'a> {
    pub fn new(problem: &'a Problem<'a>, discount: f64) -> Self {
        let (model, states) = (problem.model, problem.model.state_count());
        // The blocks depend on the model alone, so results do not depend on the threads.
        let block_states =
            states.div_ceil(model.transition_count().div_ceil(BLOCK_TRANSITIONS)).next_power_of_two();
        let starts = (0..states).into_par_iter().step_by(block_states);
        let blocks =
            starts.map(|start| Block::new(problem, start..states.min(start + block_states))).collect();
        Self {
            problem,
            discount,
            continuation: vec![0.0; states],
            drift: 0.0,
            block_states,
            blocks,
            accuracy: 0.0,
        }
    }

    /// An empty chain for [`apply`](Self::apply) to fill.
    pub fn chain(&self) -> Chain {
        Chain::new(self.problem.model.state_count(), self.block_states)
    }

    /// Writes `TV` to `next`. `frozen` receives the Markov chain that both players' choices leave.
    pub fn apply(
        &mut self,
        values: &[f64],
        next: &mut [f64],
        play: Play<'_>,
        frozen: Option<&mut Chain>,
    ) -> Result<Residual, PlanError> {
        let size = self.load(values)?;
        let sweep = prepare(self.problem, &self.continuation);
        let evaluator = Evaluator::new(self.problem, &sweep, &self.continuation, size, self.accuracy);
        let (drift, discount) = (self.drift, self.discount);
        let blocks = self.blocks.par_iter_mut().zip(next.par_chunks_mut(self.block_states));
        let run = |(block, next): (&mut Block, &mut [f64]), rows| {
            block.sweep(&evaluator, play, drift, discount, values, next, rows)
        };
        let mut residual = match frozen {
            Some(chain) => (blocks.zip(chain.blocks_mut()).map(|(block, rows)| run(block, Some(rows))))
                .reduce(|| Residual::EMPTY, Residual::join),
            None => blocks.map(|block| run(block, None)).reduce(|| Residual::EMPTY, Residual::join),
        };
        let peers = self.problem.peers;
        if peers.0.is_some() {
            peers.share(next);
            let Residual { noise, cost, switched, finite, .. } = residual;
            let [noise, cost, switched, overflowed] =
                peers.max([noise, cost, switched.into(), (!finite).into()]);
            let span = Span::of(next.iter().zip(values).map(|(next, value)| next - value));
            residual = Residual { span, noise, cost, switched: switched > 0.0, finite: overflowed == 0.0 };
        }
        if residual.finite { Ok(residual) } else { Err(PlanError::Overflow) }
    }

    /// Takes in a new `V`, and returns its largest absolute value.
    fn load(&mut self, values: &[f64]) -> Result<f64, PlanError> {
        let sign = self.problem.nature.sign();
        let (mut change, mut span, mut finite) = (Span::EMPTY, Span::EMPTY, true);
        for (old, &value) in self.continuation.iter_mut().zip(values) {
            let new = self.discount * value;
            change = change.including(new - sign * *old);
            span = span.including(value);
            finite &= value.abs() < f64::MAX / 8.0;
            *old = sign * new;
        }
        self.drift += change.low;
        self.drift -= 2.0 * f64::EPSILON * (self.drift.abs() + change.magnitude());
        if finite { Ok(span.magnitude()) } else { Err(PlanError::Overflow) }
    }

    /// Makes the likeliest actions of `rule` the incumbents.
    pub fn choose(&mut self, rule: &DecisionRule) {
        let model = self.problem.model;
        for block in &mut self.blocks {
            for (state, choice) in block.states.clone().zip(&mut block.choices) {
                let pair = rule.action(state).and_then(|action| model.pair(state, action));
                *choice = pair.map_or(0, |pair| pair - model.pairs(state).start) as u32;
            }
        }
    }

    /// The actions of the last greedy sweep.
    pub fn rule(&self) -> DecisionRule {
        let own = self.own_rule();
        let shared = self.problem.peers.share_rows(|state| own.actions(state));
        match shared {
            Some(rows) if self.problem.shared_budget().is_none() => {
                DecisionRule::deterministic(rows.iter().map(|row| Some(row.first()?.0)))
            }
            Some(rows) => DecisionRule::randomized(rows).expect("every process's rows are distributions"),
            None => own,
        }
    }

    fn own_rule(&self) -> DecisionRule {
        let model = self.problem.model;
        if self.problem.shared_budget().is_none() {
            return DecisionRule::deterministic(self.blocks.iter().flat_map(|block| block.actions(model)));
        }
        let states = self
            .blocks
            .iter()
            .flat_map(|block| block.states.clone().map(|state| block.mixer.played(model, state)));
        // The weights are shares of time, and a pair that acts more often is chosen more often.
        let by_decision = |(pair, weight)| (model.action(pair), weight * self.problem.share(pair));
        let rows = states.map(|played| in_proportion(played.map(by_decision)));
        DecisionRule::randomized(rows).expect("a minimax policy is a distribution")
    }
}

/// Prepares the problem's set for rows over `continuation`.
pub(crate) fn prepare<'v>(problem: &Problem<'_>, continuation: &'v [f64]) -> Sweep<'v> {
    let repriced = problem.model.transition_costs(0).map_or(0, |_| problem.model.longest_row());
    Sweep::new(problem.set, continuation, repriced)
}

/// Writes `costs + offset` to `out` in the model's own sign, with exactly 0 for terminal states.
pub(crate) fn report(problem: &Problem<'_>, costs: &[f64], offset: f64, out: &mut Vec<f64>) {
    let model = problem.model;
    let value =
        |(state, cost)| if model.is_terminal(state) { 0.0 } else { model.objective().signed(cost + offset) };
    out.clear();
    out.extend(costs.iter().copied().enumerate().map(value));
    problem.peers.share(out);
}
