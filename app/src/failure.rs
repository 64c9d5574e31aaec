//! Why a command could not run.

use std::{fmt, io};

/// The exit status of a command that could not do its job, as opposed to one that denied something.
pub(crate) const COULD_NOT_RUN: u8 = 2;

/// What stopped a command, in the words that its user is told.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) String);

impl Failure {
    pub(crate) fn of(message: impl fmt::Display) -> Self {
        Failure(message.to_string())
    }

    /// What could not be done, such as `listen on 127.0.0.1:443`, and why.
    pub(crate) fn cannot(action: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Failure(format!("cannot {action}: {cause}"))
    }

    pub(crate) fn output(cause: io::Error) -> Self {
        Failure::cannot("write to standard output", cause)
    }

    #[cfg(feature = "files")]
    pub(crate) fn thread(cause: io::Error) -> Self {
        Failure::cannot("start a thread", cause)
    }
}
