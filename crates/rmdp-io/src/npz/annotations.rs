//! The optional arrays of every layout: direction, names, start, geometry and labels.

use std::collections::BTreeMap;
use std::io;

use ndarray::Ix2;
use rmdp_core::model::{Geometry, Metric, Parts};
use rmdp_core::{Model, Names, Objective, Start};

use super::reader::{Reader, fault};
use super::writer::Writer;
use crate::ModelFile;
use crate::error::Fault;
use crate::model_file::METRICS;

const INITIAL_PROBABILITIES: &str = "initial_probabilities";
const ARBITRARY_IDS: &str = "arbitrary_ids";

/// `None` is a model whose user chooses.
const OBJECTIVES: [(&str, Option<Objective>); 3] =
    [("minimize", Some(Objective::Minimize)), ("maximize", Some(Objective::Maximize)), ("either", None)];

/// The objective, and whether anyone gave it. An archive that does not say holds rewards.
pub(super) fn objective(archive: &mut Reader, wanted: Option<Objective>) -> Result<(Objective, bool), Fault> {
    let stated = archive.optional("objective", |archive, name| archive.choice(name, &OBJECTIVES))?;
    match (stated.unwrap_or(Some(Objective::Maximize)), wanted) {
        (None, wanted) => Ok((wanted.unwrap_or_default(), wanted.is_some())),
        (Some(Objective::Minimize), Some(Objective::Maximize)) => {
            Err(Fault::whole("the archive holds costs, which are minimised and cannot be maximised"))
        }
        (Some(Objective::Maximize), Some(Objective::Minimize)) => {
            Err(Fault::whole("the archive holds rewards, which are maximised and cannot be minimised"))
        }
        (Some(stated), _) => Ok((stated, true)),
    }
}

/// Completes and validates `parts`, whose states and actions are numbered.
pub(super) fn read(archive: &mut Reader, mut parts: Parts, directed: bool) -> Result<ModelFile, Fault> {
    if let Some(names) = archive.optional("state_names", Reader::texts)? {
        if names.len() != parts.states.len() {
            let cause = format!("it has {} names for {} states", names.len(), parts.states.len());
            return Err(fault("state_names", cause));
        }
        parts.states = Names::Listed(names);
    }
    if let Some(names) = archive.optional("action_names", Reader::texts)? {
        parts.actions = Names::Listed(names);
    }
    parts.start = start(archive, parts.states.len())?;
    if let Some(points) = archive.optional("coordinates", Reader::array::<f64, Ix2>)? {
        let metric = archive.optional("metric", |archive, name| archive.choice(name, &METRICS))?;
        let coordinates = points.iter().copied().collect();
        let geometry = Geometry::new(points.ncols(), coordinates, metric.unwrap_or(Metric::Euclidean));
        parts.geometry = Some(geometry.map_err(|error| fault("coordinates", error))?);
    }
    let model = Model::try_from(parts).map_err(Fault::whole)?;
    let arbitrary_ids = archive.optional(ARBITRARY_IDS, Reader::index)?.is_some_and(|flag| flag != 0);
    let mut file = ModelFile { directed, arbitrary_ids, ..ModelFile::new(model) };
    file.labels.extend(labels(archive, file.model.state_count())?);
    Ok(file)
}

fn start(archive: &mut Reader, states: usize) -> Result<Option<Start>, Fault> {
    match archive.optional::<Vec<f64>>(INITIAL_PROBABILITIES, Reader::vector)? {
        None => Ok(archive.optional("initial_state", Reader::index)?.map(Start::from)),
        Some(given) if given.len() != states => {
            Err(fault(INITIAL_PROBABILITIES, format!("it has {} entries for {states} states", given.len())))
        }
        Some(given) => Start::new(given.into_iter().enumerate())
            .map(Some)
            .map_err(|error| fault(INITIAL_PROBABILITIES, error)),
    }
}

fn labels(archive: &mut Reader, state_count: usize) -> Result<BTreeMap<String, Vec<usize>>, Fault> {
    let mut labels = BTreeMap::new();
    let Some(names) = archive.optional("label_names", Reader::texts)? else { return Ok(labels) };
    let (starts, states) = (archive.vector::<usize>("label_starts")?, archive.vector("label_states")?);
    let ends = (starts.first(), starts.get(names.len()..));
    if ends != (Some(&0), Some(&[states.len()])) || !starts.is_sorted() {
        return Err(fault("label_starts", "it does not divide 'label_states' among 'label_names'"));
    }
    if let Some(state) = states.iter().find(|&&state| state >= state_count) {
        return Err(fault("label_states", format!("the model has no state {state}")));
    }
    for (name, ends) in names.into_iter().zip(starts.windows(2)) {
        let mut members = states[ends[0]..ends[1]].to_vec();
        members.sort_unstable();
        members.dedup();
        if labels.insert(name, members).is_some() {
            return Err(fault("label_names", "a name is repeated"));
        }
    }
    Ok(labels)
}

pub(super) fn write(archive: &mut Writer<'_>, file: &ModelFile) -> io::Result<()> {
    let parts = file.model.parts();
    archive.text("objective", name_of(&OBJECTIVES, file.directed.then_some(parts.objective)))?;
    for (array, names) in [("state_names", &parts.states), ("action_names", &parts.actions)] {
        if let Names::Listed(names) = names {
            archive.texts(array, names)?;
        }
    }
    match (file.model.initial_state(), &parts.start) {
        (Some(state), _) => archive.index("initial_state", state)?,
        (None, Some(start)) => {
            archive.vector(INITIAL_PROBABILITIES, &start.probabilities(parts.states.len()))?
        }
        (None, None) => {}
    }
    if file.arbitrary_ids {
        archive.index(ARBITRARY_IDS, 1)?;
    }
    if let Some(geometry) = &parts.geometry {
        let points = (0..geometry.state_count()).flat_map(|state| geometry.point(state)).copied();
        archive.numbers("coordinates", &[geometry.state_count(), geometry.dimension()], points)?;
        archive.text("metric", name_of(&METRICS, geometry.metric()))?;
    }
    if !file.labels.is_empty() {
        let (mut starts, mut states) = (vec![0], Vec::new());
        for members in file.labels.values() {
            states.extend(members);
            starts.push(states.len());
        }
        archive.texts("label_names", &file.labels.keys().collect::<Vec<_>>())?;
        archive.indices("label_starts", &starts)?;
        archive.indices("label_states", &states)?;
    }
    Ok(())
}

fn name_of<T: PartialEq>(options: &[(&'static str, T)], value: T) -> &'static str {
    options.iter().find(|(_, option)| *option == value).expect("every value has a name").0
}
