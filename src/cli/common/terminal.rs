//! The terminal: colours, progress, Ctrl-C and a closed pipe.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::status::CommandError;
use crate::{Diagnostic, Result};

pub(in crate::cli) const GOOD: Style = AnsiColor::Green.on_default();
pub(in crate::cli) const BAD: Style = AnsiColor::Red.on_default();
pub(in crate::cli) const NOTABLE: Style = AnsiColor::Yellow.on_default();

/// Work that ends sooner than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C only makes [`interrupted`] true. A second one ends the process.
pub(in crate::cli) fn catch_interrupts() -> Result<()> {
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler)
        .map_err(|error| Diagnostic::new(format!("cannot catch Ctrl-C: {error}")).into())
}

pub(in crate::cli) fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A bar on standard error, if that is a terminal and the work is slow. Dropping it clears it.
pub(in crate::cli) struct Progress {
    bar: ProgressBar,
    start: Instant,
    shown: AtomicBool,
}

impl Progress {
    pub fn new(total: u64, unit: &'static str) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::hidden().with_style(style).with_message(unit);
        bar.set_length(total);
        Self { bar, start: Instant::now(), shown: AtomicBool::new(false) }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
        self.show_if_slow();
    }

    /// Says how much is done, and of what.
    pub fn set(&self, done: u64, unit: String) {
        self.bar.set_position(done);
        self.bar.set_message(unit);
        self.show_if_slow();
    }

    fn show_if_slow(&self) {
        if !self.shown.load(Ordering::Relaxed) && self.start.elapsed() > PROGRESS_DELAY {
            self.shown.store(true, Ordering::Relaxed);
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A line on standard error. If that is closed, there is nobody left to tell.
pub(in crate::cli) fn print_stderr(text: impl std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Drops the error of a closed pipe. The caller then returns its own status, so that
/// `| head` cannot turn a failed check into a success.
pub(in crate::cli) fn ignore_broken_pipe(failure: CommandError) -> Result<(), CommandError> {
    match failure {
        CommandError::Output(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => Err(other),
    }
}
