//! Writing a model as a table of transitions.

use std::io;

use foldhash::HashSet;
use rmdp_core::model::Costs;
use rmdp_core::sets::{CarriedSet, Extent};
use rmdp_core::{Model, Names, UncertaintySet};

use super::state_columns::StateWriter;
use super::{ACTION, DURATION, NEXT_STATE, OUTCOME, PROBABILITY, STATE, STEP, TERMINATED, payoff_title};
use crate::ModelFile;
use crate::labels::integer;
use crate::table::Writer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Row {
    state: usize,
    action: usize,
    target: usize,
    /// The pair and the transition. `None` in a row that is there only to mention its state.
    place: Option<(usize, usize)>,
}

struct ModelWriter<'a> {
    out: Writer<'a>,
    model: &'a Model,
    set: Option<&'a CarriedSet>,
    /// The states that end an episode, ascending, if there is a `terminated` column.
    endings: Option<&'a [usize]>,
    states: StateWriter<'a>,
}

pub(crate) fn write_model<'a>(out: Writer<'a>, file: &'a ModelFile) -> io::Result<()> {
    let (model, set) = (&file.model, file.set.as_ref());
    let set_titles = match set {
        None => Vec::new(),
        Some(CarriedSet::Interval(_)) => vec!["lower".to_owned(), "upper".to_owned()],
        Some(CarriedSet::Radii { family, .. }) => vec![format!("{}_radius", family.name())],
        Some(CarriedSet::Scenarios(set)) if set.extent() == Extent::Unknown => {
            return Err(io::Error::other(
                "a table's nominal rows are the mean of its scenarios, and these are not",
            ));
        }
        Some(CarriedSet::Scenarios(_)) => vec![OUTCOME[0].to_owned()],
    };
    let endings =
        Some(file.endings()).filter(|endings| !endings.is_empty() || isolated(model).next().is_some());
    let mut writer = ModelWriter { out, model, set, endings, states: StateWriter::new(model) };

    let usual = [STATE[0], ACTION[0], NEXT_STATE[0], PROBABILITY[0], payoff_title(model.objective())];
    let of_time = [
        model.last_step().map(|_| STEP[0]),
        model.durations().map(|_| DURATION[0]),
        endings.map(|_| TERMINATED[0]),
    ];
    let of_states: Vec<_> = writer.states.titles().collect();
    let titles =
        usual.into_iter().chain(set_titles.iter().map(String::as_str)).chain(of_time.into_iter().flatten());
    writer.out.header(titles.chain(of_states.iter().map(String::as_str)))?;

    let first = introductions(model).unwrap_or_default();
    let written: HashSet<_> = first.iter().copied().collect();
    first
        .into_iter()
        .chain(rows(model).filter(|row| !written.contains(row)))
        .try_for_each(|row| writer.write(row))
}

impl ModelWriter<'_> {
    fn write(&mut self, row: Row) -> io::Result<()> {
        let Some((pair, at)) = row.place else { return self.line(row, 1.0, 0) };
        let nominal = self.model.parts().probabilities[at];
        let Some(CarriedSet::Scenarios(scenarios)) = self.set else { return self.line(row, nominal, 0) };
        // A line for each scenario in which the transition can happen, or else one that keeps it listed.
        for (scenario, candidate) in scenarios.candidates(pair).enumerate() {
            let probability = candidate[at - self.model.transitions(pair).start];
            if probability > 0.0 || (scenario == 0 && nominal == 0.0) {
                self.line(row, probability, scenario)?;
            }
        }
        Ok(())
    }

    fn line(&mut self, row: Row, probability: f64, scenario: usize) -> io::Result<()> {
        let (out, model, (pair, at)) = (&mut self.out, self.model, row.place.unzip());
        let cost = row.place.map_or(0.0, |(pair, at)| match &model.parts().costs {
            Costs::PerPair(costs) => costs[pair],
            Costs::PerTransition(costs) => costs[at],
        });
        out.name(model.states(), row.state)?;
        out.name(model.actions(), row.action)?;
        out.name(model.states(), row.target)?;
        out.number(probability)?;
        out.number(model.objective().signed(cost))?;
        match self.set {
            None => {}
            Some(CarriedSet::Interval(interval)) => {
                out.number(at.map_or(1.0, |at| interval.lower()[at]))?;
                out.number(at.map_or(1.0, |at| interval.upper()[at]))?;
            }
            Some(CarriedSet::Radii { radii, .. }) => out.optional(pair.map(|pair| radii[pair]))?,
            Some(CarriedSet::Scenarios(_)) => out.number(scenario as f64)?,
        }
        if model.last_step().is_some() {
            out.optional(pair.and_then(|pair| model.step(pair)).map(|step| step as f64))?;
        }
        if let Some(durations) = model.durations() {
            out.optional(pair.map(|pair| durations[pair]))?;
        }
        if let Some(endings) = self.endings {
            out.number(f64::from(pair.is_none() || endings.binary_search(&row.target).is_ok()))?;
        }
        self.states.write(out, [row.state, row.target])?;
        out.end_row()
    }
}

