//! Ctrl-C and SIGTERM, which mean the same: stop, and keep what there is.
//!
//! Work that can stop early is told to. Any other ends at once, as does a run that is asked again.
//! Either way no temporary file is left.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use rmdp::Error;

/// Signals closer together than this are one request: wrappers such as `timeout` send two.
const SAME_REQUEST: Duration = Duration::from_secs(1);
/// A signal handler may only set a flag, and a thread that waits for one is not portable.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Shells add this to the number of the signal that ended a process.
const KILLED: i32 = 128;

static CAN_STOP_EARLY: AtomicBool = AtomicBool::new(false);
static REQUESTED_AT: OnceLock<Instant> = OnceLock::new();

/// Starts to listen, for as long as the process runs.
pub fn listen() -> Result<(), Error> {
    let (pending, refused) =
        (Arc::new(AtomicUsize::new(0)), |error| Error::system("listen for signals", error));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, pending.clone(), signal as usize).map_err(refused)?;
    }
    let watch = move || loop {
        thread::sleep(POLL_INTERVAL);
        match pending.swap(0, Ordering::Relaxed) {
            0 => {}
            signal => respond(signal as i32),
        }
    };
    thread::Builder::new().stack_size(1 << 18).spawn(watch).map(drop).map_err(refused)
}

fn respond(signal: i32) {
    if !CAN_STOP_EARLY.load(Ordering::Relaxed)
        || REQUESTED_AT.get_or_init(Instant::now).elapsed() > SAME_REQUEST
    {
        rmdp::io::abandon_writes(|| {
            // Ending by the signal itself tells a shell to stop its script too.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(KILLED + signal);
        });
    }
}

/// From now on a signal asks the work to stop. The function that is returned says whether one has.
pub fn stop_early() -> fn() -> bool {
    CAN_STOP_EARLY.store(true, Ordering::Relaxed);
    || REQUESTED_AT.get().is_some()
}
