//! The `check` and `test` commands: find or build the policies' admission binary, and hand the command over to it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

use clap::Args;

use crate::build::receipt::{self, Receipt};
use crate::failure::Failure;
use crate::policies::{self, Policies, Settings};
use crate::tested;

pub(crate) const COMMANDS: [&str; 2] = ["check", "test"];

/// The options that the binary never sees. Each takes one value.
#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Compiling the policies (needs cargo, unless they are unchanged)")]
pub(crate) struct Arguments {
    /// A file of policies, templates, Rego, bindings, constraints, params or CRDs, or a folder of them (repeatable)
    #[arg(long, value_name = "PATH", value_parser = policies::existing)]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    policies: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

/// The binary's own commands with our options added, so that help, completions and usage errors need no build.
pub(crate) fn commands() -> Vec<clap::Command> {
    let binary = celadmit_app::interface();
    let theirs = COMMANDS.iter().filter_map(|name| binary.find_subcommand(name));
    let extended = |command: &clap::Command| {
        let command = command.clone().display_order(0).args(own_options().get_arguments());
        match command.get_name() {
            // A forgotten `--policies` would pass every manifest. A suite states its own expectations.
            "check" => command.mut_arg("policies", |policies| {
                policies.required_unless_present_any(["pod_security", "admission_config"])
            }),
            _ => command,
        }
    };
    theirs.map(extended).collect()
}

fn own_options() -> clap::Command {
    Arguments::augment_args(clap::Command::new("celadmit"))
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let tests: Vec<_> =
        suite_paths(env::args_os().skip(1)).into_iter().filter(|path| !tested::sources(path).is_empty()).collect();
    let policies = Policies { paths: arguments.policies.clone(), tests, settings: arguments.settings.clone() };
    if policies.paths.is_empty() && policies.tests.is_empty() {
        crate::tell("note: no --policies were given, so only Pod Security applies");
    }
    let passed = without_own_options(env::args_os().skip(1));
    let binary = match Receipt::find(&policies) {
        Some(receipt) => {
            receipt.warnings.show();
            receipt.binary
        }
        None => receipt::build(&policies).map_err(|failure| match failure {
            Failure::Errors(count) => Failure::Uncompiled(count),
            other => other,
        })?,
    };
    hand_over(&binary, &passed).map_err(Failure::file("run", &binary))
}

/// The positional paths of `test`. Another command has none.
fn suite_paths(arguments: impl Iterator<Item = OsString>) -> Vec<PathBuf> {
    let parser = clap::Command::new("celadmit").no_binary_name(true).subcommands(commands());
    let matches = parser.try_get_matches_from(arguments).unwrap_or_default();
    let Some(("test", test)) = matches.subcommand() else { return Vec::new() };
    test.try_get_many::<PathBuf>("suites").into_iter().flatten().flatten().cloned().collect()
}

/// The arguments have been parsed, and clap takes nothing that starts with `--` as an option's value.
fn without_own_options(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let own: Vec<_> =
        (own_options().get_arguments().filter_map(clap::Arg::get_long)).map(|name| format!("--{name}")).collect();
    let mut passed = Vec::new();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy().into_owned();
        let name = text.split('=').next().unwrap_or_default();
        if !own.iter().any(|option| option == name) {
            passed.push(argument);
        } else if name == text {
            arguments.next();
        }
        if text == "--" {
            passed.extend(arguments.by_ref());
        }
    }
    passed
}

/// Becomes the binary, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(binary: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    use std::os::unix::process::CommandExt;
    Err(Command::new(binary).arg0("celadmit").args(arguments).exec())
}

#[cfg(not(unix))]
fn hand_over(binary: &Path, arguments: &[OsString]) -> io::Result<ExitCode> {
    let code = Command::new(binary).args(arguments).status()?.code();
    Ok(ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_suites_of_test_are_searched_for_rego() {
        let paths = |given: &str| suite_paths(given.split(' ').map(OsString::from));
        assert_eq!(paths("test a --policies . --cluster c b"), ["a", "b"].map(PathBuf::from));
        assert!(paths("check --policies . a").is_empty());
    }

    #[test]
    fn only_our_options_are_held_back() {
        let cases = [
            ("check --policies p -", "check -"),
            ("check a --policies=p --format json --policies q b", "check a --format json b"),
            ("test --kubernetes 1.34 --allow=all --deny warnings t", "test t"),
            ("check --policies p --as=--deny --denying", "check --as=--deny --denying"),
            ("check --policies p -- --policies x", "check -- --policies x"),
        ];
        for (given, passed) in cases {
            assert_eq!(without_own_options(given.split(' ').map(OsString::from)).join(" ".as_ref()), passed);
        }
    }
}