/// The terminal states that no transition reaches, and that would so vanish from the file.
fn isolated(model: &Model) -> impl Iterator<Item = usize> {
    let mut reached = vec![false; model.state_count()];
    model.parts().targets.iter().for_each(|&target| reached[target as usize] = true);
    (0..model.state_count()).filter(move |&state| model.is_terminal(state) && !reached[state])
}

/// The model's transitions in order, and then a terminated loop for each [`isolated`] state.
fn rows(model: &Model) -> impl Iterator<Item = Row> {
    let listed = (0..model.state_count()).flat_map(move |state| {
        model.pairs(state).flat_map(move |pair| {
            let action = model.action(pair);
            let row =
                move |(at, &target)| Row { state, action, target: target as usize, place: Some((pair, at)) };
            model.transitions(pair).zip(model.targets(pair)).map(row)
        })
    });
    listed.chain(isolated(model).map(|state| Row {
        state,
        action: model.action(0),
        target: state,
        place: None,
    }))
}

/// The rows to write first, so that named states and actions first appear in the model's order.
/// `None` if the usual order of rows does that already, or if no order does.
///
/// Writing a row never rules out another, so a greedy search finds an order if there is one.
fn introductions(model: &Model) -> Option<Vec<Row>> {
    // Integers are sorted on reading, so they count as seen from the start.
    let start =
        |names: &Names| if names.iter().all(|name| integer(&name).is_some()) { names.len() } else { 0 };
    let start = (start(model.states()), start(model.actions()));
    let end = (model.state_count(), model.actions().len());
    if start == end {
        return None;
    }
    // How many states and actions have been seen after `row`, unless it skips one.
    let after = |(states, actions): (usize, usize), row: Row| {
        let see = |seen: usize, index: usize| (index <= seen).then_some(seen.max(index + 1));
        Some((see(see(states, row.state)?, row.target)?, see(actions, row.action)?))
    };
    if rows(model).try_fold(start, after).is_some() {
        return None;
    }

    // For each state and each action, the row that needs least else to bring it in. A row from a
    // state to the next one can bring in both.
    let (mut for_state, mut for_two, mut for_action) =
        (vec![None; end.0], vec![None; end.0], vec![None; end.1]);
    let offer = |best: &mut Option<(usize, Row)>, needs: usize, row: Row| {
        if best.is_none_or(|(least, _)| needs < least) {
            *best = Some((needs, row));
        }
    };
    for row in rows(model) {
        let (last_state, action) = (row.state.max(row.target), row.action);
        offer(&mut for_state[last_state], action, row);
        offer(&mut for_action[action], last_state, row);
        if row.target == row.state + 1 {
            offer(&mut for_two[row.state], action, row);
        }
    }
    let (mut seen, mut first) = (start, Vec::new());
    while seen.0 < end.0 || for_action[seen.1..].iter().any(Option::is_some) {
        let offers = [for_action.get(seen.1), for_state.get(seen.0), for_two.get(seen.0)];
        let mut offers = offers.into_iter().flatten().flatten();
        let (next, row) = offers.find_map(|&(_, row)| Some((after(seen, row)?, row)))?;
        seen = next;
        first.push(row);
    }
    Some(first)
}
