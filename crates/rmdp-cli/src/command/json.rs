//! A solution as one JSON object.

use std::borrow::Cow;
use std::io::{self, Write};

use rmdp::core::{Model, Policy, Stop};
use serde::{Serialize, Serializer};

use rmdp::Answer;
use rmdp::report::text::extremes;

/// Wall-clock time. All work after the validated model exists counts as solving.
#[derive(Clone, Copy, Serialize)]
pub struct Seconds {
    pub load: f64,
    pub solve: f64,
}

#[derive(Serialize)]
pub struct Report<'a> {
    states: Vec<Cow<'a, str>>,
    value: Vec<Number>,
    policy: Vec<Choice<'a>>,
    error_bound: Option<Number>,
    converged: bool,
    iterations: u64,
    pub seconds: Seconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_value: Option<Number>,
    /// The least and the largest value of a state in which play may start.
    #[serde(skip_serializing_if = "Option::is_none")]
    initial_range: Option<[Number; 2]>,
    ignored_columns: &'a [String],
    #[serde(flatten)]
    average: Option<Average<'a>>,
    #[serde(flatten)]
    enclosure: Option<Enclosure>,
}

/// Where each state's true value lies.
#[derive(Serialize)]
struct Enclosure {
    lower: Vec<Number>,
    upper: Vec<Number>,
}

#[derive(Serialize)]
struct Average<'a> {
    bias: &'a [f64],
    /// An interval that holds every state's gain.
    gain_bounds: Option<[f64; 2]>,
}

/// A number, or `"inf"` or `"-inf"`, which JSON lacks. An unknown one is null.
pub struct Number(pub f64);

pub fn numbers(values: &[f64]) -> Vec<Number> {
    values.iter().copied().map(Number).collect()
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_infinite() { serializer.collect_str(&self.0) } else { serializer.serialize_f64(self.0) }
    }
}

/// What the policy does in one state at the first step.
pub struct Choice<'a> {
    model: &'a Model,
    policy: &'a Policy,
    state: usize,
}

pub fn choices<'a>(model: &'a Model, policy: &'a Policy) -> Vec<Choice<'a>> {
    (0..model.state_count()).map(|state| Choice { model, policy, state }).collect()
}

impl Serialize for Choice<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let actions = self.policy.rule(0).into_iter().flat_map(|rule| rule.actions(self.state));
        let mut named = actions.map(|(action, probability)| (self.model.actions().get(action), probability));
        if named.clone().count() > 1 {
            serializer.collect_map(named)
        } else {
            named.next().map(|(name, _)| name).serialize(serializer)
        }
    }
}

pub fn write(out: &mut dyn Write, report: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, report)?;
    writeln!(out)
}

impl<'a> Report<'a> {
    /// That of an `answer` whose input took `load` seconds to read.
    pub fn of(Answer { task, solution, seconds, .. }: &'a Answer, load: f64) -> Self {
        let (model, seconds) = (&task.model, Seconds { load, solve: *seconds });
        Self {
            states: model.states().iter().collect(),
            value: numbers(&solution.values),
            policy: choices(model, &solution.policy),
            error_bound: solution.error_bound.map(Number),
            converged: solution.stop == Stop::Converged,
            iterations: solution.iterations,
            seconds,
            initial_value: task.initial_value(&solution.values).map(Number),
            initial_range: task
                .initial_range(&solution.values)
                .map(|(low, high)| [Number(low), Number(high)]),
            ignored_columns: &task.ignored_columns,
            average: solution.bias.as_deref().map(|bias| {
                let (least, largest) = extremes(&solution.values);
                let widened = |bound: f64| [(least - bound).next_down(), (largest + bound).next_up()];
                Average { bias, gain_bounds: solution.error_bound.map(widened) }
            }),
            enclosure: task.criterion.is_stopping().then(|| {
                let (lower, upper) = task.value_bounds(solution);
                Enclosure { lower: numbers(&lower), upper: numbers(&upper) }
            }),
        }
    }
}
