//! Runs an admission binary as a process.
#![allow(dead_code, reason = "each test program uses a part")]

use std::io::Write;
use std::process::{Command, Stdio};
use std::{fs, thread};

use tempfile::TempDir;

/// The binary with the example's policies.
pub const EXAMPLE: &str = env!("CARGO_BIN_EXE_celadmit-tests");
/// The binary with Gatekeeper's templates and OPA's rules.
pub const GATEKEEPER: &str = env!("CARGO_BIN_EXE_celadmit-tests-gatekeeper");

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Run {
    pub fn of(command: &mut Command, input: impl Into<Vec<u8>>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
        // A binary that refuses to start closes the pipe; its status says so.
        thread::spawn(move || stdin.write_all(&input));
        let ended = child.wait_with_output().unwrap();
        let [output, errors] = [ended.stdout, ended.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: ended.status.code().expect(&errors), output, errors }
    }

    /// Standard output and then standard error.
    pub fn all(&self) -> String {
        self.output.clone() + &self.errors
    }

    /// Requires this status, and that each part was printed.
    #[track_caller]
    pub fn assert(&self, status: i32, parts: &[&str]) {
        let all = self.all();
        assert_eq!(self.status, status, "no status {status} with {parts:?} in:\n{all}");
        parts.iter().for_each(|part| assert!(all.contains(part), "no {part:?} in:\n{all}"));
    }
}

pub fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Runs in a new folder that holds `files`. Spaces part the arguments.
pub fn run_in(binary: &str, arguments: &str, files: &[(&str, impl AsRef<[u8]>)], input: &str) -> Run {
    let (arguments, folder) = (arguments.split(' ').filter(|argument| !argument.is_empty()), folder(files));
    Run::of(Command::new(binary).args(arguments).current_dir(&folder), input)
}
