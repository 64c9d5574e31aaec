//! Runs the user's cargo and rustc.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use celadmit_manifest::escape::visible;
use serde_json::Value;

use super::wrapper;
use crate::failure::Failure;

#[derive(Clone, Copy, Debug)]
pub(super) enum Profile {
    Debug,
    Release,
}

/// What cargo is asked to make of the project.
#[derive(Debug)]
pub(super) struct Build {
    pub profile: Profile,
    pub features: Vec<&'static str>,
    /// `None` for cargo's default.
    pub target: Option<String>,
    /// Whether it is for an image, and so must hold the C library.
    pub is_static: bool,
}

impl Build {
    /// Where cargo keeps its work, in the target folder.
    pub(super) fn folder(&self) -> PathBuf {
        let profile = if matches!(self.profile, Profile::Debug) { "debug" } else { "release" };
        Path::new(self.target.as_deref().unwrap_or_default()).join(profile)
    }
}

const STATIC_NEEDS: &str = "An image needs a static Linux binary. That takes the target's Rust library \
    (`rustup target add TRIPLE`), a C compiler and linker for it, and for a `-gnu` target glibc's libc.a \
    (`libc6-dev` in Debian, `glibc-static` in Fedora).";

/// The toolchain in force in the project's folder, which under rustup may not be that of the working folder.
pub(super) struct Toolchain {
    project: PathBuf,
    version: String,
}

impl Toolchain {
    pub(super) fn find(project: &Path) -> Result<Self, Failure> {
        run(Command::new("cargo").arg("--version").current_dir(project))?;
        let version = run(rustc(project).arg("-vV"))?;
        Ok(Self { project: project.to_owned(), version })
    }

    /// rustc's release, commit and host.
    pub(super) fn version(&self) -> &str {
        &self.version
    }

    /// Refuses at once a build that could give no image.
    pub(super) fn check(&self, build: &Build) -> Result<(), Failure> {
        let target = build.target.as_deref().unwrap_or(self.detail("host"));
        if build.is_static && (!target.contains("-linux-") || target.contains("android")) {
            return Err(Failure::Stopped(format!(
                "cannot make an image for `{}`; name a Linux target, as in `--target x86_64-unknown-linux-musl`\n{STATIC_NEEDS}",
                visible(target)
            )));
        }
        Ok(())
    }

    /// One value of `rustc -vV`.
    fn detail(&self, name: &str) -> &str {
        self.version.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// Builds the project in the target folder `folder`, and gives the path of its binary.
    pub(super) fn build(&self, folder: &Path, build: &Build) -> Result<PathBuf, Failure> {
        let mut cargo = Command::new("cargo");
        cargo
            .arg(if build.is_static { "rustc" } else { "build" })
            .args(["--quiet", "--message-format=json-render-diagnostics", "--features", &build.features.join(",")])
            .args(matches!(build.profile, Profile::Release).then_some("--release"))
            .args(build.target.iter().map(|target| format!("--target={target}")))
            .arg("--target-dir")
            .arg(folder)
            .current_dir(&self.project);
        if build.is_static {
            // Only the last crate gets these, so a static build shares all others with an ordinary one.
            cargo.args(["--", "-Ctarget-feature=+crt-static", "-Cstrip=symbols"]);
        }
        let sysroot = run(rustc(&self.project).arg("--print=sysroot"))?;
        wrapper::attach(&mut cargo, sysroot.trim_end(), self.detail("commit-hash"))?;
        let messages = run(&mut cargo).map_err(|failure| match build.is_static {
            true => Failure::Stopped(format!("{failure}\n{STATIC_NEEDS}")),
            false => failure,
        })?;
        // Only cargo knows the path: the user's configuration may name another platform.
        let path = messages.lines().rev().find_map(executable);
        path.ok_or_else(|| Failure::Stopped("`cargo` failed:\nit reported no executable".into()))
    }
}

fn rustc(project: &Path) -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.current_dir(project);
    rustc
}

/// The environment variables that change what cargo makes of the same sources.
pub(super) fn settings() -> String {
    let mut settings: Vec<_> = env::vars_os().filter(|(name, _)| shapes_binary(name)).collect();
    settings.sort();
    format!("{settings:?}")
}

fn shapes_binary(variable: &OsStr) -> bool {
    variable.to_str().is_some_and(|name| {
        name == "CARGO_INCREMENTAL" || name.ends_with("RUSTFLAGS") || name.starts_with("CARGO_PROFILE_")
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
