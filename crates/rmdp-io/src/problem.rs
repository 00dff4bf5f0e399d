//! A small policy-conditioned problem as dense arrays in one JSON object.

use std::fmt::Display;
use std::io::{BufReader, Read};

use rmdp_core::model::SUM_TOLERANCE;
use rmdp_core::{DecisionRule, ModelBuilder, Objective};
use serde_json::Value;

use crate::FeatureFile;
use crate::error::{Error, Fault, quoted};
use crate::source::Source;

/// What a problem's JSON file holds. Each option is a field that it may leave out.
#[derive(Clone, Debug, PartialEq)]
pub struct ProblemFile {
    /// From `states`, `actions`, `support`, `reward` and `features`.
    pub transitions: FeatureFile,
    /// `initial`: the probability of starting in each state.
    pub initial: Vec<f64>,
    /// `reference_policy`.
    pub reference: DecisionRule,
    /// `horizon`: the number of actions taken.
    pub horizon: usize,
    /// `lambda`: the inverse weight of the entropy.
    pub lambda: Option<f64>,
    /// `kappa_hat`: the mean total of each feature over a trajectory.
    pub kappa_hat: Option<Vec<f64>>,
    /// `beta`: how far the features' expectations may lie from `kappa_hat`.
    pub beta: Option<f64>,
    /// Whether `slack_norm` is `l2` rather than `linf`, the default.
    pub euclidean: bool,
}

/// Reads a policy-conditioned problem from JSON. Fields that it does not know are ignored.
///
/// # Errors
/// If the file cannot be read, or a field is missing or malformed. The error names field and index.
pub fn read_problem<'a>(source: impl Into<Source<'a>>) -> Result<ProblemFile, Error> {
    source.into().read_text(parse)
}

fn parse(source: &mut dyn Read) -> Result<ProblemFile, Fault> {
    let json: Value = serde_json::from_reader(BufReader::new(source)).map_err(Fault::whole)?;
    if !json.is_object() {
        return Err(Fault::whole("a problem is one JSON object"));
    }
    let optional = |name: &str| {
        json.get(name).filter(|value| !value.is_null()).map(|value| Field { place: name.to_owned(), value })
    };
    let field = |name| optional(name).ok_or_else(|| Fault::whole(format!("the field '{name}' is missing")));

    let (states, actions) = (field("states")?.count()?, field("actions")?.count()?);
    let initial = field("initial")?.distribution(states, "state")?;
    let rows = field("reference_policy")?.list(states, "state")?.into_iter();
    let rows = rows.map(|row| Ok(row.distribution(actions, "action")?.into_iter().enumerate().collect()));
    let reference =
        DecisionRule::randomized(rows.collect::<Result<Vec<_>, Fault>>()?).map_err(Fault::whole)?;
    let transitions =
        transitions([field("support")?, field("reward")?, field("features")?], states, actions)?;
    let dimension = transitions.feature_names.len();
    let bounded = |name, expected, valid: fn(f64) -> bool| {
        optional(name).map(|field| field.number_that(expected, valid)).transpose()
    };
    Ok(ProblemFile {
        transitions,
        initial,
        reference,
        horizon: field("horizon")?.count()?,
        lambda: bounded("lambda", "a positive number", |lambda| lambda > 0.0)?,
        kappa_hat: optional("kappa_hat").map(|field| field.numbers(dimension, "feature")).transpose()?,
        beta: bounded("beta", "a number from 0 up", |beta| beta >= 0.0)?,
        euclidean: match optional("slack_norm") {
            Some(norm) if norm.value == "l2" => true,
            Some(norm) if norm.value != "linf" => return Err(norm.is_not("\"linf\" or \"l2\"")),
            _ => false,
        },
    })
}

