//! Runs the user's cargo and rustc.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::failure::Failure;

#[derive(Clone, Copy)]
pub(super) enum Profile {
    Debug,
    Release,
}

impl Profile {
    /// Cargo's name for it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Debug => "dev",
            Self::Release => "release",
        }
    }

    /// Where cargo keeps its work, in the target folder.
    pub(super) fn folder(self) -> &'static str {
        if matches!(self, Self::Debug) { "debug" } else { self.name() }
    }
}

/// The toolchain in force in the project's folder, which under rustup may not be that of the working folder.
pub(super) struct Toolchain {
    project: PathBuf,
    version: String,
}

impl Toolchain {
    pub(super) fn find(project: &Path) -> Result<Self, Failure> {
        run(Command::new("cargo").arg("--version").current_dir(project))?;
        let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
        let version = run(Command::new(rustc).arg("-vV").current_dir(project))?;
        Ok(Self { project: project.to_owned(), version })
    }

    /// rustc's release, commit and host.
    pub(super) fn version(&self) -> &str {
        &self.version
    }

    /// Builds the project and gives the path of its binary.
    pub(super) fn build(&self, target: &Path, profile: Profile, features: &[&str]) -> Result<PathBuf, Failure> {
        let messages = run(Command::new("cargo")
            .args(["build", "--quiet", "--message-format=json-render-diagnostics", "--profile", profile.name()])
            .args(["--features", &features.join(",")])
            .arg("--target-dir")
            .arg(target)
            .current_dir(&self.project))?;
        // Only cargo knows the path: the user's configuration may name another platform.
        let path = messages.lines().rev().find_map(executable);
        path.ok_or_else(|| Failure::Stopped("`cargo` failed:\nit reported no executable".into()))
    }
}

/// The environment variables that change what cargo makes of the same sources.
pub(super) fn settings() -> String {
    let mut settings: Vec<_> = env::vars_os().filter(|(name, _)| shapes_binary(name)).collect();
    settings.sort();
    format!("{settings:?}")
}

fn shapes_binary(variable: &OsStr) -> bool {
    variable.to_str().is_some_and(|name| {
        name == "CARGO_BUILD_TARGET" || name.ends_with("RUSTFLAGS") || name.starts_with("CARGO_PROFILE_")
    })
}

fn executable(message: &str) -> Option<PathBuf> {
    Some(serde_json::from_str::<Value>(message).ok()?.get("executable")?.as_str()?.into())
}

/// Gives the standard output of `command`.
fn run(command: &mut Command) -> Result<String, Failure> {
    let tool = command.get_program().to_string_lossy().into_owned();
    #[cfg(unix)]
    let output = super::process::output(command);
    // A console sends Ctrl-C to all of its processes.
    #[cfg(not(unix))]
    let output = command.output();
    let output = output.map_err(|cause| {
        Failure::Stopped(format!(
            "cannot run `{tool}`: {cause}\n`celadmit build` needs cargo and Rust {} or later on PATH; \
             install them from https://rustup.rs",
            env!("CARGO_PKG_RUST_VERSION"),
        ))
    })?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::Stopped(format!("`{tool}` failed:\n{errors}{}", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
