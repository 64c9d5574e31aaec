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
mod admission_config;
#[cfg(feature = "files")]
#[doc(hidden)]
pub mod annotation;
#[cfg(feature = "server")]
mod audit;
#[cfg(feature = "files")]
mod check;
mod cluster;
mod failure;
#[cfg(feature = "server")]
mod handler;
#[cfg(feature = "server")]
mod install;
#[cfg(feature = "server")]
mod live;
#[cfg(all(feature = "files", feature = "rego"))]
mod lookups;
mod memory;
#[cfg(feature = "files")]
mod offline;
mod review;
#[cfg(feature = "server")]
mod serve;
#[cfg(feature = "server")]
mod share;
#[cfg(feature = "files")]
mod suite;

use std::io::Write;
use std::process::ExitCode;

use celadmit::PolicySet;
use clap::Parser;

use crate::failure::{COULD_NOT_RUN, Failure};
#[cfg(feature = "server")]
pub use crate::handler::{Handler, Mutation, Operation, Request, User, Verdict};
#[cfg(feature = "files")]
pub use crate::suite::assert_suites;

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
    /// Answer an API server's AdmissionReviews over HTTPS
    #[cfg(feature = "server")]
    Serve(serve::Arguments),
    /// Print the objects that install this binary as a webhook
    #[cfg(feature = "server")]
    Manifests(install::Arguments),
    /// Give the verdict on the objects that a cluster already holds
    #[cfg(feature = "server")]
    Audit(audit::Arguments),
}

/// Runs the command that the process's arguments name.
///
/// The status is 0 when the command passed, 1 when something was denied or failed, and 2 when it could not run.
/// `review` passes whatever its verdicts, unless an input could not be read as an AdmissionReview.
pub fn main(policies: PolicySet) -> ExitCode {
    run(&Binary {
        policies,
        #[cfg(feature = "server")]
        handlers: Vec::new(),
    })
}

/// Like [`main`], with handlers that `serve` runs beside the policies and that `manifests` registers.
///
/// The other commands do not run handlers, and say so on standard error.
#[cfg(feature = "server")]
pub fn main_with(policies: PolicySet, handlers: impl IntoIterator<Item = Handler>) -> ExitCode {
    run(&Binary { policies, handlers: handlers.into_iter().collect() })
}

/// What a binary enforces.
struct Binary {
    policies: PolicySet,
    #[cfg(feature = "server")]
    handlers: Vec<Handler>,
}

fn run(binary: &Binary) -> ExitCode {
    dispatch(binary, Command::parse()).unwrap_or_else(|failure| {
        tell(format_args!("error: {failure}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn dispatch(binary: &Binary, command: Command) -> Result<ExitCode, Failure> {
    require_features(&binary.policies)?;
    #[cfg(feature = "server")]
    if !binary.handlers.is_empty() {
        handler::validate(&binary.handlers)?;
        if !matches!(command, Command::Serve(_) | Command::Manifests(_)) {
            let names: Vec<_> = binary.handlers.iter().map(|handler| &*handler.registration.name).collect();
            tell(format_args!("note: only `serve` runs handlers, so this leaves out {}", names.join(", ")));
        }
    }
    let policies = &binary.policies;
    match command {
        Command::Review(arguments) => review::run(policies, &arguments),
        #[cfg(feature = "files")]
        Command::Check(arguments) => check::run(policies, &arguments),
        #[cfg(feature = "files")]
        Command::Test(arguments) => suite::run(policies, &arguments),
        #[cfg(feature = "server")]
        Command::Serve(arguments) => serve::run(policies, &binary.handlers, &arguments),
        #[cfg(feature = "server")]
        Command::Manifests(arguments) => install::run(policies, &binary.handlers, &arguments),
        #[cfg(feature = "server")]
        Command::Audit(arguments) => audit::run(policies, &arguments),
    }
}

/// Cargo can turn `rego` on for the runtime and not for this crate, which would then enforce only a part of the set.
fn require_features(policies: &PolicySet) -> Result<(), Failure> {
    if policies.has_rego() && !cfg!(feature = "rego") { Err(Failure::NoRego) } else { Ok(()) }
}

/// The binary's commands and options, from which the `celadmit` command makes its help and completions.
#[doc(hidden)]
pub fn interface() -> clap::Command {
    <Command as clap::CommandFactory>::command()
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
fn tell(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