/// The transitions that `support` allows. The other arrays are read only there.
fn transitions(arrays: [Field<'_>; 3], states: usize, actions: usize) -> Result<FeatureFile, Fault> {
    let by_state = side_by_side(&arrays, states, "state")?;
    let mut builder = ModelBuilder::new(states, actions, Objective::Maximize).map_err(Fault::whole)?;
    builder.normalize();
    let (mut features, mut dimension) = (Vec::new(), None);
    for (state, arrays) in by_state.iter().enumerate() {
        for (action, arrays) in side_by_side(arrays, actions, "action")?.iter().enumerate() {
            let before = features.len();
            for (next, [allowed, reward, phi]) in side_by_side(arrays, states, "state")?.iter().enumerate() {
                if !allowed.flag()? {
                    continue;
                }
                let length = phi.value.as_array().map(Vec::len).filter(|&length| length > 0);
                let length = length.ok_or_else(|| phi.is_not("a list of at least one number"))?;
                features.extend(phi.numbers(*dimension.get_or_insert(length), "feature")?);
                builder.transition(state, action, next, 1.0, reward.number()?).map_err(Fault::whole)?;
            }
            if features.len() == before {
                return Err(arrays[0].fault("allows no next state"));
            }
        }
    }
    let feature_names = (0..dimension.unwrap_or(0)).map(|index| index.to_string()).collect();
    Ok(FeatureFile {
        model: builder.build().map_err(Fault::whole)?,
        feature_names,
        features,
        ignored_columns: Vec::new(),
    })
}

/// The entries of three lists, which must each have one for each of `length` things.
fn side_by_side<'a>(
    lists: &[Field<'a>; 3],
    length: usize,
    thing: &str,
) -> Result<Vec<[Field<'a>; 3]>, Fault> {
    let [first, second, third] = lists.each_ref().map(|list| list.list(length, thing));
    Ok(first?.into_iter().zip(second?).zip(third?).map(|((a, b), c)| [a, b, c]).collect())
}

/// A value, and its place as a message names it: `reward[0][1]`.
struct Field<'a> {
    place: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    fn fault(&self, complaint: impl Display) -> Fault {
        Fault::whole(format!("{} {complaint}", self.place))
    }

    fn is_not(&self, expected: &str) -> Fault {
        self.fault(format!("must be {expected}, not {}", quoted(&self.value.to_string())))
    }

    fn number_that(&self, expected: &str, valid: fn(f64) -> bool) -> Result<f64, Fault> {
        self.value.as_f64().filter(|&number| valid(number)).ok_or_else(|| self.is_not(expected))
    }

    fn number(&self) -> Result<f64, Fault> {
        self.number_that("a finite number", f64::is_finite)
    }

    fn count(&self) -> Result<usize, Fault> {
        let valid = |count: f64| count.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(&count);
        Ok(self.number_that("a whole number from 1 to 4294967295", valid)? as usize)
    }

    fn flag(&self) -> Result<bool, Fault> {
        match self.value.as_bool() {
            Some(flag) => Ok(flag),
            None => Ok(self.number_that("0 or 1", |flag| flag == 0.0 || flag == 1.0)? == 1.0),
        }
    }

    fn list(&self, length: usize, thing: &str) -> Result<Vec<Field<'a>>, Fault> {
        let entries = self.value.as_array().ok_or_else(|| self.is_not("a list"))?;
        if entries.len() != length {
            return Err(
                self.fault(format!("has length {}, and needs {length}: one for each {thing}", entries.len()))
            );
        }
        let entry = |(index, value)| Field { place: format!("{}[{index}]", self.place), value };
        Ok(entries.iter().enumerate().map(entry).collect())
    }

    fn numbers(&self, length: usize, thing: &str) -> Result<Vec<f64>, Fault> {
        self.list(length, thing)?.iter().map(Field::number).collect()
    }

    fn distribution(&self, length: usize, thing: &str) -> Result<Vec<f64>, Fault> {
        let entries = self.list(length, thing)?;
        let entries = entries.iter().map(|entry| entry.number_that("a probability", |p| p >= 0.0));
        let probabilities = entries.collect::<Result<Vec<_>, _>>()?;
        let sum: f64 = probabilities.iter().sum();
        if (sum - 1.0).abs() > SUM_TOLERANCE {
            return Err(self.fault(format!("sums to {sum}, not 1")));
        }
        Ok(probabilities.iter().map(|p| p / sum).collect())
    }
}
