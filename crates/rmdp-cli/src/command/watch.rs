//! The progress bar, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rmdp_core::Progress;

use crate::request::Error;
use crate::text;

const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// Signals closer together than this are one request: wrappers such as `timeout` send two.
const SAME_INTERRUPT: Duration = Duration::from_secs(1);
const KILLED_BY_INTERRUPT: i32 = 130;
const BAR_STEPS: u64 = 1000;

static INTERRUPTED_AT: OnceLock<Instant> = OnceLock::new();

/// An observer that stops its run at Ctrl-C, and shows a bar on a terminal until it is dropped.
/// A later Ctrl-C ends the process. A process can make only one.
pub fn observer() -> Result<impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send, Error> {
    let mut watch = watch()?;
    Ok(move |progress: &Progress<'_>| {
        watch(progress.fraction, &|| {
            let bound = progress.error_bound.map(|bound| format!(", error bound {}", text::bound(bound)));
            format!("iteration {}{}", progress.iteration, bound.unwrap_or_default())
        })
    })
}

/// As [`observer`], for a learner that draws `total` samples.
pub fn sample_observer(total: u64) -> Result<impl FnMut(u64) -> ControlFlow<()>, Error> {
    let mut watch = watch()?;
    Ok(move |drawn| watch(drawn as f64 / total as f64, &|| format!("{drawn} of {total} samples")))
}

/// Made only when it is shown.
type Message<'a> = &'a dyn Fn() -> String;

/// Takes the share of the work done, and the message to show beside it.
fn watch() -> Result<impl FnMut(f64, Message<'_>) -> ControlFlow<()> + Send, Error> {
    ctrlc::set_handler(|| {
        if INTERRUPTED_AT.get_or_init(Instant::now).elapsed() > SAME_INTERRUPT {
            std::process::exit(KILLED_BY_INTERRUPT);
        }
    })
    .map_err(|error| Error::system("listen for Ctrl-C", error))?;

    let mut bar = None;
    let mut next_draw = Instant::now() + QUIET_START;
    Ok(move |fraction: f64, message: &dyn Fn() -> String| {
        if Instant::now() >= next_draw {
            next_draw = Instant::now() + REDRAW_INTERVAL;
            let bar = bar.get_or_insert_with(new_bar);
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
            bar.set_message(message());
        }
        if INTERRUPTED_AT.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

fn new_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}").expect("the template is valid");
    ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear)
}
