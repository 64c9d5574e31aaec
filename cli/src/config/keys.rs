//! The keys that the file may have, which are the commands' long flags, and what to say of any other.

use clap::{Arg, ArgAction, Command};

use super::COMMANDS;

/// The key of a command's positional arguments.
pub(super) const PATHS: &str = "paths";
/// The flags that choose the file.
pub(super) const OWN: [&str; 4] = ["config", "no-config", "unset", "or-default-paths"];

/// The commands, with each flag's action and number of values filled in.
pub(super) fn interface() -> Command {
    let mut interface = crate::interface();
    interface.build();
    interface
}

pub(super) fn configured(interface: &Command) -> impl Iterator<Item = &Command> {
    COMMANDS.iter().filter_map(|name| interface.find_subcommand(name))
}

pub(super) fn name(argument: &Arg) -> &str {
    argument.get_long().unwrap_or(PATHS)
}

pub(super) fn of(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|argument| {
        !argument.is_hide_set()
            && !matches!(argument.get_action(), ArgAction::Help)
            && refusal(name(argument)).is_none()
    })
}

pub(super) fn find<'c>(command: &'c Command, key: &str) -> Option<&'c Arg> {
    of(command).find(|argument| name(argument) == key)
}

/// Why a flag is only for the command line, if it is.
pub(super) fn refusal(key: &str) -> Option<&'static str> {
    Some(match key {
        "write-baseline" => "every run would accept its own violations, and pass",
        "delete" => "no run would check creating the objects",
        "with-object" => "every run would print the data of Secrets",
        "filter" => "the cases that it leaves out would never run",
        "stdin-filename" => "it is about the input of one run",
        _ if OWN.contains(&key) => "it is about the file itself",
        _ => return None,
    })
}

/// The known key that `written` was meant to be, or else all of them.
pub(super) fn suggestion<'k>(written: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let mut known = Vec::from_iter(known);
    known.sort_unstable();
    known.dedup();
    // `podSecurity`, `pod_security` and `--pod-security` are all `pod-security`.
    let letters = |key: &str| key.chars().take(64).collect::<String>().to_lowercase().replace(['-', '_'], "");
    let wanted = letters(written);
    let closest = known.iter().map(|key| (strsim::osa_distance(&wanted, &letters(key)), key)).min();
    match closest.filter(|(distance, _)| *distance <= wanted.len().div_ceil(3)) {
        Some((_, key)) => format!("did you mean `{key}`?"),
        None => format!("the keys are {}", known.join(", ")),
    }
}
