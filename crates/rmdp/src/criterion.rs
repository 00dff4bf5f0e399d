//! The options that say what the agent optimises.

use rmdp_core::{Model, Objective};
use rmdp_planning::{Criterion, Offset};

use crate::Mistake::{Inapplicable, Missing, OutOfRange, Unknown};
use crate::error::Error;
use crate::input::StateValues;
use crate::loaded::{LoadedModel, Selector};
use crate::message;
use crate::model::ModelOptions;
use crate::setting::{
    AVERAGE, AVOID, DISCOUNT, HORIZON, OFFSET, REACH, REWARDS, TERMINAL_VALUES, TOTAL, UNTIL,
};

/// What the agent optimises: one of a discount, a horizon, `average`, `reach`, `until` and `total`.
#[derive(Clone, Debug, Default)]
pub struct CriterionOptions {
    /// Step `t` weighs this to the power of `t`, for ever or up to the horizon.
    pub discount: Option<f64>,
    /// The number of steps that count.
    pub horizon: Option<usize>,
    /// What each state pays at the end of the horizon.
    pub terminal_values: Option<StateValues>,
    /// The long-run payoff per step or unit of time.
    pub average: bool,
    /// Where the bias is 0. The default is the first state.
    pub offset: Option<BiasOrigin>,
    /// The probability of reaching these states, within the horizon if there is one.
    pub reach: Option<Vec<Selector>>,
    /// The states that must not be entered before those.
    pub avoid: Option<Vec<Selector>>,
    /// Whether that probability should be low or high.
    pub reach_objective: Option<Objective>,
    /// The total until these states. Missing them makes it infinite.
    pub until: Option<Vec<Selector>>,
    /// The total until a terminal state.
    pub total: bool,
}

/// What the bias is measured from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BiasOrigin {
    /// Its mean over the states.
    Mean,
    /// One state.
    State(Selector),
}

impl CriterionOptions {
    /// Under `reach`, takes over the direction from `source`. It is then the probability's, and the
    /// model's payoffs, which play no part, can neither contradict it nor be missed.
    ///
    /// # Errors
    /// If `source` chooses among payoffs that play no part.
    pub fn claim_direction(&mut self, source: &mut ModelOptions) -> Result<(), Error> {
        if self.reach.is_some() {
            let unused = message!("{} does not apply with {}, which counts no payoffs", REWARDS, REACH);
            Inapplicable.unless(source.rewards.is_empty(), unused)?;
            self.reach_objective = source.objective.take().or(self.reach_objective);
            source.payoffs_optional = true;
        }
        Ok(())
    }

    /// The criterion that the options name, with the states that they name looked up in `loaded`.
    pub(crate) fn criterion_for(&self, loaded: &LoadedModel) -> Result<Criterion, Error> {
        let states =
            |setting, given: &Option<Vec<_>>| loaded.targets(setting, given.as_deref().unwrap_or_default());
        let mut criterion = self.criterion()?;
        match (&mut criterion, &self.offset) {
            (Criterion::Reach { target, avoid, .. }, _) => {
                (*target, *avoid) = (states(REACH, &self.reach)?, states(AVOID, &self.avoid)?);
            }
            (Criterion::Until { target }, _) => *target = states(UNTIL, &self.until)?,
            (Criterion::Average { offset }, Some(origin)) => *offset = origin.offset(loaded)?,
            _ => {}
        }
        Ok(criterion)
    }

