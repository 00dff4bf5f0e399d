//! A question about a model, and the checks that it must pass.

use rmdp_core::sets::{CarriedSet, Family, Support};
use rmdp_core::{Model, UncertaintySet};
use rmdp_io::ModelFile;
use rmdp_planning::{Criterion, Nature};
use std::sync::Arc;

use crate::Mistake::{Inapplicable, Missing};
use crate::criterion::CriterionOptions;
use crate::error::Error;
use crate::loaded::LoadedModel;
use crate::message;
use crate::set::SetOptions;
use crate::set_choice::SetChoice;
use crate::setting::{
    AVERAGE, COORDINATES, DISCOUNT, EXPECTED_COSTS, HORIZON, IGNORE, MAXIMIZE, MINIMIZE, REACH, RECTANGULAR,
    TERMINAL_VALUES, TOTAL, UNTIL, WARM_START, WORST_CASE,
};
use crate::solver::SolverOptions;
use crate::task::Task;

/// What to compute about a model, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// What the agent optimises.
    pub criterion: CriterionOptions,
    /// What nature may do.
    pub set: SetOptions,
    /// How to solve, and when to stop.
    pub solver: SolverOptions,
}

impl From<CriterionOptions> for Request {
    fn from(criterion: CriterionOptions) -> Self {
        Self { criterion, ..Self::default() }
    }
}

impl Request {
    /// For the total in which step `t` weighs `discount` to the power of `t`.
    pub fn discounted(discount: f64) -> Self {
        CriterionOptions { discount: Some(discount), ..CriterionOptions::default() }.into()
    }

    /// For the total of this many `steps`.
    pub fn horizon(steps: usize) -> Self {
        CriterionOptions { horizon: Some(steps), ..CriterionOptions::default() }.into()
    }

    /// For the long-run payoff per step.
    pub fn average() -> Self {
        CriterionOptions { average: true, ..CriterionOptions::default() }.into()
    }

    /// The same request under this set, in place of any that the model carries.
    #[must_use]
    pub fn with_set(mut self, choice: SetChoice) -> Self {
        self.set.choice = Some(choice);
        self
    }

    /// Checks all that can be checked without a model.
    ///
    /// # Errors
    /// If an option is missing, out of range, or does not apply.
    pub fn check(&self) -> Result<(), Error> {
        let criterion = self.criterion.criterion()?;
        Inapplicable.unless(
            !(criterion.is_stopping() && self.set.shares_radius()),
            message!("{} does not apply with {}, {} or {}", RECTANGULAR.to("s"), REACH, UNTIL, TOTAL),
        )?;
        Inapplicable.unless(
            !(self.criterion.reach.is_some() && self.set.expected_costs),
            message!("{} does not apply with {}, which counts no payoffs", EXPECTED_COSTS, REACH),
        )?;
        self.solver.check(criterion)?;
        self.set.check()
    }

    /// Checks that nature's response under this criterion is a model.
    ///
    /// # Errors
    /// With a horizon.
    pub fn check_worst_case(&self) -> Result<(), Error> {
        Inapplicable.unless(
            self.criterion.horizon.is_none(),
            message!("{} does not apply with {}, where nature's choice varies by step", WORST_CASE, HORIZON),
        )
    }

    /// Builds the set around a model.
    ///
    /// # Errors
    /// As [`check`](Self::check), if the set or the criterion does not fit the model, a target is
    /// unknown, or the answer depends on something that the file does not say.
    pub fn prepare(&self, model: impl Into<LoadedModel>) -> Result<Task, Error> {
        self.check()?;
        let loaded = model.into();
        let criterion = self.criterion.criterion_for(&loaded)?;
        self.check_file(&loaded.file, &criterion)?;
        self.check_direction(&loaded.file)?;
        let [terminal_values, warm_start] =
            [(TERMINAL_VALUES, &self.criterion.terminal_values), (WARM_START, &self.solver.warm_start)].map(
                |(setting, values)| {
                    values.as_ref().map(|values| values.of(setting, &loaded.file.model)).transpose()
                },
            );
        let (mut terminal_values, mut unpaid) = (terminal_values?, Vec::new());
        if let Some(values) = &mut terminal_values {
            unpaid.extend(
                loaded.file.endings().iter().filter(|&&ending| std::mem::take(&mut values[ending]) != 0.0),
            );
        }
        let LoadedModel {
            file: ModelFile { model, set: carried, rewards, ignored_columns, .. },
            builtin,
            generated,
        } = loaded;
        let model = if self.set.expected_costs { model.with_expected_costs() } else { model };
        let generated =
            generated.map(|own| if self.set.expected_costs { own.with_expected_costs() } else { own });
        let (set, set_description) = self.build_set(&model, carried)?;
        Ok(Task {
            target_description: self.criterion.target_description(&model),
            rewards: if self.criterion.reach.is_some() { Vec::new() } else { rewards },
            nature: if self.set.optimistic { Nature::Helpful } else { Nature::Adverse },
            warm_start: warm_start?,
            model,
            generated,
            builtin,
            ignored_columns,
            set,
            set_description,
            criterion,
            terminal_values,
            unpaid,
        })
    }

