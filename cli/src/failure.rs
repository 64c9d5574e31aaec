//! Why a command did not pass, and the exit status that says so.

use std::path::Path;
use std::process::ExitCode;
use std::{fmt, io};

use celadmit_manifest::escape::visible;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The diagnostics, already shown, include errors.
    Errors(usize),
    /// As `Errors`, in a command whose status 1 is a verdict on something else.
    Uncompiled(usize),
    /// What stopped the command, in the words that its user is told.
    Stopped(String),
}

impl Failure {
    /// For `map_err`: "cannot `action` `path`".
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Stopped(format!("cannot {action} {}: {cause}", visible(&path.to_string_lossy())))
    }

    pub(crate) fn status(&self) -> ExitCode {
        ExitCode::from(if matches!(self, Self::Errors(_)) { 1 } else { 2 })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Errors(1) => write!(formatter, "the policies have 1 error"),
            Self::Errors(count) => write!(formatter, "the policies have {count} errors"),
            Self::Uncompiled(count) => write!(formatter, "{}, so nothing was run", Self::Errors(*count)),
            Self::Stopped(why) => formatter.write_str(why),
        }
    }
}
