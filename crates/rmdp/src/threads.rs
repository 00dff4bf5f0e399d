//! The option that says how many threads do the work.

use std::thread::available_parallelism;

use crate::Error;
use crate::Mistake::OutOfRange;
use crate::message;
use crate::setting::THREADS;

/// More threads than any one machine has cores; each costs a stack and a share of every sweep.
const MAX_THREADS: usize = 1024;

/// How many threads do the work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Threads {
    /// The number of threads, which does not affect the result. The default is one for each core.
    pub count: Option<usize>,
}

impl Threads {
    /// Runs `work` on a pool of its own. A shared pool would hang in a forked process.
    ///
    /// # Errors
    /// If the count is not from 1 to 1024, the threads cannot be started, or `work` fails.
    pub fn run<T: Send>(self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        let count =
            self.count.unwrap_or_else(|| available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
        OutOfRange.unless(
            (1..=MAX_THREADS).contains(&count),
            message!("{} must be from 1 to {}", THREADS, MAX_THREADS.to_string()),
        )?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.map_err(|error| Error::system(format!("start {count} threads"), error))?.install(work)
    }
}
