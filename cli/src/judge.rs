//! The commands that give verdicts. They are an admission binary's own, run here on policies that the compiler's direct
//! back end has loaded.

use std::path::PathBuf;
use std::process::ExitCode;

use celadmit_app::{CrdCompiler, SuiteCompiler};
use celadmit_build::driver::{self, Options};
use celadmit_build::{Code, Severity};
use celadmit_manifest::document::kyverno;
use clap::{ArgGroup, ArgMatches, Args};

use crate::failure::Failure;
use crate::policies::{self, Policies, Settings};

pub(crate) const COMMANDS: [&str; 4] = ["check", "test", "review", "audit"];
/// The options that give Pod Security something to enforce.
const POD_SECURITY: [&str; 2] = ["pod_security", "admission_config"];

/// The options that an admission binary lacks, since its policies are compiled in.
#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Policies")]
pub(crate) struct Arguments {
    /// A file of policies, templates, Rego, bindings, constraints, params or CRDs, or a folder of them (repeatable)
    #[arg(long, value_name = "PATH", value_parser = policies::existing)]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    pub(crate) policies: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

pub(crate) fn commands() -> [clap::Command; 4] {
    let binary = celadmit_app::interface();
    let own = Arguments::augment_args(clap::Command::new("celadmit"));
    COMMANDS.map(|name| {
        let Some(command) = binary.find_subcommand(name).filter(|_| is_built(name)) else { return absent(name) };
        let command = command.clone().display_order(0).args(own.get_arguments());
        match name {
            // With nothing to enforce, every object would pass. A suite states its own expectations.
            "audit" => command.mut_arg("policies", |policies| policies.required_unless_present_any(POD_SECURITY)),
            "check" => command
                .group(ArgGroup::new("enforced").arg("policies").args(POD_SECURITY).multiple(true))
                .mut_arg("no_validate", |flag| flag.requires("enforced"))
                .mut_arg("delete", |flag| flag.requires("enforced")),
            _ => command,
        }
    })
}

/// Another crate of a workspace can give `celadmit-app` the command, so its presence there does not tell.
fn is_built(name: &str) -> bool {
    name != "audit" || cfg!(feature = "audit")
}

/// Takes any arguments, so that its user is told of the feature and not of a flag.
fn absent(name: &'static str) -> clap::Command {
    clap::Command::new(name)
        .about(format!("Not in this build, which lacks the feature `{name}`"))
        .display_order(0)
        .arg(clap::Arg::new("arguments").num_args(0..).allow_hyphen_values(true).hide(true))
}

/// Runs the subcommand of `matches`, which is `name` with these `arguments`.
pub(crate) fn run(name: &str, arguments: &ArgMatches, matches: &ArgMatches) -> Result<ExitCode, Failure> {
    if !is_built(name) {
        return Err(Failure::Stopped(format!(
            "this celadmit was built without the feature `{name}`; add `--features {name}` to `cargo install`"
        )));
    }
    let Arguments { policies: paths, mut settings } = crate::parsed(arguments);
    if matches!(name, "review" | "audit") {
        settings.refuse_conftest()?;
    }
    settings.blames_every_clause =
        name == "check" && ["baseline", "write_baseline"].iter().any(|id| arguments.contains_id(id));
    let tests = if name == "test" { arguments.get_many("suites") } else { None };
    let policies = Policies { paths, tests: tests.into_iter().flatten().cloned().collect(), settings };
    // `check` knows the bindings of `--cluster` and of the manifests too, and names the policies that still have none.
    let set = policies.load_noting((name == "check").then_some(Code::MissingBinding))?;
    let brings_policies =
        |path: &PathBuf| kyverno::list_with_suites(path).files.iter().any(|own| kyverno::is_suite_file(own));
    if policies.paths.is_empty() && !set.has_rego() && !policies.tests.iter().any(brings_policies) {
        let validates = name == "check" && !arguments.get_flag("no_validate") && !arguments.get_flag("delete");
        let rest = if validates { "validation and Pod Security apply" } else { "Pod Security applies" };
        crate::tell(&format!("note: no --policies were given, so only {rest}"));
    }
    Ok(celadmit_app::judge(&set, matches, crd_compiler(policies.settings.options()), suite_compiler(policies.settings)))
}

/// A suite of Kyverno's runs a policy that has no binding too.
fn suite_compiler(settings: Settings) -> SuiteCompiler {
    SuiteCompiler::new(move |paths| {
        let policies = Policies { paths: paths.to_vec(), tests: Vec::new(), settings: settings.clone() };
        policies.load_noting(Some(Code::MissingBinding)).map_err(|failure| failure.to_string())
    })
}

/// A CRD that is not among the policies may be someone else's, so its warnings are not shown and its errors stop nothing.
pub(crate) fn crd_compiler(options: Options) -> CrdCompiler {
    let options = Options { deny: Vec::new(), ..options };
    CrdCompiler::new(move |document| {
        let (diagnostics, definition) = driver::definition(document, &options);
        let error = diagnostics
            .iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error)
            .map(|error| format!("{}:{}: {}", document.file.name, error.line.unwrap_or(document.line), error.message));
        (definition, error)
    })
}
