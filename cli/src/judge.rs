//! The commands that give verdicts. They are an admission binary's own, run here on policies that the compiler's direct
//! back end has loaded.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Args};

use crate::failure::Failure;
use crate::policies::{self, Policies, Settings};

pub(crate) const COMMANDS: [&str; 4] = ["check", "test", "review", "audit"];

/// The options that an admission binary lacks, since its policies are compiled in.
#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Policies")]
struct Arguments {
    /// A file of policies, templates, Rego, bindings, constraints, params or CRDs, or a folder of them (repeatable)
    #[arg(long, value_name = "PATH", value_parser = policies::existing)]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    policies: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn commands() -> [clap::Command; 4] {
    let binary = celadmit_app::interface();
    let own = Arguments::augment_args(clap::Command::new("celadmit"));
    COMMANDS.map(|name| {
        let Some(command) = binary.find_subcommand(name).filter(|_| is_built(name)) else { return absent(name) };
        let command = command.clone().display_order(0).args(own.get_arguments());
        match name {
            // A forgotten `--policies` would pass every object. A suite states its own expectations.
            "check" | "audit" => command.mut_arg("policies", |policies| {
                policies.required_unless_present_any(["pod_security", "admission_config"])
            }),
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
    let Arguments { policies: paths, settings } = crate::parsed(arguments);
    let tests = if name == "test" { arguments.get_many("suites") } else { None };
    let policies = Policies { paths, tests: tests.into_iter().flatten().cloned().collect(), settings };
    let set = policies.load()?;
    if policies.paths.is_empty() && !set.has_rego() {
        crate::tell("note: no --policies were given, so only Pod Security applies");
    }
    Ok(celadmit_app::judge(&set, matches))
}
