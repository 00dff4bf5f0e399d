//! Policy iteration for a total-cost game.

use rmdp_core::Stop;

use super::game::Game;
use crate::bellman::{Play, Preference, Ranked, Step, report};
use crate::chain::Chain;
use crate::run::Run;
use crate::vector::{Span, magnitude};
use crate::{Criterion, PlanError, Problem, Solver};

/// Sweeps without a new least residual before nature gets to finish each reply.
const PATIENCE: usize = 15;

/// Both players' current choices: a row and its cost for each state.
#[derive(Clone)]
pub(super) struct Choices {
    pub chain: Chain,
    pub costs: Vec<f64>,
}

impl Choices {
    /// `q·(c + V) − V(s)` for the row of `state`.
    pub fn excess(&self, state: usize, values: &[f64]) -> f64 {
        self.costs[state]
            + self.chain.row(state).map(|(next, q)| q * (values[next] - values[state])).sum::<f64>()
    }

    /// Takes the last sweep's row in the states marked.
    pub fn adopt(&mut self, swept: &Chain, steps: &[Step], marked: &[bool]) {
        let source = |state: usize| if marked[state] { swept } else { &self.chain };
        self.chain = self.chain.with_rows(|state| source(state).row(state));
        (0..marked.len())
            .filter(|&state| marked[state])
            .for_each(|state| self.costs[state] = steps[state].cost);
    }
}

pub(super) struct Strategies<'a> {
    pub run: Run<'a>,
    pub game: &'a Game,
    pub choices: Choices,
    /// The last sweep's rows and steps.
    pub swept: Chain,
    pub steps: Vec<Step>,
    /// What a play that never ends is taken to cost: 0, or a finite stand-in for infinity.
    forfeit: f64,
}

impl<'a> Strategies<'a> {
    /// The choices that are greedy for the game's guess.
    pub fn new(problem: &'a Problem<'a>, game: &'a Game) -> Self {
        let (mut run, states) = (Run::new(problem, 1.0), game.fixed.len());
        let (swept, steps) = (run.bellman.chain(), vec![Step::default(); states]);
        let choices = Choices { chain: swept.clone(), costs: vec![0.0; states] };

        run.values =
            (0..states).map(|state| if game.fixed[state] { game.values[state] } else { 0.0 }).collect();
        let mut this = Self { run, game, choices, swept, steps, forfeit: 0.0 };
        this.sweep(&game.values, Play::of(problem, 0), Preference::Clear { gain: 0.0, bias: 0.0 });
        this.choices =
            Choices { chain: this.swept.clone(), costs: this.steps.iter().map(|step| step.cost).collect() };
        this.forfeit = 4.0 * game.endless * magnitude(&game.values).max(this.size());
        this
    }

    pub fn sweep(&mut self, values: &[f64], play: Play<'_>, preference: Preference) {
        self.run.iteration += 1;
        let play = if self.run.problem.policy.is_some() { Play::of(self.run.problem, 0) } else { play };
        Ranked::with(self.run.problem, &self.game.infinite, values, |ranked| {
            self.run.bellman.apply_ranked(
                ranked,
                preference,
                play,
                &self.game.fixed,
                &mut self.steps,
                &mut self.swept,
            );
        });
    }

    /// The size of the answer: the largest finite value, or cost of a chosen action.
    pub fn size(&self) -> f64 {
        if matches!(self.run.problem.criterion, Criterion::Reach { .. }) {
            return 1.0;
        }
        let cost = magnitude(&self.choices.costs);
        self.run.problem.size_of(if cost > 0.0 { cost.max(magnitude(&self.run.values)) } else { 0.0 })
    }

