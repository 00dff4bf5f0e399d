//! Why a request fails.

use rmdp_io::message::Message;

/// What is wrong with an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mistake {
    /// It is needed, and was not given.
    Missing,
    /// Its value is not one that it can have.
    OutOfRange,
    /// It does not go with the other options, or with the model.
    Inapplicable,
    /// It names something that does not exist.
    Unknown,
}

impl Mistake {
    /// The error of this mistake.
    pub fn error(self, message: impl Into<Message>) -> Error {
        Error::Usage(self, message.into())
    }

    pub(crate) fn unless(self, condition: bool, message: impl Into<Message>) -> Result<(), Error> {
        if condition { Ok(()) } else { Err(self.error(message)) }
    }
}

/// Why a request fails: through its options, or through the data that they name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is at fault. The message mentions its [`setting`](crate::setting).
    #[error("{1}")]
    Usage(Mistake, Message),
    /// The model lacks something that the question needs.
    #[error("{0}")]
    Input(Message),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] rmdp_io::Error),
    /// A built-in model could not be made.
    #[error(transparent)]
    Builtin(#[from] rmdp_envs::EnvError),
    /// The set that a file carries is malformed.
    #[error(transparent)]
    Set(#[from] rmdp_core::sets::SetError),
    /// The planner refused the problem.
    #[error(transparent)]
    Plan(#[from] rmdp_planning::PlanError),
    /// A policy-conditioned problem is malformed, or its set is empty.
    #[error(transparent)]
    PolicyConditioned(#[from] rmdp_planning::policy_conditioned::Error),
    /// The learner refused the problem, or diverged.
    #[error(transparent)]
    Learn(#[from] rmdp_learning::LearnError),
    /// The operating system refused something.
    #[error("cannot {action}: {source}")]
    System {
        /// What was refused, as a verb phrase.
        action: String,
        /// The reason given.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
}

impl Error {
    /// Whether the options are at fault, rather than the input.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(..))
    }

    /// What the error displays, for a front end to word the settings in.
    pub fn message(&self) -> Message {
        match self {
            Self::Usage(_, message) | Self::Input(message) => message.clone(),
            Self::File(error) => error.message(),
            _ => self.to_string().into(),
        }
    }

    /// The error that `action`, a verb phrase, was refused for the reason `source`.
    pub fn system(
        action: impl Into<String>,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::System { action: action.into(), source: source.into() }
    }
}
