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
//! without it, no YAML parser is linked.

#[cfg(feature = "files")]
mod check;
mod cluster;
mod failure;
#[cfg(feature = "files")]
mod offline;
mod review;
#[cfg(feature = "files")]
mod suite;

use std::io::Write;
use std::process::ExitCode;

use celadmit::PolicySet;
use clap::Parser;

use crate::failure::{COULD_NOT_RUN, Failure};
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
}

/// Runs the command that the process's arguments name.
///
/// The status is 0 when the command passed, 1 when something was denied or failed, and 2 when it could not run.
/// `review` passes whatever its verdicts, unless an input could not be read as an AdmissionReview.
pub fn main(policies: PolicySet) -> ExitCode {
    let outcome: Result<ExitCode, Failure> = match Command::parse() {
        Command::Review(arguments) => review::run(&policies, &arguments),
        #[cfg(feature = "files")]
        Command::Check(arguments) => check::run(&policies, &arguments),
        #[cfg(feature = "files")]
        Command::Test(arguments) => suite::run(&policies, &arguments),
    };
    outcome.unwrap_or_else(|failure: Failure| {
        tell(format_args!("error: {failure}"));
        ExitCode::from(COULD_NOT_RUN)
    })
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
