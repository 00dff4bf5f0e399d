//! Gathering a problem from JSON, a table or a built-in, and from a log and options.

use rmdp_core::{DecisionRule, Model, Policy};
use rmdp_envs::{Builtin, FeaturedModel};
use rmdp_io::{Columns, FeatureFile, ProblemFile};
use rmdp_planning::policy_conditioned::{self as planning, Setting, Slack, Statistics, Tally};

use crate::Mistake::{Inapplicable, Missing, OutOfRange, Unknown};
use crate::message;
use crate::setting::{COLUMNS, HORIZON, IGNORE, KAPPA_HAT, LAMBDA, LOG, REFERENCE, START};
use crate::{Error, Input, ModelOptions};
use rmdp_io::message::Message;

/// The `λ` with which the gridworld is posed.
const GRIDWORLD_LAMBDA: f64 = 1.0;

/// Where a problem comes from. An option that is given replaces what the source says.
#[derive(Clone, Debug, Default)]
pub struct ProblemOptions {
    /// A JSON problem, a table of transitions with feature columns, `gridworld` or `invasive-species`.
    pub source: Input,
    /// Episodes of the reference policy, whose statistics replace any that the problem has.
    pub log: Option<Input>,
    /// The mean total of each feature over an episode, in place of a log.
    pub kappa_hat: Option<Vec<f64>>,
    /// How far the dynamics may be from those. The default is the problem's; else two standard errors with a log,
    /// and exact without.
    pub slack: Option<Slack>,
    /// The policy that was logged.
    pub reference: Option<Input>,
    /// The state in which episodes start. The default is the problem's, or else as in the log.
    pub start: Option<String>,
    /// The number of actions. The default is the problem's, or else the log's longest episode.
    pub horizon: Option<usize>,
    /// The inverse weight of the dynamics' entropy. The default is the problem's, or else scaled to the payoffs.
    pub lambda: Option<f64>,
    /// What the log's columns mean.
    pub columns: Columns,
}

/// The owner of everything that a [`Setting`] borrows, and the statistics.
pub struct LoadedProblem {
    /// The support, payoffs and features.
    pub transitions: FeatureFile,
    /// The probability of starting in each state.
    pub start: Vec<f64>,
    /// The policy under which the statistics were taken.
    pub reference: DecisionRule,
    /// The number of actions in an episode.
    pub horizon: usize,
    /// The inverse weight of the entropy.
    pub lambda: f64,
    /// What the dynamics must reproduce.
    pub statistics: Statistics,
    /// How many episodes the log has, if there is one.
    pub episodes: Option<usize>,
    /// The columns of the table and of the log that play no part.
    pub ignored_columns: Vec<String>,
}

/// All that a source says.
struct Source {
    transitions: FeatureFile,
    start: Option<Vec<f64>>,
    reference: Option<DecisionRule>,
    horizon: Option<usize>,
    lambda: Option<f64>,
    kappa_hat: Option<Vec<f64>>,
    slack: Option<Slack>,
}

impl Source {
    fn of(transitions: FeatureFile) -> Self {
        let (start, reference, horizon, lambda, kappa_hat, slack) = Default::default();
        Self { transitions, start, reference, horizon, lambda, kappa_hat, slack }
    }
}

impl From<ProblemFile> for Source {
    fn from(file: ProblemFile) -> Self {
        Self {
            transitions: file.transitions,
            start: Some(file.initial),
            reference: Some(file.reference),
            horizon: Some(file.horizon),
            lambda: file.lambda,
            kappa_hat: file.kappa_hat,
            slack: file
                .beta
                .map(|beta| if file.euclidean { Slack::Ball(beta) } else { Slack::Box(vec![beta]) }),
        }
    }
}

impl From<FeaturedModel> for Source {
    fn from(FeaturedModel { model, feature_names, features, reference, horizon }: FeaturedModel) -> Self {
        Self {
            start: model.start().map(|start| start.probabilities(model.state_count())),
            reference: Some(reference),
            horizon: Some(horizon),
            ..Self::of(FeatureFile { model, feature_names, features, ignored_columns: Vec::new() })
        }
    }
}

