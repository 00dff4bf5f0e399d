//! A model as the checkers' formats can hold it: every state has a choice, and every name is safe.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;
use rmdp_core::model::Place;
use rmdp_core::sets::{CarriedSet, Interval};
use rmdp_core::{Model, Names, Objective};

use super::{DEADLOCK, INIT};
use crate::arrays::check_plain;
use crate::error::{Fault, quoted};
use crate::message::setting::INITIAL;
use crate::{Format, ModelFile};

pub(super) struct Export<'a> {
    file: &'a ModelFile,
    pub model: &'a Model,
    pub interval: Option<&'a Interval>,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub state: usize,
    pub position: usize,
    /// `None` for the free self-loop of a terminal state.
    pub pair: Option<usize>,
}

pub(super) struct Successor {
    pub target: usize,
    pub bounds: [f64; 2],
    pub payoff: f64,
}

impl<'a> Export<'a> {
    /// Refuses what none of these formats can hold.
    pub fn new(file: &'a ModelFile, format: Format) -> Result<Self, Fault> {
        let model = &file.model;
        let interval = match &file.set {
            None => None,
            Some(CarriedSet::Interval(interval)) => Some(interval),
            Some(_) => {
                let cause = "holds intervals but no radii or scenarios, so the uncertainty set would be lost";
                return Err(Fault::whole(format!("the {format} format {cause}")));
            }
        };
        check_plain(model)
            .map_err(|error| Fault::whole(format!("{error}; write csv or npz in place of {format}")))?;
        if model.start().is_some_and(|start| !start.is_uniform()) {
            let cause = "marks initial states but gives them no probabilities, so the start would change";
            let hint = message!("write csv or npz, or choose the states with {}", INITIAL);
            return Err(Fault::whole(format!("the {format} format {cause}")).with_hint(hint));
        }
        if interval.is_none()
            && let Some(pair) = (0..model.pair_count()).find(|&pair| model.probabilities(pair).contains(&0.0))
        {
            return Err(Fault::whole(format!(
                "{}: a successor is listed with probability 0, which tools for the {format} format drop, \
                 so a set on listed successors would shrink",
                model.place(pair)
            )));
        }
        if let Some((name, _)) =
            file.labels.iter().find(|(_, states)| states.iter().any(|&s| s >= model.state_count()))
        {
            return Err(Fault::whole(format!(
                "the label {} is on a state that the model lacks",
                quoted(name)
            )));
        }
        Ok(Self { file, model, interval })
    }

    /// Whether there is nothing to choose, and no action name to keep.
    pub fn is_chain(&self) -> bool {
        *self.model.actions() == Names::Numbered(1)
    }

    pub fn choices_of(&self, state: usize) -> impl Iterator<Item = Choice> + use<> {
        let pairs = self.model.pairs(state);
        let own_loop = pairs.is_empty().then_some(None);
        pairs.map(Some).chain(own_loop).enumerate().map(move |(position, pair)| Choice {
            state,
            position,
            pair,
        })
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        (0..self.model.state_count()).flat_map(|state| self.choices_of(state))
    }

    /// The successors that can be reached, which leaves out the interval `[0, 0]`.
    pub fn successors(&self, choice: Choice) -> impl Iterator<Item = Successor> {
        let own_loop = choice.pair.is_none().then_some(Successor {
            target: choice.state,
            bounds: [1.0; 2],
            payoff: 0.0,
        });
        let listed =
            choice.pair.into_iter().flat_map(|pair| self.model.row(pair).zip(self.model.transitions(pair)));
        let listed = listed.map(|((target, probability, cost), at)| Successor {
            target,
            bounds: self.interval.map_or([probability; 2], |set| [set.lower()[at], set.upper()[at]]),
            payoff: self.model.objective().signed(cost),
        });
        listed.filter(|successor| successor.bounds[1] > 0.0).chain(own_loop)
    }

    /// The payoff of the first successor of `choice`.
    pub fn payoff(&self, choice: Choice) -> f64 {
        self.successors(choice).next().map_or(0.0, |successor| successor.payoff)
    }

    pub fn has_payoffs(&self) -> bool {
        crate::model_file::has_payoffs(self.model)
    }

    /// Refuses payoffs that depend on the successor, on behalf of a `holder` that has none.
    pub fn require_payoffs_by_choice(&self, holder: &str) -> Result<(), Fault> {
        let varies = |&choice: &Choice| {
            let first = self.payoff(choice);
            self.successors(choice).any(|successor| successor.payoff != first)
        };
        let Some(pair) = self.choices().find(varies).and_then(|choice| choice.pair) else { return Ok(()) };
        Err(Fault::whole(format!(
            "{}: the payoff depends on the successor, which {holder} cannot hold, and averaging it would change \
             robust values; write csv or storm, or take expected costs first",
            self.model.place(pair)
        )))
    }

