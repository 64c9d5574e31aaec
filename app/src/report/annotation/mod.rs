//! Findings at a place in a file, in the two formats that code hosts read. `check`, `audit` and the `celadmit` command's
//! `lint` all write them through this module.

pub mod github;
pub mod sarif;

/// One finding.
pub struct Annotation<'a> {
    /// The name of the policy or diagnostic.
    pub rule: &'a str,
    /// How grave it is.
    pub level: Level,
    /// What is wrong.
    pub message: String,
    /// The file, as the user named it.
    pub file: Option<&'a str>,
    /// Counted from 1.
    pub line: Option<usize>,
    /// In characters counted from 1.
    pub column: Option<usize>,
}

/// How grave a finding is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// It fails the command.
    Error,
    /// It is worth mending.
    Warning,
    /// It is only recorded.
    Note,
}

impl Level {
    fn name(self) -> &'static str {
        match self {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        }
    }
}
