//! Turns a compiled [`PolicySet`] into an admission binary.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     # let policies = celadmit::PolicySet::empty();
//!     celadmit_app::main(policies)
//! }
//! ```
//!
//! The binary's `review` command answers the AdmissionReviews on standard input. With the default feature `files`,
//! `check` judges manifests, `test` runs suites, and `--cluster PATH` adds bindings, params and namespaces from files;
//! without it, no YAML parser is linked unless Rego calls one. The feature `server` adds `serve`, `manifests` and `audit`,
//! and handlers written in Rust. Policies that include Gatekeeper's templates or OPA's rules need the feature `rego`.

#[cfg(feature = "files")]
mod check;
#[cfg_attr(not(feature = "files"), path = "cluster/without_files.rs")]
mod cluster;
mod failure;
mod memory;
#[cfg(feature = "files")]
mod offline;
#[cfg(feature = "files")]
mod report;
mod review;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "files")]
mod suite;

use std::io::Write;
use std::process::ExitCode;

use celadmit::PolicySet;
use clap::Parser;

use crate::failure::{COULD_NOT_RUN, Failure};
#[cfg(feature = "server")]
pub use crate::server::{
    handler::{Handler, Mutation, Operation, Request, User, Verdict},
    main_with,
};
#[cfg(feature = "files")]
pub use crate::{report::annotation, suite::assert_suites};

#[derive(Parser)]
#[command(version, about = "Kubernetes admission policies, compiled by celadmit")]
enum Command {
    /// Answer the AdmissionReviews on standard input, one answer a line
    Review(review::Arguments),
    /// Give the verdict that a cluster would give on manifests
    #[cfg(feature = "files")]
    Check(check::Arguments),
    /// Run suites of test cases against the policies
    #[cfg(feature = "files")]
    Test(suite::Arguments),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Server(server::Command),
}

impl Command {
    fn run(&self, policies: &PolicySet) -> Result<ExitCode, Failure> {
        match self {
            Command::Review(arguments) => review::run(policies, arguments),
            #[cfg(feature = "files")]
            Command::Check(arguments) => check::run(policies, arguments),
            #[cfg(feature = "files")]
            Command::Test(arguments) => suite::run(policies, arguments),
            #[cfg(feature = "server")]
            Command::Server(command) => command.run(policies, &[]),
        }
    }
}

/// Runs the command that the process's arguments name.
///
/// The status is 0 when the command passed, 1 when something was denied or failed, and 2 when it could not run.
/// `review` passes whatever its verdicts, unless an input could not be read as an AdmissionReview.
pub fn main(policies: PolicySet) -> ExitCode {
    with_command(&policies, |command| command.run(&policies))
}

/// Hands `run` the command that the process's arguments name, and reports its failure.
fn with_command(policies: &PolicySet, run: impl FnOnce(&Command) -> Result<ExitCode, Failure>) -> ExitCode {
    let command = Command::parse();
    require_features(policies).and_then(|()| run(&command)).unwrap_or_else(|Failure(message)| {
        tell(format_args!("error: {message}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}

/// Cargo can turn `rego` on for the runtime and not for this crate, which would then enforce only a part of the set.
fn require_features(policies: &PolicySet) -> Result<(), Failure> {
    const NO_REGO: &str =
        "the policies include Gatekeeper's templates or OPA's rules; turn on the feature `rego` of celadmit-app";
    if policies.has_rego() && !cfg!(feature = "rego") { Err(Failure::of(NO_REGO)) } else { Ok(()) }
}

/// The binary's commands and options, from which the `celadmit` command makes its help and completions.
#[doc(hidden)]
pub fn interface() -> clap::Command {
    <Command as clap::CommandFactory>::command()
}

/// Writes one line to standard error, whatever users' text it holds. Unlike `eprintln!`, it does not panic when that
/// is closed.
fn tell(line: std::fmt::Arguments<'_>) {
    #[cfg(feature = "files")]
    let line = celadmit_manifest::escape::visible(&line.to_string());
    let _ = writeln!(std::io::stderr(), "{line}");
}
