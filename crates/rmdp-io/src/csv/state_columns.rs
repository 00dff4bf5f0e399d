//! The columns of a model table that describe a state rather than a transition: where play starts,
//! and where the state lies. One row for each state is enough, and the others may be blank.
//!
//! A terminal state has no rows, so each column has a twin, `next_…`, that describes the next state.

use std::io;

use foldhash::HashMap;
use rmdp_core::memory::{ensure_fits, reserve};
use rmdp_core::model::{Geometry, Metric, Parts};
use rmdp_core::{Model, Names, Start};

use crate::ModelFile;
use crate::error::{Fault, quoted};
use crate::model_file::{METRICS, twins};
use crate::table::{self, Header, Table, Writer};

/// The prefixes of the columns that describe the state, and the next state.
const SIDES: [&str; 2] = ["", "next_"];
const INITIAL: &str = "initial";
const METRIC: &str = "metric";

/// What a column says of a state: 0 for its probability of starting, and from 1 its coordinates.
type Quantity = usize;

fn title(side: usize, quantity: Quantity) -> String {
    match quantity {
        0 => format!("{}{INITIAL}", SIDES[side]),
        axis => format!("{}coordinate_{axis}", SIDES[side]),
    }
}

pub(super) struct StateColumns {
    /// Each as `(column, side, quantity)`.
    numbers: Vec<(usize, usize, Quantity)>,
    metric: Option<usize>,
}

impl StateColumns {
    pub fn of(header: &Header) -> Result<Self, Fault> {
        let mut numbers = Vec::new();
        for quantity in 0.. {
            let before = numbers.len();
            for side in 0..SIDES.len() {
                numbers
                    .extend(header.find(&[&title(side, quantity)])?.map(|column| (column, side, quantity)));
            }
            if quantity > 0 && numbers.len() == before {
                break;
            }
        }
        let has_points = numbers.iter().any(|&(.., quantity)| quantity > 0);
        Ok(Self { numbers, metric: if has_points { header.find(&[METRIC])? } else { None } })
    }

    pub fn columns(&self) -> Vec<usize> {
        self.numbers.iter().map(|&(column, ..)| column).chain(self.metric).collect()
    }

    /// Adds what the current row says of its state and its next state, which have these `codes`.
    pub fn read(&self, table: &mut Table<'_>, codes: [u32; 2], facts: &mut StateFacts) -> Result<(), Fault> {
        for &(column, side, quantity) in &self.numbers {
            facts.quantities = facts.quantities.max(quantity + 1);
            let number = match table::truth(table.cell(column)) {
                _ if table.is_blank(column) => continue,
                Ok(flag) if quantity == 0 => f64::from(flag),
                _ => table.number(column)?,
            };
            reserve("the model", &mut facts.entries, 1).map_err(Fault::whole)?;
            facts.entries.push((codes[side], quantity, number, table.line()));
        }
        if let Some(name) = self.metric.map(|column| table.cell(column)).filter(|name| !name.is_empty()) {
            let known = METRICS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            match known.filter(|&(_, metric)| *facts.metric.get_or_insert(metric) == metric) {
                Some(_) => {}
                None => {
                    return Err(
                        table.fault("the metric is 'euclidean' or 'manhattan', the same in every row")
                    );
                }
            }
        }
        Ok(())
    }
}

/// What the rows have said of their states, by code.
#[derive(Default)]
pub(super) struct StateFacts {
    /// Each as `(state, quantity, number, line)`.
    entries: Vec<(u32, Quantity, f64, u64)>,
    quantities: usize,
    metric: Option<Metric>,
}

/// The same by index: every quantity of the first state, then those of the next.
pub(super) struct StateTable {
    numbers: Vec<Option<f64>>,
    quantities: usize,
    metric: Metric,
}

impl StateFacts {
    pub fn by_index(self, index: impl Fn(u32) -> u32, states: &Names) -> Result<StateTable, Fault> {
        let Self { entries, quantities, metric } = self;
        ensure_fits("the model", 16.0 * quantities as f64 * states.len() as f64).map_err(Fault::whole)?;
        let mut numbers = vec![None; quantities * states.len()];
        for (code, quantity, number, line) in entries {
            let state = index(code) as usize;
            if let Some(other) =
                numbers[state * quantities + quantity].replace(number).filter(|&x| x != number)
            {
                let (state, title) = (quoted(&states.get(state)), quoted(&title(0, quantity)));
                return Err(Fault::at(
                    line,
                    format!("{title} of state {state} is {number} here, and {other} above"),
                ));
            }
        }
        Ok(StateTable { numbers, quantities, metric: metric.unwrap_or(Metric::Euclidean) })
    }
}

