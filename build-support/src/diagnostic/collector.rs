//! Gathers the diagnostics of every stage, so that one run reports every mistake.

use super::{Diagnostic, Level, Levels, Severity};

/// The diagnostics of one compilation. The default allows nothing.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    levels: Levels,
    found: Vec<Diagnostic>,
}

impl Diagnostics {
    /// A collector for a build that sets these levels.
    pub(crate) fn new(levels: Levels) -> Self {
        Self { levels, found: Vec::new() }
    }

    /// A collector that drops those of `codes` that may be allowed.
    #[cfg(test)]
    pub(crate) fn allowing(codes: &[super::Code]) -> Self {
        Self::new(Levels { allow: codes.iter().map(ToString::to_string).collect(), deny: Vec::new() })
    }

    /// The level that a diagnostic's object sets for its code, or else the build.
    pub(crate) fn level(&self, diagnostic: &Diagnostic) -> Option<Level> {
        diagnostic.annotated_level().or_else(|| self.levels.level(diagnostic.code))
    }

    /// Records a diagnostic at its [level](Self::level).
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        match self.level(&diagnostic) {
            Some(Level::Allow) => {}
            Some(Level::Deny) => self.found.push(Diagnostic { severity: Severity::Error, ..diagnostic }),
            None => self.found.push(diagnostic),
        }
    }

    /// An empty collector with the same levels, for another thread.
    pub(crate) fn fork(&self) -> Self {
        Self::new(self.levels.clone())
    }

    /// Takes over what a fork has recorded.
    pub(crate) fn join(&mut self, fork: Self) {
        self.found.extend(fork.found);
    }

    /// What has been recorded.
    #[cfg(feature = "kyverno")]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.found.iter()
    }

    /// Takes back what has been recorded.
    #[cfg(feature = "kyverno")]
    pub(crate) fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.found)
    }

    /// Whether the build turns a code off.
    #[cfg(feature = "rego")]
    pub(crate) fn allows(&self, code: super::Code) -> bool {
        self.levels.level(code) == Some(Level::Allow)
    }

    /// Whether anything recorded stops the build.
    pub(crate) fn has_errors(&self) -> bool {
        self.found.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// The diagnostics in file order. Those that differ only in their kinds become one that lists them all.
    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        self.found.sort_by(|left, right| identity(left).cmp(&identity(right)));
        self.found.dedup_by(|later, kept| {
            let same = identity(later) == identity(kept);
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
