//! Runs one of the user's own programs, and takes what it prints.

use std::fmt;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use celadmit_manifest::document::MAX_FILE_BYTES;

/// The most bytes of a program's complaint that are shown.
const MAX_MESSAGE_BYTES: u64 = 4 << 10;

pub(in crate::check) enum Error {
    /// The program is not in `PATH`.
    Missing,
    /// What it said, or how it ended.
    Failed(String),
}

/// The output may hold Secrets, so it is kept in memory. Standard input is not passed on, as it may hold manifests.
pub(in crate::check) fn run(command: &mut Command) -> Result<Vec<u8>, Error> {
    let failed = |cause: io::Error| Error::Failed(format!("it cannot be run: {cause}"));
    // Private and unnamed. A second pipe could fill up while the first is read.
    let mut complaints = tempfile::tempfile().map_err(failed)?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(complaints.try_clone().map_err(failed)?);
    let mut child = command.spawn().map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::Missing,
        _ => failed(cause),
    })?;
    let mut text = Vec::new();
    let read = child.stdout.take().map(|output| output.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut text));
    if text.len() > MAX_FILE_BYTES {
        let _ = child.kill().and_then(|()| child.wait());
        return Err(Error::Failed(format!("it printed more than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let status = child.wait().map_err(failed)?;
    read.transpose().map_err(failed)?;
    if status.success() {
        return Ok(text);
    }
    // Warnings come first, and the error last.
    let length = complaints.stream_position().map_err(failed)?;
    complaints.seek(io::SeekFrom::Start(length.saturating_sub(MAX_MESSAGE_BYTES))).map_err(failed)?;
    let mut message = Vec::new();
    complaints.take(MAX_MESSAGE_BYTES).read_to_end(&mut message).map_err(failed)?;
    Err(Error::Failed(match String::from_utf8_lossy(&message).trim() {
        "" => format!("it ended with {status}"),
        message => message.into(),
    }))
}

pub(super) fn is_installed(program: &str) -> bool {
    let has_it = |folder: &Path| folder.join(program).with_extension(std::env::consts::EXE_EXTENSION).is_file();
    std::env::var_os("PATH").is_some_and(|all| std::env::split_paths(&all).any(|folder| has_it(&folder)))
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Error::Missing => "it is not in PATH",
            Error::Failed(message) => message,
        })
    }
}
