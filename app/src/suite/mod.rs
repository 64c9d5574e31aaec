//! The `test` command: runs suites of requests against the policies, and compares the answers with those expected.

mod cause;
mod clock;
mod compare;
mod compiler;
mod coverage;
mod field;
mod filter;
#[cfg(feature = "rego")]
mod gator;
#[cfg_attr(not(feature = "kyverno"), path = "without_kyverno.rs")]
mod kyverno;
mod matching;
mod model;
mod mutation;
mod object;
mod output;
mod pairing;
mod path;
mod read;
#[cfg_attr(not(feature = "rego"), path = "without_rego.rs")]
mod rego;
mod request;
mod results;
mod run;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use celadmit::PolicySet;

pub use self::compiler::SuiteCompiler;
use self::filter::Filter;
use self::output::{Format, Report, text};
use self::results::Results;
use crate::cluster;
use crate::failure::Failure;
use crate::offline::ClusterState;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files or folders of suites, gator's and Kyverno's among them, and of `.rego` files with `test_` rules
    #[arg(required = true, value_name = "PATH")]
    suites: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Run only the suites and cases whose name has this text, or matches it as a regular expression
    #[arg(long, value_name = "PATTERN", value_parser = Filter::parse)]
    filter: Option<Filter>,
    /// List the validations that were not seen both passing and failing, and the mutations that changed no object
    #[arg(long)]
    coverage: bool,
    /// Fail if a lower share of the validations and mutations was covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// The time for Rego's `time.now_ns()` where a suite sets none, such as 2030-01-31T12:00:00Z
    #[arg(long, value_name = "TIME", value_parser = time)]
    now: Option<SystemTime>,
    #[command(flatten)]
    pub(crate) cluster: cluster::Arguments,
    /// Only the `celadmit` command has one.
    #[arg(skip)]
    pub(crate) compiler: Option<SuiteCompiler>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

fn time(text: &str) -> Result<SystemTime, String> {
    clock::parse(text).ok_or_else(|| format!("expected {}", clock::FORM))
}

pub(crate) fn run(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.cluster.with_pod_security(policies, None)?;
    let mut results = Results::new(policies, arguments.now, arguments.filter.clone());
    let state = arguments.cluster.state(policies)?;
    run::suites((policies, arguments.compiler.as_ref()), &arguments.suites, &state, &mut results);
    let minimum = arguments.min_coverage;
    let report = Report { results: &results, shows_coverage: arguments.coverage || minimum.is_some(), minimum };
    io::stdout().write_all(report.written(arguments.format).as_bytes()).map_err(Failure::output)?;
    for complaint in text::complaints(&results) {
        crate::tell(format_args!("{complaint}"));
    }
    let summary = text::summary(&results.counts());
    match arguments.format {
        Format::Text => writeln!(io::stdout(), "{summary}").map_err(Failure::output)?,
        Format::Json | Format::Junit => _ = writeln!(io::stderr(), "{}{summary}", text::coverage(&report)),
    }
    Ok(report.status().into())
}

/// Runs the suites in a file or folder, for a `#[test]`. Under `cargo test`, a relative path starts at the package's root.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # std::fs::create_dir_all("tests/suites")?;
/// # std::fs::write("tests/suites/settings.yaml", "
/// # apiVersion: celadmit.dev/v1
/// # kind: Suite
/// # cases: [{name: settings, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}, expect: allow}]
/// # ")?;
/// celadmit_app::assert_suites(&policies, "tests/suites");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// With the `test` command's report, if a case fails, a suite cannot be read or run, or there is none.
#[track_caller]
pub fn assert_suites(policies: &PolicySet, path: impl AsRef<Path>) {
    let refusal = crate::require_features(policies).err().map(|Failure(message)| message);
    assert!(refusal.is_none(), "{}", refusal.unwrap_or_default());
    let policies = &policies.with_pod_security(policies.pod_security().cloned().unwrap_or_default());
    let mut results = Results::new(policies, None, None);
    run::suites((policies, None), &[path.as_ref().to_owned()], &ClusterState::new(policies), &mut results);
    let (counts, complaints) =
        (results.counts(), String::from_iter(text::complaints(&results).map(|line| line + "\n")));
    assert!(counts.failed + counts.errors == 0, "{}{complaints}{}", text::cases(&results), text::summary(&counts));
}
