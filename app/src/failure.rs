//! Why a command could not run.

use std::{fmt, io};

/// The exit status of a command that could not do its job, as opposed to one that denied something.
pub(crate) const COULD_NOT_RUN: u8 = 2;

/// What stopped a command.
#[derive(Debug)]
pub(crate) enum Failure {
    Input(io::Error),
    Output(io::Error),
    NoRego,
    #[cfg(feature = "files")]
    Temporary(io::Error),
    #[cfg(feature = "files")]
    Thread(io::Error),
    #[cfg(feature = "files")]
    Unreadable(String, io::Error),
    #[cfg(feature = "files")]
    ClusterFile(celadmit_manifest::document::Error),
    #[cfg(feature = "files")]
    ClusterObject {
        file: String,
        line: usize,
        cause: Box<dyn std::error::Error>,
    },
    /// What could not be done, such as `listen on 127.0.0.1:443`, and why.
    #[cfg(feature = "files")]
    Cannot(String, String),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(cause) => write!(formatter, "cannot read standard input: {cause}"),
            Self::Output(cause) => write!(formatter, "cannot write to standard output: {cause}"),
            Self::NoRego => formatter.write_str(
                "the policies include Gatekeeper's templates or OPA's rules; turn on the feature `rego` of celadmit-app",
            ),
            #[cfg(feature = "files")]
            Self::Temporary(cause) => write!(formatter, "cannot use a temporary file: {cause}"),
            #[cfg(feature = "files")]
            Self::Thread(cause) => write!(formatter, "cannot start a thread: {cause}"),
            #[cfg(feature = "files")]
            Self::Unreadable(file, cause) => write!(formatter, "{file}: cannot be read: {cause}"),
            #[cfg(feature = "files")]
            Self::ClusterFile(error) => error.fmt(formatter),
            #[cfg(feature = "files")]
            Self::ClusterObject { file, line, cause } => write!(formatter, "{file}:{line}: {cause}"),
            #[cfg(feature = "files")]
            Self::Cannot(action, cause) => write!(formatter, "cannot {action}: {cause}"),
        }
    }
}
