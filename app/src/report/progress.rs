//! Tells on standard error how far a long run has come.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const FIRST: Duration = Duration::from_secs(1);
const ON_TERMINAL: Duration = Duration::from_millis(100);
const IN_LOG: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    due: Instant,
    /// The line that stands on the terminal until it is dropped.
    bar: Option<ProgressBar>,
}

impl Progress {
    pub(super) fn new() -> Self {
        Progress { due: Instant::now() + if io::stderr().is_terminal() { FIRST } else { IN_LOG }, bar: None }
    }

    pub(super) fn show(&mut self, objects: usize) {
        if Instant::now() < self.due {
            return;
        }
        let line = format!("{objects} objects so far");
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
            ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
        });
        self.due = Instant::now() + if bar.is_hidden() { IN_LOG } else { ON_TERMINAL };
        if bar.is_hidden() { crate::tell(format_args!("{line}")) } else { bar.set_message(line) }
    }

    /// Makes way for other output.
    pub(super) fn clear(&mut self) {
        self.bar = None;
    }
}