impl ProblemOptions {
    /// Checks all that can be checked without reading a file.
    ///
    /// # Errors
    /// If an option is out of range, or two exclude each other.
    pub fn check(&self) -> Result<(), Error> {
        Inapplicable.unless(
            self.log.is_none() || self.kappa_hat.is_none(),
            message!("give either {} or {}", LOG, KAPPA_HAT),
        )?;
        Inapplicable.unless(
            self.log.is_some() || self.columns.is_empty(),
            message!("{} and {} apply only to {}", COLUMNS, IGNORE, LOG),
        )?;
        OutOfRange.unless(
            self.kappa_hat.iter().flatten().all(|mean| mean.is_finite()),
            message!("{} must be finite", KAPPA_HAT),
        )?;
        OutOfRange.unless(self.horizon != Some(0), message!("{} must be at least 1", HORIZON))?;
        OutOfRange.unless(
            self.lambda.is_none_or(|x| x > 0.0 && x.is_finite()),
            message!("{} must be positive and finite", LAMBDA),
        )
    }

    /// Reads the files, and takes the log's statistics.
    ///
    /// # Errors
    /// As [`check`](Self::check), or if a part of the problem is missing or malformed, or the
    /// reference policy cannot have made the log.
    pub fn load(&self) -> Result<LoadedProblem, Error> {
        self.check()?;
        let source = self.read_source()?;
        let FeatureFile { model, features, feature_names, ignored_columns } = &source.transitions;
        let needs = |what: Message| Missing.error(message!("the problem needs {}", what));
        let reference = self.read_reference(model)?.or(source.reference);
        let reference =
            reference.ok_or_else(|| needs(message!("the policy that was logged: give {}", REFERENCE)))?;

        let horizon = self.horizon.or(source.horizon);
        let log = self
            .log
            .as_ref()
            .map(|path| rmdp_io::read_trajectories(path, &self.columns, model, &reference, horizon));
        let log = log.transpose()?;
        let horizon = log.as_ref().map(|log| log.horizon).or(horizon);
        let horizon = horizon.ok_or_else(|| needs(message!("a horizon: give {} or {}", LOG, HORIZON)))?;
        let logged = log.as_ref().map(|log| distribution(model, log.episodes.iter().map(|steps| steps[0].0)));
        let start = self.named_start(model)?.or(source.start).or(logged);
        let start = start.ok_or_else(|| needs(message!("a state to start in: give {} or {}", LOG, START)))?;

        let slack = self.slack.clone().or(source.slack).map(|slack| match slack {
            Slack::Box(radii) if radii.len() == 1 => Slack::Box(vec![radii[0]; feature_names.len()]),
            slack => slack,
        });
        let setting = Setting::new(model, features.clone(), &start, &reference, horizon)?;
        let statistics = match (&log, self.kappa_hat.clone().or(source.kappa_hat)) {
            (Some(log), _) => tally(&setting, &log.episodes, slack).map_err(planning::Error::from)?,
            (None, Some(mean)) => Statistics { mean, slack: slack.unwrap_or(Slack::Exact) },
            (None, None) => return Err(needs(message!("statistics: give {} or {}", LOG, KAPPA_HAT))),
        };
        let lambda = self.lambda.or(source.lambda).unwrap_or_else(|| setting.natural_lambda());
        let ignored_columns =
            ignored_columns.iter().chain(log.iter().flat_map(|log| &log.ignored_columns)).cloned().collect();
        let (transitions, episodes) = (source.transitions, log.map(|log| log.episodes.len()));
        Ok(LoadedProblem {
            transitions,
            start,
            reference,
            horizon,
            lambda,
            statistics,
            episodes,
            ignored_columns,
        })
    }