    /// The first pair with a successor that fails `test`.
    fn find(&self, test: impl Fn(&Successor) -> bool) -> Option<Place> {
        let choice =
            self.choices().find(|&choice| self.successors(choice).any(|successor| !test(&successor)))?;
        Some(self.model.place(choice.pair?))
    }

    /// Refuses a negative payoff, on behalf of a `reader` that does.
    pub fn require_no_negative_payoff(&self, reader: &str) -> Result<(), Fault> {
        self.find(|successor| successor.payoff >= 0.0).map_or(Ok(()), |place| {
            Err(Fault::whole(format!(
                "{place}: a payoff is negative, which {reader} does not accept; write drn, csv or npz"
            )))
        })
    }

    /// Refuses an interval from 0, as PRISM does.
    pub fn require_positive_lower_bounds(&self) -> Result<(), Fault> {
        self.find(|successor| successor.bounds[0] > 0.0).map_or(Ok(()), |place| {
            Err(Fault::whole(format!(
                "{place}: an interval has a lower bound of 0, which PRISM does not accept; write drn or bmdp"
            )))
        })
    }

    /// A probability, or an interval with `separator` between its bounds.
    pub fn probability(&self, [lower, upper]: [f64; 2], separator: &str) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.interval {
            Some(_) => write!(f, "[{}{separator}{}]", Number(lower), Number(upper)),
            None => write!(f, "{}", Number(lower)),
        })
    }

    pub fn reward_name(&self) -> &str {
        match (&self.file.rewards[..], self.model.objective()) {
            ([name], _) if is_identifier(name) => name,
            (_, Objective::Minimize) => "cost",
            (_, Objective::Maximize) => "reward",
        }
    }

    /// A function from a choice to its name, or to `None` if its position says as much. Names that
    /// are not `allowed` are changed to ones that are.
    pub fn action_names(&self, allowed: fn(&str) -> bool) -> impl Fn(Choice) -> Option<String> {
        let given: Vec<_> = self.model.actions().iter().collect();
        let safe = safe_names(&given, allowed);
        move |choice| {
            let action = self.model.action(choice.pair?);
            (given[action] != choice.position.to_string()).then(|| safe[action].clone())
        }
    }

    /// The names of the labels, from `init` and `deadlock` on, and the labels that each state bears.
    /// The tools need an initial state, so a model without one starts in its first.
    pub fn labels(&self) -> (Vec<String>, BTreeMap<usize, Vec<usize>>) {
        let mut labels = self.file.labels.clone();
        let initial = labels.remove(INIT).filter(|states| !states.is_empty());
        let initial =
            initial.unwrap_or_else(|| self.model.start().map_or(vec![0], |start| start.states().collect()));
        let mut deadlocks = labels.remove(DEADLOCK).unwrap_or_default();
        deadlocks.extend((0..self.model.state_count()).filter(|&state| self.model.is_terminal(state)));
        let (mut names, mut borne) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (name, states) in
            [(INIT.to_owned(), initial), (DEADLOCK.to_owned(), deadlocks)].into_iter().chain(labels)
        {
            states.into_iter().for_each(|state| borne.entry(state).or_default().push(names.len()));
            names.push(Cow::from(name));
        }
        borne.values_mut().for_each(Vec::dedup);
        (safe_names(&names, is_identifier), borne)
    }
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_word_character)
}

pub(super) fn is_identifier(name: &str) -> bool {
    is_word(name) && !name.starts_with(|c: char| c.is_ascii_digit())
}

/// Distinct names that are all `allowed`. Those that already were stay as they are.
fn safe_names(names: &[Cow<'_, str>], allowed: fn(&str) -> bool) -> Vec<String> {
    let mut taken: HashSet<_> =
        names.iter().filter(|name| allowed(name)).map(|name| name.to_string()).collect();
    let safe = names.iter().enumerate().map(|(index, name)| {
        if allowed(name) {
            return name.to_string();
        }
        let mut safe = name.replace(|c| !is_word_character(c), "_");
        if !allowed(&safe) {
            safe.insert(0, '_');
        }
        while !allowed(&safe) || !taken.insert(safe.clone()) {
            safe = format!("{safe}_{index}");
        }
        safe
    });
    safe.collect()
}

/// The shortest text that reads back with the same bits.
pub(super) struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(number) = *self;
        if number == 0.0 || (1e-5..1e16).contains(&number.abs()) {
            write!(f, "{number}")
        } else {
            write!(f, "{number:e}")
        }
    }
}
