//! A policy's value on each of several whole models, such as posterior samples or experts' estimates.

use std::ops::ControlFlow;

use rmdp_core::model::Parts;
use rmdp_core::sets::{CarriedSet, Scenarios};
use rmdp_core::{Model, Names, Progress};
use rmdp_io::ModelFile;

use crate::Mistake::{Missing, OutOfRange};
use crate::report::summary::headline;
use crate::setting::QUANTILES;
use crate::{Error, GivenPolicy, LoadedModel, Request, message};

/// How to evaluate a policy on each model.
#[derive(Clone, Debug)]
pub struct EnsembleRequest {
    /// The criterion, and any set to put around each model.
    pub request: Request,
    /// The levels of the quantiles, from 0 to 1.
    pub quantiles: Vec<f64>,
}

/// One model's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// That of its file, its scenario, or both.
    pub name: String,
    /// The policy's mean value under the model's start, or else over its states.
    pub value: f64,
    /// How far that may be from the truth, if a bound was reached.
    pub error_bound: Option<f64>,
    /// Whether the evaluation met its tolerance.
    pub converged: bool,
}

/// A policy's values. It displays as a summary and a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    /// What the values are.
    pub description: String,
    /// In the order of the models.
    pub members: Vec<Member>,
    /// The mean of their values.
    pub mean: f64,
    /// Each level with its quantile, which is interpolated linearly between the sorted values.
    pub quantiles: Vec<(f64, f64)>,
}

impl EnsembleRequest {
    /// The default levels.
    pub const QUANTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

    /// Evaluates the policy that `policy_for` gives on each of the named `models`, one at a time. A model that carries
    /// scenarios stands for one model for each, in which a pair with a single candidate always has that.
    ///
    /// # Errors
    /// As [`Request::run`], if a level is out of range, if there is no model, if some pair lacks a scenario, or if the
    /// models do not agree on costs or rewards. The message names the model.
    pub fn run(
        &self,
        models: impl ExactSizeIterator<Item = Result<(String, LoadedModel), Error>>,
        policy_for: impl Fn(&Model) -> Result<GivenPolicy, Error>,
        mut observer: impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send,
    ) -> Result<Ensemble, Error> {
        self.request.check()?;
        let are_levels = self.quantiles.iter().all(|level| (0.0..=1.0).contains(level));
        OutOfRange.unless(are_levels, message!("{} must lie in [0, 1]", QUANTILES))?;
        let (is_alone, mut members, mut first) = (models.len() == 1, Vec::new(), None);
        for model in models {
            let (source, loaded) = model?;
            let within = |error: Error| {
                if error.is_usage() {
                    error
                } else {
                    Error::Input(message!("{}: {}", &*source, error.message()))
                }
            };
            let policy = policy_for(&loaded.file.model).map_err(within)?;
            for whole in whole_models(&loaded.file).map_err(within)? {
                let (scenario, file) = whole.map_err(within)?;
                let answer = self.request.run(
                    LoadedModel {
                        file,
                        builtin: loaded.builtin.clone(),
                        generated: loaded.generated.clone(),
                    },
                    Some(&policy),
                    &mut observer,
                );
                let (task, solution) = answer.map(|answer| (answer.task, answer.solution)).map_err(within)?;
                let description = || format!("{}, {}", headline(&task), task.overall_description());
                let (objective, _) = first.get_or_insert_with(|| (task.model.objective(), description()));
                if *objective != task.model.objective() {
                    return Err(within(Error::Input("one model has costs, and another rewards".into())));
                }
                let name = match scenario {
                    Some(scenario) if is_alone => scenario,
                    Some(scenario) => format!("{source}: {scenario}"),
                    None => source.clone(),
                };
                let (value, error_bound, converged) =
                    (task.overall(&solution.values), solution.error_bound, solution.converged());
                members.push(Member { name, value, error_bound, converged });
            }
        }
        let (_, description) = first.ok_or_else(|| Missing.error("give at least one model"))?;
        let mut values: Vec<f64> = members.iter().map(|member| member.value).collect();
        values.sort_by(f64::total_cmp);
        let quantiles = self.quantiles.iter().map(|&level| (level, quantile(&values, level))).collect();
        Ok(Ensemble {
            description,
            mean: values.iter().sum::<f64>() / values.len() as f64,
            quantiles,
            members,
        })
    }
}

fn quantile(sorted: &[f64], level: f64) -> f64 {
    let place = level * (sorted.len() - 1) as f64;
    match [place.floor(), place.ceil()].map(|index| sorted[index as usize]) {
        [below, above] if below == above => below,
        [below, above] => (1.0 - place.fract()) * below + place.fract() * above,
    }
}

/// A model, with the name of any scenario that it is.
type Whole = Result<(Option<String>, ModelFile), Error>;

fn whole_models(file: &ModelFile) -> Result<Box<dyn Iterator<Item = Whole> + '_>, Error> {
    let Some(CarriedSet::Scenarios(set)) = &file.set else {
        return Ok(Box::new(std::iter::once(Ok((None, file.clone())))));
    };
    let (model, names) = (&file.model, file.scenario_names.clone().unwrap_or(Names::Numbered(set.most())));
    if let Some(pair) =
        (0..model.pair_count()).find(|&pair| ![1, names.len()].contains(&set.candidates(pair).len()))
    {
        let (place, own, all) = (model.place(pair), set.candidates(pair).len(), names.len());
        return Err(Error::Input(
            format!("{place} has {own} of the {all} scenarios, so they are not whole models").into(),
        ));
    }
    let rest = ModelFile { set: None, scenario_names: None, ..file.clone() };
    Ok(Box::new((0..names.len()).map(move |index| {
        let model = scenario(model, set, index).map_err(rmdp_planning::PlanError::from)?;
        Ok((Some(names.get(index).into_owned()), ModelFile { model, ..rest.clone() }))
    })))
}

fn scenario(model: &Model, set: &Scenarios, index: usize) -> Result<Model, rmdp_core::ModelError> {
    let row = |pair| set.candidates(pair).nth(index).or_else(|| set.candidates(pair).next());
    let probabilities = (0..model.pair_count()).filter_map(row).flatten().copied().collect();
    Parts { probabilities, ..model.parts().clone() }.try_into()
}
