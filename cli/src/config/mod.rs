//! The configuration file, `celadmit.yaml`. Its keys are turned into the flags of the same names, and the command line
//! is parsed again with them, so no command knows that the file exists.

mod file;
mod find;
mod keys;
mod merge;
mod paths;
mod setting;
pub(crate) mod show;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command};

use self::file::Configuration;
use crate::failure::Failure;

/// The commands that read the file. Each has a section there.
const COMMANDS: [&str; 4] = ["lint", "test", "check", "impact"];

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Configuration")]
struct Arguments {
    /// Take paths and options from this file [default: celadmit.yaml, here or in a parent folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no configuration file
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// Leave out this key of the configuration file, as to turn a switch off (repeatable)
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    unset: Vec<String>,
    /// With no configuration file, use the folders `policies`, `tests` and `manifests`, as the pre-commit hooks do
    #[arg(long, hide = true)]
    or_default_paths: bool,
}

/// Why there is no command to run.
pub(crate) enum Refusal {
    /// Help or a mistake in the arguments, and what to say after it.
    Usage(clap::Error, Option<String>),
    Failed(Failure),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// Gives the commands that read the file the flags that choose it.
pub(crate) fn with_flags(interface: Command) -> Command {
    let own = Arguments::augment_args(Command::new("celadmit"));
    interface.mut_subcommands(|command| match COMMANDS.contains(&command.get_name()) {
        true => command.args(own.get_arguments()),
        false => command,
    })
}

/// Parses the process's arguments together with the file. That may change the working folder: see [`paths::Base`].
pub(crate) fn matches() -> Result<ArgMatches, Refusal> {
    let typed = Vec::from_iter(std::env::args_os());
    let alone = match crate::interface().try_get_matches_from(&typed) {
        Err(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
            let tip = (error.kind() == ErrorKind::TooManyValues && error.to_string().contains("'false'"))
                .then(|| "tip: `--unset KEY` turns off a switch of the configuration file".to_owned());
            return Err(Refusal::Usage(error, tip));
        }
        alone => alone,
    };
    // The file may give what is missing.
    let partial = crate::interface().ignore_errors(true).try_get_matches_from(&typed).unwrap_or_default();
    let interface = keys::interface();
    let chosen = partial.subcommand().filter(|(name, _)| COMMANDS.contains(name));
    let Some((command, given)) = chosen.and_then(|(name, given)| Some((interface.find_subcommand(name)?, given)))
    else {
        return alone.map_err(|error| Refusal::Usage(error, None));
    };
    let (name, (start, rest)) = (command.get_name(), typed.split_at(typed.len().min(2)));
    let has_paths = command.get_positionals().any(|paths| merge::is_given(given, paths));
    let parse = |words: &[OsString], tip: Option<String>| {
        let parsed = crate::interface().try_get_matches_from(start.iter().chain(words));
        parsed.map_err(|error| Refusal::Usage(error, tip))
    };

    let path = match given.get_one::<PathBuf>("config") {
        _ if merge::has(command, given, "no-config") => None,
        Some(named) => Some(named.clone()),
        None => find::nearest()?,
    };
    let Some(path) = path else {
        if merge::has(command, given, "or-default-paths") {
            let words = Vec::from_iter(default_paths(name).iter().map(OsString::from).chain(rest.iter().cloned()));
            return parse(&words, Some(both_ways(name, "a celadmit.yaml")));
        }
        return alone.map_err(|error| Refusal::Usage(error, (!has_paths).then(|| both_ways(name, "a celadmit.yaml"))));
    };
    let configuration = Configuration::read(&path, &interface)?;
    let merged = merge::merge(command, given, rest, &configuration)?;
    crate::tell(&merged.note);
    merged.base.enter()?;
    let tip = match merged.has_paths {
        true => {
            format!("note: these arguments include the keys of {}; `--unset KEY` leaves one out", configuration.name)
        }
        false => both_ways(name, &configuration.name),
    };
    parse(&merged.words, Some(tip))
}

/// The released default `args` of each pre-commit hook.
fn default_paths(command: &str) -> &'static [&'static str] {
    match command {
        "lint" => &["policies"],
        "test" => &["--policies", "policies", "tests"],
        _ => &["--policies", "policies", "manifests"],
    }
}

fn both_ways(command: &str, file: &str) -> String {
    let keys = match command {
        "lint" => "",
        "test" => "\n    test: {paths: [tests]}",
        _ => "\n    check: {paths: [manifests]}",
    };
    format!(
        "tip: name the paths after `celadmit {command}`, or list them in {file}:\n\n    \
         apiVersion: {}\n    kind: {}\n    policies: [policies]{keys}",
        file::API_VERSION,
        file::KIND
    )
}
