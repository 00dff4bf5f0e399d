//! A log as whole episodes within a known support.

use foldhash::HashMap;
use rmdp_core::{DecisionRule, Model};

use crate::error::{Error, Fault, quoted};
use crate::labels::lookup;
use crate::source::Source;
use crate::{Columns, LogRecord, read_log};

/// Episodes that each have `horizon` steps, or end sooner in a terminal state.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectories {
    /// The `(state, action, next state)` of each step of each episode. No episode is empty.
    pub episodes: Vec<Vec<(usize, usize, usize)>>,
    /// The horizon that was asked for, or else the length of the longest episode.
    pub horizon: usize,
    /// The columns of the log that play no part.
    pub ignored_columns: Vec<String>,
}

/// Reads a log that `reference` could have made on the listed transitions of `model`.
///
/// Episodes go by the `episode` column. Without it, an episode ends in a terminal state or after
/// `horizon` steps. Payoffs are not used.
///
/// # Errors
/// If the file cannot be read, a step is impossible or does not follow from the one before, or an
/// episode passes the horizon, or stops short of it in a state that is not terminal.
pub fn read_trajectories<'a>(
    source: impl Into<Source<'a>>,
    columns: &Columns,
    model: &Model,
    reference: &DecisionRule,
    horizon: Option<usize>,
) -> Result<Trajectories, Error> {
    let (states, actions) = (lookup(model.states()), lookup(model.actions()));
    let known =
        |label: &str| states(label).ok_or_else(|| format!("the problem has no state {}", quoted(label)));
    let name = |state| quoted(&model.states().get(state));
    let (mut episodes, mut numbers) = (Vec::<Episode>::new(), HashMap::<String, usize>::default());
    let source = source.into();
    let blame = source.blame();
    let log = read_log(source, columns, |record| {
        if record.count > 1 {
            return Err("whole episodes are needed here, so a row cannot count for several steps".into());
        }
        let next = record
            .next_state
            .ok_or("the step's features need its next state, which the log does not give")?;
        let (state, next) = (known(record.state)?, known(next)?);
        let pair = actions(record.action).and_then(|action| model.pair(state, action));
        let pair =
            pair.ok_or_else(|| format!("state {} has no action {}", name(state), quoted(record.action)))?;
        check_possible(model, reference, [state, pair, next], &record)?;

        let number = match record.episode {
            Some(label) => *numbers.entry(label.to_owned()).or_insert(episodes.len()),
            None => {
                let open =
                    |last: &Episode| Some(last.steps.len()) != horizon && !model.is_terminal(last.end());
                episodes.len() - usize::from(episodes.last().is_some_and(open))
            }
        };
        if number == episodes.len() {
            episodes.push(Episode::default());
        } else if let Episode { line, .. } = episodes[number]
            && let end = episodes[number].end()
            && end != state
        {
            let hint =
                if record.episode.is_some() { "" } else { "; an 'episode' column tells episodes apart" };
            return Err(format!(
                "the step starts in {}, but line {line} led to {}{hint}",
                name(state),
                name(end)
            ));
        }
        if let Some(horizon) = horizon.filter(|&horizon| horizon == episodes[number].steps.len()) {
            return Err(format!("the episode has more steps than the horizon of {horizon}"));
        }
        episodes[number].steps.push((state, model.action(pair), next));
        episodes[number].line = record.line;
        Ok(())
    })?;

    let horizon = horizon.unwrap_or_else(|| episodes.iter().map(|e| e.steps.len()).fold(0, usize::max));
    if let Some(short) = episodes.iter().find(|e| e.steps.len() < horizon && !model.is_terminal(e.end())) {
        let (steps, end) = (short.steps.len(), name(short.end()));
        let cause =
            format!("the episode stops after {steps} of {horizon} steps in {end}, which is not terminal");
        return Err(blame(Fault::at(short.line, cause)));
    }
    let episodes = episodes.into_iter().map(|episode| episode.steps).collect();
    Ok(Trajectories { episodes, horizon, ignored_columns: log.ignored_columns })
}

#[derive(Default)]
struct Episode {
    steps: Vec<(usize, usize, usize)>,
    /// The line of the last step.
    line: u64,
}

impl Episode {
    fn end(&self) -> usize {
        self.steps[self.steps.len() - 1].2
    }
}

fn check_possible(
    model: &Model,
    reference: &DecisionRule,
    [state, pair, next]: [usize; 3],
    record: &LogRecord<'_>,
) -> Result<(), String> {
    let cause = if !reference.pairs(model, state).any(|(played, _)| played == pair) {
        "the reference policy never takes this action".to_owned()
    } else if model.transition(pair, next).is_none() {
        format!("the next state {} is outside the support", quoted(&model.states().get(next)))
    } else if record.terminated && !model.is_terminal(next) {
        format!(
            "the step is marked terminated, but {} is not a terminal state",
            quoted(&model.states().get(next))
        )
    } else {
        return Ok(());
    };
    Err(format!("{}: {cause}", model.place(pair)))
}