    /// The criterion that the options name, as far as it is known without a model.
    ///
    /// # Errors
    /// If they name none or several, or the discount is out of range.
    pub fn criterion(&self) -> Result<Criterion, Error> {
        let only_with = |setting, other| message!("{} applies only with {}", setting, other);
        Inapplicable.unless(self.offset.is_none() || self.average, only_with(OFFSET, AVERAGE))?;
        Inapplicable.unless(self.avoid.is_none() || self.reach.is_some(), only_with(AVOID, REACH))?;
        Inapplicable.unless(
            self.terminal_values.is_none() || (self.horizon.is_some() && self.reach.is_none()),
            message!("{} applies only to the total over a {}", TERMINAL_VALUES, HORIZON),
        )?;
        for (setting, target) in [(REACH, &self.reach), (UNTIL, &self.until)] {
            Missing.unless(
                target.as_ref().is_none_or(|own| !own.is_empty()),
                message!("{} names no state", setting),
            )?;
        }
        let objective = self.reach_objective.unwrap_or(Objective::Maximize);
        let reach = Criterion::Reach { target: vec![], avoid: vec![], objective, horizon: self.horizon };
        let undiscounted = [
            (self.average, AVERAGE, Criterion::AVERAGE),
            (self.reach.is_some(), REACH, reach),
            (self.until.is_some(), UNTIL, Criterion::Until { target: vec![] }),
            (self.total, TOTAL, Criterion::Total),
        ];
        let mut given = undiscounted.into_iter().filter(|(given, ..)| *given);
        let Some((_, setting, criterion)) = given.next() else { return self.discounted() };
        if let Some((_, other, _)) = given.next() {
            return Err(Inapplicable.error(message!(
                "give one criterion, not both {} and {}",
                setting,
                other
            )));
        }
        let takes = match self.reach {
            Some(_) => message!("{} takes no {}", setting, DISCOUNT),
            None => message!("{} takes neither {} nor {}", setting, DISCOUNT, HORIZON),
        };
        Inapplicable.unless(self.discount.is_none() && self.horizon == criterion.horizon(), takes)?;
        Ok(criterion)
    }

    fn discounted(&self) -> Result<Criterion, Error> {
        match (self.discount, self.horizon) {
            (None, None) => Err(Missing.error(message!(
                "give a criterion: {}, {}, {}, {}, {} or {}",
                DISCOUNT,
                HORIZON,
                AVERAGE,
                REACH,
                UNTIL,
                TOTAL
            ))),
            (Some(discount), None) => {
                let range = message!(
                    "{} must lie in [0, 1) without {}, not {}",
                    DISCOUNT,
                    HORIZON,
                    discount.to_string()
                );
                OutOfRange.unless((0.0..1.0).contains(&discount), range)?;
                Ok(Criterion::Discounted { discount })
            }
            (discount, Some(horizon)) => {
                let discount = discount.unwrap_or(1.0);
                let range = message!("{} must lie in [0, 1], not {}", DISCOUNT, discount.to_string());
                OutOfRange.unless((0.0..=1.0).contains(&discount), range)?;
                Ok(Criterion::FiniteHorizon { horizon, discount })
            }
        }
    }

    /// The target as it was given, and what to avoid. Empty for a criterion that has none.
    pub(crate) fn target_description(&self, model: &Model) -> String {
        let name = |selector: &Selector| match selector {
            Selector::Names(names) => names.clone(),
            Selector::Index(state) => model.states().get(*state).into_owned(),
        };
        let [target, avoid] = [self.reach.as_ref().or(self.until.as_ref()), self.avoid.as_ref()]
            .map(|given| given.into_iter().flatten().map(name).collect::<Vec<_>>().join(","));
        if avoid.is_empty() { target } else { format!("{target} avoiding {avoid}") }
    }
}

impl BiasOrigin {
    fn offset(&self, loaded: &LoadedModel) -> Result<Offset, Error> {
        let unknown = |name: &str| {
            Unknown.error(message!("{} is 'mean' or a state, and no state is named '{}'", OFFSET, name))
        };
        Ok(match self {
            Self::Mean => Offset::Mean,
            Self::State(Selector::Index(state)) => Offset::State(loaded.checked(OFFSET, *state)?),
            Self::State(Selector::Names(name)) => {
                Offset::State(rmdp_io::lookup(loaded.file.model.states())(name).ok_or_else(|| unknown(name))?)
            }
        })
    }
}
