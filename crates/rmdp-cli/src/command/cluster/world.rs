//! Exchanges between ranks, and ending all of them together.
//!
//! Every exchange opens with a roll call, in which each rank gives the length of its part. A rank
//! that has failed answers the next roll call with its exit status. So wherever the others have got
//! to, they learn of the failure in place of waiting for ever.

use std::env;
use std::panic::{self, AssertUnwindSafe};

use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use mpi::{Count, Threading};
use rmdp::io::Share;

use crate::command::{Status, report};
use rmdp::Error;

/// What Open MPI, PMIx and PMI launchers put in each rank's environment. Without one, starting MPI
/// would only cost time.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"];
const PANICKED: i32 = 101;

/// This process among the ranks of a job.
pub struct World(Share);

/// Why a rank leaves its work. It unwinds, because the planner's exchanges return no errors.
enum Interruption {
    PeerFailed(Status),
    TooLong,
}

impl World {
    /// Runs `work` on this rank, unless it is the only one. The first rank to fail reports its
    /// error, and all return its status.
    pub fn join(work: impl FnOnce(&Self) -> Result<Status, Error>) -> Option<Status> {
        LAUNCHER_VARIABLES.into_iter().find_map(env::var_os)?;
        // Under `--threads` the exchanges come from a thread of the pool, one at a time.
        let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)?;
        let ranks = universe.world();
        if ranks.size() == 1 {
            return None;
        }
        let world = Self(Share { index: ranks.rank() as usize, count: ranks.size() as usize });
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| match threading >= Threading::Serialized {
            true => work(&world),
            false => Err(Error::system("start MPI", "the library lacks MPI_THREAD_SERIALIZED")),
        }));
        let status = match outcome.map_err(|payload| payload.downcast::<Interruption>().map(|cause| *cause)) {
            Ok(result) => world.conclude(result),
            Err(Ok(Interruption::PeerFailed(status))) => status,
            Err(Ok(Interruption::TooLong)) => {
                world.conclude(Err(Error::system("exchange results", "MPI takes at most 2³¹ − 1 numbers")))
            }
            Err(Err(_)) => ranks.abort(PANICKED),
        };
        // The launcher kills all ranks once one exits with an error, so none leaves before it is told.
        ranks.barrier();
        Some(status)
    }

    pub fn share(&self) -> Share {
        self.0
    }

    /// Whether this is the rank that prints and writes.
    pub fn is_first(&self) -> bool {
        self.0.index == 0
    }

    /// Every rank's `part`, end to end. Does not return if another rank has failed.
    pub fn concatenate(&self, part: &[f64]) -> Vec<f64> {
        let lengths = self.roll_call(part.len() as i64);
        if let Some((_, status)) = first_failure(&lengths) {
            panic::resume_unwind(Box::new(Interruption::PeerFailed(status)));
        }
        let Ok(total) = Count::try_from(lengths.iter().sum::<i64>()) else {
            panic::resume_unwind(Box::new(Interruption::TooLong));
        };
        let counts: Vec<_> = lengths.iter().map(|&length| length as Count).collect();
        let starts = counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count)));
        let starts: Vec<Count> = starts.collect();
        let mut whole = vec![0.0; total as usize];
        let mut parts = PartitionMut::new(&mut whole[..], counts, starts);
        SimpleCommunicator::world().all_gather_varcount_into(part, &mut parts);
        whole
    }

    /// Whether `holds` on any rank.
    pub fn any(&self, holds: bool) -> bool {
        self.concatenate(&[holds.into()]).contains(&1.0)
    }

    /// The last roll call.
    fn conclude(&self, result: Result<Status, Error>) -> Status {
        let own = match &result {
            Ok(status) => *status,
            Err(error) if error.is_usage() => Status::BadUsage,
            Err(_) => Status::BadInput,
        };
        let answers = self.roll_call(if result.is_ok() { 0 } else { -(own as i64) });
        match (first_failure(&answers), result) {
            (Some((rank, _)), Err(error)) if rank == self.0.index => report(error),
            (Some((_, status)), _) => status,
            (None, _) => own,
        }
    }

    /// Each rank's answer: a length, or a negated exit status.
    fn roll_call(&self, answer: i64) -> Vec<i64> {
        let mut answers = vec![0_i64; self.0.count];
        SimpleCommunicator::world().all_gather_into(&answer, &mut answers[..]);
        answers
    }
}

fn first_failure(answers: &[i64]) -> Option<(usize, Status)> {
    let rank = answers.iter().position(|&answer| answer < 0)?;
    Some((rank, if -answers[rank] == Status::BadUsage as i64 { Status::BadUsage } else { Status::BadInput }))
}
