//! Our own layout: the model's compressed rows as they lie in memory, and its set.

use std::io;

use rmdp_core::memory::ensure_fits;
use rmdp_core::model::{Costs, Parts, Timing};
use rmdp_core::sets::{CarriedSet, Family, Interval, Scenarios};
use rmdp_core::{Model, ModelError, Objective};

use super::annotations;
use super::reader::{Reader, fault};
use super::writer::Writer;
use crate::error::Fault;
use crate::{ModelFile, ReadOptions};

pub(super) const VERSION_ARRAY: &str = "rmdp_version";
/// A model is written in the [oldest version](Model::format_version) that holds it.
const LATEST_VERSION: usize = 2;

pub(super) fn read(archive: &mut Reader, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let version = archive.index(VERSION_ARRAY)?;
    if !(1..=LATEST_VERSION).contains(&version) {
        return Err(Fault::whole(format!(
            "the layout has version {version}, and this rmdp reads 1 to {LATEST_VERSION}"
        )));
    }
    let (objective, directed) = annotations::objective(archive, options.objective)?;
    let actions = archive.index("action_count")?;
    ensure_fits("a model with this many actions", 8.0 * actions as f64).map_err(Fault::whole)?;
    let pair_starts = archive.vector("pair_starts")?;
    let mut parts = Parts {
        states: pair_starts.len().saturating_sub(1).into(),
        actions: actions.into(),
        pair_starts,
        pair_actions: archive.vector("pair_actions")?,
        row_starts: archive.vector("row_starts")?,
        targets: archive.vector("targets")?,
        probabilities: archive.vector("probabilities")?,
        costs: costs(archive, objective)?,
        objective,
        timing: timing(archive)?,
        start: None,
        geometry: None,
    };
    if options.normalize {
        normalize(&mut parts);
    }
    let mut file = annotations::read(archive, parts, directed)?;
    file.set = set(archive, &file.model)?;
    Ok(file)
}

fn costs(archive: &mut Reader, objective: Objective) -> Result<Costs, Fault> {
    let per_pair = archive.optional("pair_payoffs", Reader::vector)?;
    let per_transition = archive.optional("transition_payoffs", Reader::vector)?;
    let signed = |payoffs: Vec<f64>| payoffs.into_iter().map(|payoff| objective.signed(payoff)).collect();
    match (per_pair, per_transition) {
        (Some(payoffs), None) => Ok(Costs::PerPair(signed(payoffs))),
        (None, Some(payoffs)) => Ok(Costs::PerTransition(signed(payoffs))),
        _ => Err(archive.missing("single array 'pair_payoffs' or 'transition_payoffs'")),
    }
}

fn timing(archive: &mut Reader) -> Result<Timing, Fault> {
    match (
        archive.optional("pair_steps", Reader::vector)?,
        archive.optional("pair_durations", Reader::vector)?,
    ) {
        (None, None) => Ok(Timing::Stationary),
        (Some(steps), None) => Ok(Timing::Steps(steps)),
        (None, Some(durations)) => Ok(Timing::Durations(durations)),
        (Some(_), Some(_)) => Err(Fault::whole(ModelError::StepsAndDurations)),
    }
}

/// Rescales the rows that can be. Validation refuses the rest.
fn normalize(parts: &mut Parts) {
    for ends in parts.row_starts.windows(2) {
        let row = parts.probabilities.get_mut(ends[0]..ends[1]).unwrap_or_default();
        let sum: f64 = row.iter().sum();
        if sum > 0.0 && sum.is_finite() {
            row.iter_mut().for_each(|p| *p /= sum);
        }
    }
}

fn set(archive: &mut Reader, model: &Model) -> Result<Option<CarriedSet>, Fault> {
    let kinds = [["lower", "upper"], ["radius_set", "radii"], ["scenario_counts", "scenario_probabilities"]];
    Ok(Some(match kinds.map(|arrays| arrays.into_iter().any(|name| archive.has(name))) {
        [false, false, false] => return Ok(None),
        [true, false, false] => {
            let interval = Interval::new(model, archive.vector("lower")?, archive.vector("upper")?);
            CarriedSet::Interval(interval.map_err(Fault::whole)?)
        }
        [false, true, false] => {
            let family = archive.choice("radius_set", &Family::ALL.map(|family| (family.name(), family)))?;
            let radii = archive.vector("radii")?;
            if radii.len() != model.pair_count() || !radii.iter().all(|r| (0.0..f64::INFINITY).contains(r)) {
                let cause = format!("it must hold {} finite radii, none negative", model.pair_count());
                return Err(fault("radii", cause));
            }
            CarriedSet::Radii { family, radii }
        }
        [false, false, true] => {
            let counts = archive.vector("scenario_counts")?;
            let scenarios = Scenarios::new(model, &counts, archive.vector("scenario_probabilities")?);
            CarriedSet::Scenarios(scenarios.map_err(Fault::whole)?)
        }
        _ => return Err(Fault::whole("the archive has more than one of intervals, radii and scenarios")),
    }))
}

pub(super) fn write(archive: &mut Writer<'_>, file: &ModelFile) -> io::Result<()> {
    let parts = file.model.parts();
    archive.index(VERSION_ARRAY, file.model.format_version())?;
    archive.index("action_count", parts.actions.len())?;
    archive.indices("pair_starts", &parts.pair_starts)?;
    archive.short_indices("pair_actions", &parts.pair_actions)?;
    archive.indices("row_starts", &parts.row_starts)?;
    archive.short_indices("targets", &parts.targets)?;
    archive.vector("probabilities", &parts.probabilities)?;
    let (name, costs) = match &parts.costs {
        Costs::PerPair(costs) => ("pair_payoffs", costs),
        Costs::PerTransition(costs) => ("transition_payoffs", costs),
    };
    archive.numbers(name, &[costs.len()], costs.iter().map(|&cost| parts.objective.signed(cost)))?;
    match &parts.timing {
        Timing::Stationary => {}
        Timing::Steps(steps) => archive.steps("pair_steps", steps)?,
        Timing::Durations(durations) => archive.vector("pair_durations", durations)?,
    }
    match &file.set {
        None => Ok(()),
        Some(CarriedSet::Interval(interval)) => {
            archive.vector("lower", interval.lower())?;
            archive.vector("upper", interval.upper())
        }
        Some(CarriedSet::Radii { family, radii }) => {
            archive.text("radius_set", family.name())?;
            archive.vector("radii", radii)
        }
        Some(CarriedSet::Scenarios(scenarios)) => {
            let counts = (0..file.model.pair_count()).map(|pair| scenarios.candidates(pair).len());
            archive.indices("scenario_counts", &counts.collect::<Vec<_>>())?;
            archive.vector("scenario_probabilities", scenarios.probabilities())
        }
    }
}
