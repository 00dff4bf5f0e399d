//! One rank's part of a solve.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use rmdp::core::model::{Costs, Parts, Timing};
use rmdp::core::{Model, Policy, Progress};
use rmdp::planning::{Cluster, PlanError};

use super::world::World;
use crate::command::output::{inputs_of, is_stream};
use crate::command::plan::Outcome;
use crate::command::solve::Solve;
use crate::command::{Status, watch};
use crate::error::require;
use rmdp::{Answer, Error, Task};

struct Rank<'a> {
    world: &'a World,
    states: Range<usize>,
}

impl Cluster for Rank<'_> {
    fn states(&self) -> Range<usize> {
        self.states.clone()
    }

    fn concatenate(&self, part: &[f64]) -> Vec<f64> {
        self.world.concatenate(part)
    }
}

impl Rank<'_> {
    /// The whole model's number of transitions, once it is clear that the ranks' shares fit together.
    fn count_transitions(&self, model: &Model) -> Result<usize, Error> {
        let Range { start, end } = self.states;
        let pairs = (start..end).flat_map(|state| model.pairs(state));
        let own = match model.is_outline() && start < end {
            true => model.transition_count(),
            false => pairs.map(|pair| model.transitions(pair).len()).sum(),
        };
        let shares = self.concatenate(&[start, end, model.state_count(), own].map(|count| count as f64));
        let (mut covered, mut transitions) = (0.0, 0);
        for &[start, end, states, own] in shares.as_chunks().0 {
            if start != covered || states != shares[2] {
                return Err(Error::system("share out the model", "the ranks read different files"));
            }
            (covered, transitions) = (end, transitions + own as usize);
        }
        Ok(transitions)
    }

    /// For each state of the whole model, whether it has no actions.
    fn terminal_states(&self, model: &Model) -> Vec<bool> {
        let own: Vec<f64> = self.states().map(|state| model.is_terminal(state).into()).collect();
        self.concatenate(&own).into_iter().map(|flag| flag == 1.0).collect()
    }
}

pub fn run(Solve { plan, out }: Solve, world: &World) -> Result<Status, Error> {
    let threads = plan.threads;
    let (source, request, output) = plan.options()?;
    require(
        !request.criterion.criterion()?.is_stopping(),
        "--reach, --until and --total do not run on several ranks: use --discount, --horizon or --average",
    )?;
    require(output.worst_case.is_none(), "--worst-case needs the whole model, so it runs on one rank only")?;
    require(
        ![source.file(), source.initial.as_deref()]
            .into_iter()
            .chain(inputs_of(&request).map(|(_, path)| path))
            .flatten()
            .any(is_stream),
        "standard input reaches only one rank: give a file that all of them can read",
    )?;
    if world.is_first() {
        output.check(&source, &request, None, out.as_deref())?;
    }
    // A mistake in the options ends the job here, before any rank starts a long load.
    world.concatenate(&[]);

    threads.run(|| {
        let started = Instant::now();
        let (loaded, states) = source.load_share(world.share())?;
        let rank = Rank { world, states };
        let transitions = rank.count_transitions(&loaded.file.model)?;
        let load = started.elapsed();

        let mut observer = watch::observer();
        let task = request.prepare(loaded)?;
        let mut trace = output.trace();
        let watch = |progress: &Progress<'_>| {
            trace.iter_mut().for_each(|trace| trace.record(progress));
            let interrupted = world.any(observer(progress).is_break());
            if interrupted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let solution = request.solver.solver(watch).solve(&task.problem(None)?.on_cluster(&rank)?)?;
        drop(observer);
        let seconds = (started.elapsed() - load).as_secs_f64();

        let terminal = rank.terminal_states(&task.model);
        if !world.is_first() {
            return Ok(Status::of(&solution));
        }
        let task = Task { model: outline(task.model, &terminal, &solution.policy)?, generated: None, ..task };
        let answer = Answer { task, solution, is_evaluation: false, transitions, seconds };
        output.deliver(&Outcome { answer, load: load.as_secs_f64(), trace }, out.as_deref())
    })
}

/// What reports need of the whole model: its names, its start, whether it has durations, which states
/// are terminal, and in the others the actions that `policy` takes. Each stays in its state at no cost.
fn outline(share: Model, terminal: &[bool], policy: &Policy) -> Result<Model, PlanError> {
    let (states, actions) = (share.states().clone(), share.actions().clone());
    let (objective, start, timed) = (share.objective(), share.start().cloned(), share.durations().is_some());
    drop(share);
    let (mut pair_starts, mut pair_actions, mut targets) = (vec![0], Vec::new(), Vec::new());
    let mut taken = Vec::new();
    for (state, &terminal) in terminal.iter().enumerate() {
        taken.extend(policy.rules().iter().flat_map(|rule| rule.actions(state)).map(|(a, _)| a as u32));
        taken.sort_unstable();
        taken.dedup();
        // A horizon of 0 takes no action anywhere.
        if taken.is_empty() && !terminal {
            taken.push(0);
        }
        pair_actions.append(&mut taken);
        targets.resize(pair_actions.len(), state as u32);
        pair_starts.push(pair_actions.len());
    }
    let pairs = pair_actions.len();
    Ok(Model::try_from(Parts {
        states,
        actions,
        pair_starts,
        pair_actions,
        row_starts: (0..=pairs).collect(),
        targets,
        probabilities: vec![1.0; pairs],
        costs: Costs::PerPair(vec![0.0; pairs]),
        objective,
        timing: if timed { Timing::Durations(vec![1.0; pairs]) } else { Timing::Stationary },
        start,
        geometry: None,
    })?)
}