    /// Improves both players' choices until neither gains, or gives the reason for stopping short.
    ///
    /// Unless `exact`, each step ends the play with a tiny probability, at the price of a play that
    /// never ends. That leaves one fixed point, where the game itself may have many.
    pub fn improve(&mut self, exact: bool, solver: &mut Solver<'_>) -> Result<Option<Stop>, PlanError> {
        let (problem, states) = (self.run.problem, self.run.values.len());

        let (mut residual, mut least, mut setbacks, mut holding) = (f64::INFINITY, f64::INFINITY, 0, false);
        loop {
            let size = self.size();
            let leak =
                if exact { 0.0 } else { (1e-4 * solver.tolerance_for(size) / size).clamp(1e-13, 1e-8) };
            let enough = (1e-2 * leak).max(2.0 * f64::EPSILON) * size;
            let ends = self.evaluate(leak, (1e-3 * residual.min(size)).max(0.5 * enough))?;
            report(problem, &self.run.values, 0.0, &mut self.run.estimate);
            self.game.report_fixed(problem.model, &mut self.run.estimate);
            if let Some(stop) = self.run.poll(solver, 0.5) {
                return Ok(Some(stop));
            }

            let ahead: Vec<f64> =
                self.run.values.iter().map(|value| value + leak * (self.forfeit - value)).collect();
            self.sweep(
                &ahead,
                if holding { Play::Incumbent } else { Play::Greedy },
                Preference::Clear { gain: 0.0, bias: enough },
            );
            // Nature keeps its row unless it has a clearly better one. A tie may be a standstill.
            let mut marked = vec![false; states];
            residual = 0.0;
            for state in (0..states).filter(|&state| !self.game.fixed[state]) {
                let step = &self.steps[state];
                let gain = problem.nature.sign() * (step.excess - self.choices.excess(state, &ahead));
                marked[state] = step.switched || gain > 2.0 * step.noise + enough * step.moving;
                let change = (step.excess + (ahead[state] - self.run.values[state])).abs();
                if marked[state] || change > 4.0 * (step.noise + enough) {
                    residual = residual.max(change.max(f64::MIN_POSITIVE));
                }
            }
            let settled = residual == 0.0 && ends;
            if settled && !holding {
                return Ok(None);
            }
            self.choices.adopt(&self.swept, &self.steps, &marked);
            // Where the way out is too rare to show, raising the stand-in for infinity only drags
            // the values after it.
            let chasing = residual == 0.0 && !ends;
            setbacks += usize::from(chasing || !(residual < least || settled));
            least = if residual > 0.0 { least.min(residual) } else { least };
            if setbacks
                > 4 * PATIENCE
                    + if marked.contains(&true) && residual > 1e3 * enough { 20 * states } else { 0 }
            {
                return Ok(Some(Stop::Precision));
            }
            holding = problem.has_two_players() && setbacks > PATIENCE && marked.contains(&true);
        }
    }

    /// Replaces the values by those of the current choices, to a residual of `target`. Says whether
    /// they stand, which they do not if a stand-in for infinity is among them.
    fn evaluate(&mut self, leak: f64, target: f64) -> Result<bool, PlanError> {
        let (game, Choices { chain, costs }) = (self.game, &mut self.choices);
        let mut pinned = game.fixed.clone();
        let mut ends = true;
        for class in chain.closed_classes().iter().filter(|class| !game.fixed[class[0]]) {
            let rise = |s: usize| {
                costs[s]
                    + chain
                        .row(s)
                        .map(|(next, q)| q * (self.run.values[next] - self.run.values[s]))
                        .sum::<f64>()
            };
            let drift = Span::of(class.iter().map(|&state| game.endless * rise(state)));
            let noise = 1e-9 * Span::of(class.iter().map(|&state| costs[state])).magnitude();
            if noise > 0.0 && drift.high <= noise && drift.low < -noise * class.len() as f64 {
                return Err(PlanError::Unsupported(
                    "a cycle before the target has a negative total, so the cost has no lower bound",
                ));
            }
            let worth_forfeit = game.endless != 0.0 || class.iter().all(|&state| costs[state] == 0.0);
            ends &= game.endless == 0.0;
            for &state in class {
                pinned[state] = worth_forfeit || leak == 0.0;
                self.run.values[state] = if worth_forfeit { self.forfeit } else { self.run.values[state] };
            }
        }
        let payment = |state: usize| {
            if pinned[state] { self.run.values[state] } else { costs[state] + leak * self.forfeit }
        };
        let payments: Vec<f64> = (0..pinned.len()).map(payment).collect();
        chain.total(leak, &pinned, &payments, &mut self.run.values, target);
        let size = magnitude(&self.run.values);
        if !self.run.values.iter().all(|value| value.abs() < f64::MAX / 64.0) {
            return Err(PlanError::Overflow);
        }
        // The stand-in must stay above every value, but not so far that the leak to it shows.
        if game.endless != 0.0 && (size > 0.5 * self.forfeit.abs() || self.size() < 1e-3 * self.forfeit.abs())
        {
            (self.forfeit, ends) = (game.endless * 4.0 * size.max(self.size()), false);
        }
        Ok(ends)
    }
}