impl StateTable {
    pub fn added_to(self, mut file: ModelFile) -> Result<ModelFile, Fault> {
        let Self { numbers, quantities, metric } = self;
        if quantities > 1 {
            let originals: HashMap<_, _> = twins(file.model.states()).into_iter().collect();
            let point = |state: usize| {
                let is_added = state * quantities >= numbers.len();
                let state = originals.get(&state).copied().filter(|_| is_added).unwrap_or(state);
                let given = numbers.get(state * quantities + 1..(state + 1) * quantities);
                let point = given.and_then(|given| given.iter().copied().collect::<Option<Vec<_>>>());
                let name = || quoted(&file.model.states().get(state));
                point.ok_or_else(|| Fault::whole(format!("state {} lacks a coordinate", name())))
            };
            let points = (0..file.model.state_count()).map(point).collect::<Result<Vec<_>, _>>()?;
            let geometry =
                Some(Geometry::new(quantities - 1, points.concat(), metric).map_err(Fault::whole)?);
            file.model = Parts { geometry, ..file.model.into_parts() }.try_into().map_err(Fault::whole)?;
        }
        let initial = numbers.iter().step_by(quantities.max(1)).enumerate();
        let entries: Vec<_> = initial.filter_map(|(state, &number)| Some((state, number?))).collect();
        if entries.is_empty() {
            return Ok(file);
        }
        let flagged: Vec<_> = entries.iter().filter(|(_, p)| *p != 0.0).map(|&(state, _)| state).collect();
        let uniform = Start::uniform(&flagged).filter(|_| entries.iter().all(|&(_, p)| p == 0.0 || p == 1.0));
        let start = uniform.map_or_else(|| Start::new(entries), Ok);
        let started = start.and_then(|start| file.with_start(start));
        started.map_err(|error| Fault::whole(format!("the '{INITIAL}' column: {error}")))
    }
}

/// Writes what a model says of each state, in the first row that can describe it.
pub(super) struct StateWriter<'a> {
    model: &'a Model,
    initial: Vec<f64>,
    /// Each as `(side, quantity)`.
    columns: Vec<(usize, Quantity)>,
    described: Vec<bool>,
    /// Until it is written.
    metric: Option<Metric>,
}

impl<'a> StateWriter<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (states, geometry) = (model.state_count(), model.parts().geometry.as_ref());
        let initial = model.start().map_or(Vec::new(), |start| start.probabilities(states));
        let mut columns = Vec::new();
        for side in 0..SIDES.len() {
            let own = || (0..states).filter(|&state| usize::from(model.is_terminal(state)) == side);
            let starts = own().any(|state| initial.get(state).is_some_and(|&p| p > 0.0));
            let dimension = geometry.filter(|_| own().next().is_some()).map_or(0, Geometry::dimension);
            columns.extend((usize::from(!starts)..=dimension).map(|quantity| (side, quantity)));
        }
        Self {
            model,
            initial,
            columns,
            described: vec![false; states],
            metric: geometry.map(Geometry::metric),
        }
    }

    pub fn titles(&self) -> impl Iterator<Item = String> {
        let numbers = self.columns.iter().map(|&(side, quantity)| title(side, quantity));
        numbers.chain(self.metric.map(|_| METRIC.to_owned()))
    }

    /// Writes the cells of a row with this state and next state.
    pub fn write(&mut self, out: &mut Writer<'_>, states: [usize; 2]) -> io::Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        let fresh = [0, 1].map(|side| {
            usize::from(self.model.is_terminal(states[side])) == side
                && !std::mem::replace(&mut self.described[states[side]], true)
        });
        let geometry = self.model.parts().geometry.as_ref();
        for &(side, quantity) in &self.columns {
            let number = match quantity {
                0 => Some(self.initial[states[side]]).filter(|&probability| probability > 0.0),
                axis => geometry.map(|geometry| geometry.point(states[side])[axis - 1]),
            };
            out.optional(number.filter(|_| fresh[side]))?;
        }
        if geometry.is_some() {
            let metric = self.metric.take();
            out.word(
                METRICS.into_iter().find(|&(_, known)| Some(known) == metric).map_or("", |(name, _)| name),
            )?;
        }
        Ok(())
    }
}
