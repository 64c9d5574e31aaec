//! Gathers the diagnostics of every stage, so that one run reports every mistake.

use super::{Code, Diagnostic, Severity};

/// The diagnostics of one compilation. The default allows nothing.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    allowed: Vec<Code>,
    found: Vec<Diagnostic>,
}

impl Diagnostics {
    /// A collector that drops those of `codes` that may be allowed. `--allow all` is [`Code::ALL`].
    pub(crate) fn allowing(codes: &[Code]) -> Self {
        Self { allowed: codes.iter().copied().filter(|code: &Code| code.is_allowable()).collect(), found: Vec::new() }
    }

    /// Records a diagnostic, unless its code is allowed.
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        if !self.allowed.contains(&diagnostic.code) {
            self.found.push(diagnostic);
        }
    }

    /// Whether anything recorded stops the build.
    pub(crate) fn has_errors(&self) -> bool {
        self.found.iter().any(|diagnostic: &Diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The diagnostics in file order. Those that differ only in their kinds become one that lists them all.
    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by(|left: &Diagnostic, right: &Diagnostic| identity(left).cmp(&identity(right)));
        self.found.dedup_by(|later: &mut Diagnostic, kept: &mut Diagnostic| {
            let same: bool = identity(later) == identity(kept);
            if same {
                kept.kinds.append(&mut later.kinds);
                kept.kinds.sort();
                kept.kinds.dedup();
            }
            same
        });
        self.found
    }
}

fn identity(diagnostic: &Diagnostic) -> impl Ord + '_ {
    let Diagnostic { file, line, column, severity, code, field, message, help, .. } = diagnostic;
    (file, line, column, severity, code, field, message, help)
}
