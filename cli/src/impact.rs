//! The `impact` command, which is `check` with two sets of policies.

use std::path::PathBuf;
use std::process::ExitCode;

use celadmit_build::Code;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use crate::failure::Failure;
use crate::judge;
use crate::policies::{self, Policies};

pub(crate) const NAME: &str = "impact";
/// The options of `check` that mean nothing here. clap can hide an option, and cannot remove one.
const REFUSED: [&str; 5] = ["baseline", "write_baseline", "diff", "explain", "with_object"];

pub(crate) fn command() -> clap::Command {
    let [check, ..] = judge::commands();
    let before = Arg::new("before")
        .long("before")
        .value_name("PATH")
        .help("The policies before the change, as --policies takes those after it (repeatable)")
        .help_heading("Policies")
        .required(true)
        .action(ArgAction::Append)
        .value_parser(policies::existing)
        .value_hint(clap::ValueHint::AnyPath);
    let command = check
        .name(NAME)
        .about("Show what a change of policies would do to manifests")
        .after_help("Exit status: 0 nothing is newly denied, 1 something is, 2 could not run.")
        .arg(before)
        .mut_arg("policies", |policies| policies.required(true))
        .mut_arg("format", |format| format.help("How to print the results: text or json").hide_possible_values(true));
    REFUSED.iter().fold(command, |command, id| command.mut_arg(id, |option| option.hide(true)))
}

pub(crate) fn run(arguments: &ArgMatches) -> Result<ExitCode, Failure> {
    if let Some(id) = REFUSED.iter().find(|id| arguments.value_source(id) == Some(ValueSource::CommandLine)) {
        return Err(Failure::Stopped(format!("--{} is an option of check, and not of impact", id.replace('_', "-"))));
    }
    let judge::Arguments { policies, mut settings } = crate::parsed(arguments);
    settings.blames_every_clause = true;
    let before = arguments.get_many("before").into_iter().flatten().cloned().collect();
    let [before, after] =
        [before, policies].map(|paths: Vec<PathBuf>| Policies { paths, tests: Vec::new(), settings: settings.clone() });
    // The old policies are past mending, so their warnings stop nothing.
    let before = Policies { settings: before.settings.without_warnings(), ..before };
    let old = before.load().inspect_err(|_| crate::tell("note: the errors are in the policies of --before"))?;
    let new = after.load_noting(Some(Code::MissingBinding))?;
    let compiler = judge::crd_compiler(settings.options());
    Ok(celadmit_app::impact((&old, &before.paths), (&new, &after.paths), arguments, compiler))
}