    /// Checks that the file says what the question needs, and nothing that the question would drop.
    fn check_file(&self, file: &ModelFile, criterion: &Criterion) -> Result<(), Error> {
        if let Some(doubt) = file.payoff_doubt().filter(|_| self.criterion.reach.is_none()) {
            return Err(Missing.error(doubt));
        }
        Missing.unless(
            file.model.last_step().is_none() || criterion.horizon().is_some(),
            message!("the model's rows depend on the 'step', so it needs {}", HORIZON),
        )?;
        Inapplicable.unless(
            file.model.durations().is_none() || (self.criterion.discount.is_none() && criterion.horizon().is_none()),
            message!(
                "the model has a 'duration' for each pair, which {} and {} would not count: use {}, or {} if every \
                 step counts alike",
                DISCOUNT, HORIZON, AVERAGE, IGNORE.to("duration"),
            ),
        )?;
        if let Some(longest) = file.longest_horizon.filter(|&longest| criterion.horizon() > Some(longest)) {
            return Err(Error::Input(message!(
                "at step {} some pair has only its rows with a blank step, which do not sum to 1: the table covers a \
                 {} of {}",
                longest.to_string(),
                HORIZON,
                longest.to_string(),
            )));
        }
        let has_points = self.set.coordinates.is_some() || file.model.parts().geometry.is_some();
        Missing.unless(
            !(self.set.family() == Some(Family::Wasserstein) && file.arbitrary_ids) || has_points,
            message!(
                "a wasserstein set needs distances, and this format's state numbers are none: give {}",
                COORDINATES
            ),
        )
    }

    /// The direction matters as soon as the agent or nature has a choice.
    fn check_direction(&self, file: &ModelFile) -> Result<(), Error> {
        let (directed, cause) = match self.criterion.reach {
            Some(_) => (self.criterion.reach_objective.is_some(), message!("{} needs a direction", REACH)),
            None => (file.directed, "the file does not say whether its payoffs are costs or rewards".into()),
        };
        let is_chain = || (0..file.model.state_count()).all(|state| file.model.pairs(state).len() <= 1);
        Missing.unless(
            directed || !self.is_uncertain(file.set.as_ref()) && is_chain(),
            message!("{}: give {} or {}", cause, MINIMIZE, MAXIMIZE),
        )
    }

    pub(crate) fn is_uncertain(&self, carried: Option<&CarriedSet>) -> bool {
        self.set.choice.as_ref().map_or(carried.is_some(), |choice| !matches!(choice, SetChoice::Nominal))
    }

    /// On full support nature could jump to any goal or sink, so stopping criteria default to listed.
    pub(crate) fn build_set(
        &self,
        model: &Model,
        carried: Option<CarriedSet>,
    ) -> Result<(Arc<dyn UncertaintySet>, String), Error> {
        // A file's own radii keep their support: a fitted set must cover successors that were never seen.
        let own_radii = self.set.choice.is_none() && matches!(carried, Some(CarriedSet::Radii { .. }));
        let listed =
            self.criterion.criterion()?.is_stopping() && !own_radii && self.is_uncertain(carried.as_ref());
        let support = self.set.support.or(listed.then_some(Support::Listed));
        SetOptions { support, ..self.set.clone() }.build(model, carried)
    }
}