    fn read_source(&self) -> Result<Source, Error> {
        let path = self.source.path();
        Ok(match path.map_or(Ok(None), |path| ModelOptions::new(path).builtin())? {
            Some(builtin) => Source {
                lambda: matches!(builtin, Builtin::Gridworld(_)).then_some(GRIDWORLD_LAMBDA),
                ..builtin.featured()?.into()
            },
            None if path.is_some_and(rmdp_io::is_json) => rmdp_io::read_problem(&self.source)?.into(),
            None => Source::of(rmdp_io::read_features(&self.source)?),
        })
    }

    fn read_reference(&self, model: &Model) -> Result<Option<DecisionRule>, Error> {
        match self.reference.as_ref().map(|path| rmdp_io::read_policy(path, model)).transpose()? {
            Some(Policy::TimeDependent(_)) => {
                Err(Inapplicable.error(message!("{} cannot have a 'step' column", REFERENCE)))
            }
            Some(Policy::Stationary(rule)) => Ok(Some(rule)),
            None => Ok(None),
        }
    }

    fn named_start(&self, model: &Model) -> Result<Option<Vec<f64>>, Error> {
        let Some(name) = &self.start else { return Ok(None) };
        let state = rmdp_io::lookup(model.states())(name);
        let state = state.ok_or_else(|| {
            Unknown.error(message!("{}: the problem has no state '{}'", START, name.to_string()))
        })?;
        Ok(Some(distribution(model, [state].into_iter())))
    }
}

impl LoadedProblem {
    /// All that is known without the statistics.
    pub(super) fn setting(&self) -> Result<Setting<'_>, Error> {
        let FeatureFile { model, features, .. } = &self.transitions;
        Ok(Setting::new(model, features.clone(), &self.start, &self.reference, self.horizon)?)
    }

    /// The start distribution over the states of another model, matched by name.
    pub(super) fn start_in(&self, other: &Model) -> Result<Vec<f64>, Error> {
        let (states, mut start) = (other.states().lookup(), vec![0.0; other.state_count()]);
        for (name, &p) in self.transitions.model.states().iter().zip(&self.start).filter(|(_, p)| **p > 0.0) {
            let mismatch = planning::Error::Mismatch("it starts in a state that the model lacks");
            start[states(&name).ok_or(mismatch)?] = p;
        }
        Ok(start)
    }
}

/// Reads `exact`, `box:RADIUS`, `box:RADIUS,RADIUS,…` or `ball:RADIUS`.
///
/// # Errors
/// If the text is none of these, or a radius is negative or not finite.
pub fn parse_slack(text: &str) -> Result<Slack, Error> {
    let (name, radii) = text.split_once(':').unwrap_or((text, ""));
    let radius = |text: &str| text.trim().parse().ok().filter(|radius| (0.0..f64::INFINITY).contains(radius));
    let slack = match name.to_lowercase().as_str() {
        "exact" if radii.is_empty() => Some(Slack::Exact),
        "box" => radii.split(',').map(radius).collect::<Option<_>>().map(Slack::Box),
        "ball" => radius(radii).map(Slack::Ball),
        _ => None,
    };
    slack
        .ok_or_else(|| OutOfRange.error("expected exact, box:R, box:R1,R2,… or ball:R, with radii from 0 up"))
}

/// The share of `states` that is each state of `model`.
fn distribution(model: &Model, states: impl ExactSizeIterator<Item = usize>) -> Vec<f64> {
    let (mut shares, share) = (vec![0.0; model.state_count()], 1.0 / states.len() as f64);
    states.for_each(|state| shares[state] += share);
    shares
}

fn tally(
    setting: &Setting<'_>,
    episodes: &[Vec<(usize, usize, usize)>],
    slack: Option<Slack>,
) -> Result<Statistics, planning::LogError> {
    let mut tally = Tally::new(setting);
    for steps in episodes {
        steps.iter().try_for_each(|&(state, action, next)| tally.step(state, action, next))?;
        tally.end_episode()?;
    }
    slack.map_or_else(|| tally.statistics(), |slack| tally.statistics_with(slack))
}
