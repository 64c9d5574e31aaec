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
//! `check` validates and judges manifests, `test` runs suites, and `--cluster PATH` adds bindings, params and namespaces from files;
//! without it, no YAML parser is linked unless Rego calls one. The feature `server` adds `serve`, `manifests` and `audit`,
//! and handlers written in Rust. Policies that include Gatekeeper's templates or OPA's rules need the feature `rego`,
//! Kyverno's policies the feature `kyverno`, and mutating policies the feature `mutation`.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "files")]
mod check;
#[cfg_attr(not(feature = "files"), path = "cluster/without_files.rs")]
mod cluster;
#[cfg(feature = "files")]
#[doc(hidden)]
pub mod eval;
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
pub use crate::{
    offline::definitions::CrdCompiler,
    report::annotation,
    suite::{SuiteCompiler, assert_suites},
};

#[derive(Parser)]
#[command(version, about = "Kubernetes admission policies, compiled by celadmit")]
enum Command {
    #[command(flatten)]
    Judge(Judge),
    #[cfg(feature = "server")]
    #[command(flatten)]
    Webhook(server::Command),
}

/// The commands that give verdicts and end, which the `celadmit` command has too.
#[derive(clap::Subcommand)]
enum Judge {
    /// Answer the AdmissionReviews on standard input, one answer a line
    Review(review::Arguments),
    /// Give the verdict that a cluster would give on manifests
    #[cfg(feature = "files")]
    Check(Box<check::Arguments>),
    /// Run suites of test cases against the policies
    #[cfg(feature = "files")]
    Test(suite::Arguments),
    /// Give the verdict on the objects that a cluster already holds
    #[cfg(feature = "server")]
    Audit(server::audit::Arguments),
}

impl Judge {
    #[cfg(feature = "files")]
    fn compiling(mut self, compiler: CrdCompiler, suites: SuiteCompiler) -> Self {
        match &mut self {
            Judge::Check(arguments) => arguments.cluster.compiler = Some(compiler),
            Judge::Test(arguments) => (arguments.cluster.compiler, arguments.compiler) = (Some(compiler), Some(suites)),
            _ => {}
        }
        self
    }

    fn run(&self, policies: &PolicySet) -> Result<ExitCode, Failure> {
        match self {
            Judge::Review(arguments) => review::run(policies, arguments),
            #[cfg(feature = "files")]
            Judge::Check(arguments) => check::run(policies, arguments),
            #[cfg(feature = "files")]
            Judge::Test(arguments) => suite::run(policies, arguments),
            #[cfg(feature = "server")]
            Judge::Audit(arguments) => server::audit::run(policies, arguments),
        }
    }
}

/// Runs the command that the process's arguments name.
///
/// The status is 0 when the command passed, 1 when something was denied or failed, and 2 when it could not run.
/// `review` passes whatever its verdicts, unless an input could not be read as an AdmissionReview.
pub fn main(policies: PolicySet) -> ExitCode {
    let command = Command::parse();
    exit_status(&policies, || match &command {
        Command::Judge(command) => command.run(&policies),
        #[cfg(feature = "server")]
        Command::Webhook(command) => command.run(&policies, &[]),
    })
}

/// Runs a command, and reports its failure.
fn exit_status(policies: &PolicySet, run: impl FnOnce() -> Result<ExitCode, Failure>) -> ExitCode {
    require_features(policies).and_then(|()| run()).unwrap_or_else(|Failure(message)| {
        tell(format_args!("error: {message}"));
        ExitCode::from(COULD_NOT_RUN)
    })
}

/// Cargo can turn a feature on for the runtime and not for this crate, which would then enforce only a part of the set.
fn require_features(policies: &PolicySet) -> Result<(), Failure> {
    const NO_REGO: &str =
        "the policies include Gatekeeper's templates or OPA's rules; turn on the feature `rego` of celadmit-app";
    const NO_MUTATION: &str =
        "the policies include MutatingAdmissionPolicies; turn on the feature `mutation` of celadmit-app";
    const NO_KYVERNO: &str = "the policies include Kyverno's; turn on the feature `kyverno` of celadmit-app";
    if policies.has_kyverno() && !cfg!(feature = "kyverno") {
        return Err(Failure::of(NO_KYVERNO));
    }
    if policies.has_rego() && !cfg!(feature = "rego") {
        return Err(Failure::of(NO_REGO));
    }
    if policies.has_mutations() && !cfg!(feature = "mutation") { Err(Failure::of(NO_MUTATION)) } else { Ok(()) }
}

/// The binary's commands and options, from which the `celadmit` command takes those that give verdicts.
#[doc(hidden)]
pub fn interface() -> clap::Command {
    <Command as clap::CommandFactory>::command()
}

/// Runs the subcommand of `matches`, which is `review`, `check`, `test` or `audit` of [`interface`].
#[cfg(feature = "files")]
#[doc(hidden)]
pub fn judge(policies: &PolicySet, matches: &clap::ArgMatches, crds: CrdCompiler, suites: SuiteCompiler) -> ExitCode {
    let command = <Judge as clap::FromArgMatches>::from_arg_matches(matches);
    exit_status(policies, || command.map_err(Failure::of)?.compiling(crds, suites).run(policies))
}

/// Runs `impact` with these `arguments`, which are those of `check`. Each set comes with the paths that it was read from.
#[cfg(feature = "files")]
#[doc(hidden)]
pub fn impact(
    before: (&PolicySet, &[std::path::PathBuf]),
    after: (&PolicySet, &[std::path::PathBuf]),
    arguments: &clap::ArgMatches,
    compiler: CrdCompiler,
) -> ExitCode {
    exit_status(after.0, || {
        require_features(before.0)?;
        let mut arguments: check::Arguments = clap::FromArgMatches::from_arg_matches(arguments).map_err(Failure::of)?;
        arguments.cluster.compiler = Some(compiler);
        check::impact::run(before, after, arguments)
    })
}

/// Writes one line to standard error, whatever users' text it holds. Unlike `eprintln!`, it does not panic when that
/// is closed.
fn tell(line: std::fmt::Arguments<'_>) {
    #[cfg(feature = "files")]
    let line = celadmit_manifest::escape::visible(&line.to_string());
    let _ = writeln!(std::io::stderr(), "{line}");
}
