//! The constants of policy iteration. They change how long it takes, and never what is certified.

/// The share of the residual that the first evaluation may leave. Early chains are soon replaced, so they
/// are solved roughly, and the share falls with the residual.
pub const FORCING: f64 = 0.2;
/// An evaluation that would end within this factor of the goal goes all the way, which saves a sweep.
pub const NEARLY_THERE: f64 = 100.0;
/// The error that a set may leave in a sweep, as a share of the last residual.
pub const SET_ACCURACY: f64 = 1e-4;

/// The chain is not built while plain sweeps shrink the residual by this factor: for a chain that fits in
/// the cache, and for one with more than [`LARGE_CHAIN`] entries.
pub const PLAIN_CONTRACTION: [f64; 2] = [0.15, 0.9];
pub const LARGE_CHAIN: f64 = 8e6;

/// A round is a setback if it leaves more than this share of the least residual so far.
pub const HEADWAY: f64 = 0.9;
/// Setbacks in a row after which a slow chain's steps are damped, or the players alternate.
pub const SETBACKS: u32 = 5;
/// Rounds without headway after which rounding is taken to be the cause.
pub const PATIENCE: u32 = 12;
/// The share of the residual that an evaluation may leave where later rounds build on it.
pub const REPLY_ACCURACY: f64 = 1e-3;
/// A residual within this factor of rounding may wander from state to state with no headway made.
pub const NEAR_ROUNDING: f64 = 1e3;

/// The first damping, and what a round multiplies it by: at least and at most as it falls, and at most as it rises.
pub const FIRST_DAMPING: f64 = 0.01;
pub const DAMPING_CHANGE: [f64; 3] = [1.0 / 32.0, 0.5, 4.0];
/// A damped step is undone if its surprise is this many times the least residual.
pub const REJECTION: f64 = 3.0;
/// The share of the leak at which the damping ends, and the most rounds that it may take.
pub const FADED: f64 = 1e-3;
pub const DAMPED_ROUNDS: u32 = 80;
/// A brief run ends after this many rounds, or below this damping.
pub const BRIEF_ROUNDS: u32 = 60;
pub const BRIEF_DAMPING: f64 = 1e-9;

/// This many rounds that leave more than this share of the residual, in few states, call for prioritized sweeping.
pub const CRAWL_ROUNDS: u32 = 4;
pub const CRAWL: f64 = 0.25;
/// Few states: one in this many has a residual of over one part in this many of the largest.
pub const FEW: usize = 16;
/// After this many rounds, value iteration gets as much of the work as evaluation does.
pub const SHARED_AFTER: u32 = 30;

/// A model is solved component by component unless one has more than this share of its states.
pub const GIANT_COMPONENT: f64 = 0.9;

/// The rounds of a slow chain with a discount before its components are sought.
pub const UNSEARCHED_ROUNDS: u32 = 4;
