//! Tells on standard error how far a long run has come.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const FIRST: Duration = Duration::from_secs(1);
const ON_TERMINAL: Duration = Duration::from_millis(100);
const IN_LOG: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    is_terminal: bool,
    due: Instant,
    /// The length of the line that stands on the terminal.
    shown: usize,
}

impl Progress {
    pub(super) fn new() -> Self {
        let is_terminal = io::stderr().is_terminal();
        Progress { is_terminal, due: Instant::now() + if is_terminal { FIRST } else { IN_LOG }, shown: 0 }
    }

    pub(super) fn show(&mut self, objects: usize) {
        if Instant::now() < self.due {
            return;
        }
        let line = format!("{objects} objects so far");
        if self.is_terminal {
            let _ = write!(io::stderr(), "\r{line}");
            (self.shown, self.due) = (line.len(), Instant::now() + ON_TERMINAL);
        } else {
            crate::tell(format_args!("{line}"));
            self.due = Instant::now() + IN_LOG;
        }
    }

    /// Makes way for other output.
    pub(super) fn clear(&mut self) {
        if self.shown > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.shown)));
        }
    }
}
