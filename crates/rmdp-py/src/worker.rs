//! Long work: off the interpreter's lock, and open to Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use pyo3::prelude::*;
use rmdp::{Error, Threads};

use crate::error::raise;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Tells the work whether a signal handler has raised an exception.
#[derive(Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    pub fn poll(&self) -> ControlFlow<()> {
        if self.0.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Ends the current [`run`] with `error`, from a callback whose signature has no room for one.
pub fn abandon(error: PyErr) -> ! {
    panic::resume_unwind(Box::new(error))
}

/// Runs `work` on other threads, while this one waits and lets Python handle its signals.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&Interrupt) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let (threads, interrupt) = (Threads { count: threads }, &Interrupt::default());
    py.detach(|| {
        thread::scope(|scope| {
            let (running, finished) = mpsc::channel::<()>();
            let worker = scope.spawn(move || {
                let _running = running;
                threads.run(|| work(interrupt))
            });
            while finished.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| interrupt.0.store(true, Ordering::Relaxed))?;
            }
            match worker.join() {
                Ok(result) => result.map_err(raise),
                Err(payload) => Err(*payload.downcast().unwrap_or_else(|other| panic::resume_unwind(other))),
            }
        })
    })
}
