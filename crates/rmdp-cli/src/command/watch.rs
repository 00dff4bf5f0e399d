//! Observers that show a progress bar, and stop their run at a signal.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rmdp::core::Progress;

use super::signals;
use rmdp::report::text;

const QUIET_START: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const BAR_STEPS: u64 = 1000;

/// An observer that stops its run at a signal, and shows a bar on a terminal until it is dropped.
pub fn observer() -> impl FnMut(&Progress<'_>) -> ControlFlow<()> + Send {
    let mut watch = watch();
    move |progress: &Progress<'_>| {
        watch(progress.fraction, &|| {
            let bound = progress.error_bound.map(|bound| format!(", error bound {}", text::bound(bound)));
            format!("iteration {}{}", progress.iteration, bound.unwrap_or_default())
        })
    }
}

/// As [`observer`], for a learner that draws `total` samples.
pub fn sample_observer(total: u64) -> impl FnMut(u64) -> ControlFlow<()> {
    let mut watch = watch();
    move |drawn| watch(drawn as f64 / total as f64, &|| format!("{drawn} of {total} samples"))
}

/// As [`observer`], for work that says what share of it is done.
pub fn share_observer() -> impl FnMut(f64) -> ControlFlow<()> {
    let mut watch = watch();
    move |done| watch(done, &String::new)
}

/// Made only when it is shown.
type Message<'a> = &'a dyn Fn() -> String;

/// Takes the share of the work done, and the message to show beside it.
fn watch() -> impl FnMut(f64, Message<'_>) -> ControlFlow<()> + Send {
    let (asked_to_stop, mut bar) = (signals::stop_early(), None);
    let mut next_draw = Instant::now() + QUIET_START;
    move |fraction: f64, message: &dyn Fn() -> String| {
        if Instant::now() >= next_draw {
            next_draw = Instant::now() + REDRAW_INTERVAL;
            let bar = bar.get_or_insert_with(new_bar);
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
            bar.set_message(message());
        }
        if asked_to_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

fn new_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}").expect("the template is valid");
    ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear)
}
