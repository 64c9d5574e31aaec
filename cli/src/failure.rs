//! Why a command did not pass, and the exit status that says so.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fmt, io};

use celadmit_manifest::escape::visible;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The diagnostics, already shown, include errors.
    Errors(usize),
    /// As `Errors`, in a command whose status 1 is a verdict on something else.
    Uncompiled(usize),
    Output(io::Error),
    File {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    NoCacheFolder,
    ToolMissing {
        tool: String,
        cause: io::Error,
    },
    ToolFailed {
        tool: String,
        output: String,
    },
}

impl Failure {
    /// For `map_err`: "cannot `action` `path`".
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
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
            Self::Output(cause) => write!(formatter, "cannot write to standard output: {cause}"),
            Self::File { action, path, cause } => {
                write!(formatter, "cannot {action} {}: {cause}", visible(&path.to_string_lossy()))
            }
            Self::NoCacheFolder => {
                write!(formatter, "there is no home folder to cache builds in; set CELADMIT_CACHE_DIR")
            }
            Self::ToolMissing { tool, cause } => write!(
                formatter,
                "cannot run `{tool}`: {cause}\ncompiling policies needs cargo and Rust {} or later on PATH; \
                 install them from https://rustup.rs",
                env!("CARGO_PKG_RUST_VERSION"),
            ),
            Self::ToolFailed { tool, output } => write!(formatter, "`{tool}` failed:\n{}", output.trim_end()),
        }
    }
}
