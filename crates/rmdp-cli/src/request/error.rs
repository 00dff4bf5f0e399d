//! Why a request fails.

/// Why a request fails: through its options, or through the data that they name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is missing, out of range, or does not apply.
    #[error("{0}")]
    Usage(String),
    /// The model lacks something that the question needs.
    #[error("{0}")]
    Input(String),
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
        matches!(self, Self::Usage(_))
    }

    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    pub(crate) fn system(
        action: impl Into<String>,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::System { action: action.into(), source: source.into() }
    }
}

/// A usage error with this message, unless `condition` holds.
pub(crate) fn require(condition: bool, message: impl ToString) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::usage(message)) }
}
