//! Makes one command line of the typed one and the file. An option that is typed replaces the file's.

use std::ffi::OsString;
use std::path::PathBuf;

use celadmit_manifest::escape::visible;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use super::file::{Configuration, mistake};
use super::keys;
use super::paths::{self, Base, Form};
use super::setting::Setting;
use crate::failure::Failure;

/// The options that give `check` something to enforce.
const ENFORCED: [&str; 3] = ["policies", "pod-security", "admission-config"];
/// The formats whose paths are read from the repository's root.
const ANNOTATIONS: [&str; 2] = ["github", "sarif"];

pub(super) struct Merged {
    /// What follows the command's name.
    pub(super) words: Vec<OsString>,
    pub(super) has_paths: bool,
    pub(super) base: Base,
    /// The line that says which file is used.
    pub(super) note: String,
}

/// A command line in the making.
#[derive(Default)]
pub(super) struct Line {
    flags: Vec<OsString>,
    paths: Vec<OsString>,
}

/// `given` is what clap made of the `typed` words.
pub(super) fn merge(
    command: &Command,
    given: &ArgMatches,
    typed: &[OsString],
    configuration: &Configuration<'_>,
) -> Result<Merged, Failure> {
    let settings = configuration.settings(command);
    require_policies(command, given, configuration)?;
    let mut unset = unset(command, given)?;
    // The first run writes the baseline that the file already names.
    unset.extend(has(command, given, "write-baseline").then_some("baseline"));
    let (dropped, kept): (Vec<_>, Vec<_>) = (settings.iter())
        .filter(|setting| !is_given(given, setting.argument) && !unset.contains(&setting.key()))
        .partition(|setting| setting.conflicts(command, typed));

    let typed_format = given.try_get_raw("format").ok().flatten().and_then(|mut values| values.next()?.to_str());
    let format = kept.iter().find(|setting| setting.key() == "format").and_then(|setting| setting.values.first());
    let format = format.map(|item| item.text.as_str()).or(typed_format);
    let base = Base::choose(&configuration.folder, format.is_some_and(|format| ANNOTATIONS.contains(&format)))?;

    let mut line = Line::default();
    kept.iter().try_for_each(|setting| line.add_setting(setting, configuration, &base))?;
    for argument in command.get_arguments().filter(|argument| is_given(given, argument)) {
        line.add_typed(argument, given, &base);
    }

    let mut note = format!("note: using {}", configuration.name);
    if !dropped.is_empty() {
        let keys = Vec::from_iter(dropped.iter().map(|setting| format!("`{}`", setting.key())));
        note += &format!(", without its {}, which the command line rules out", keys.join(" and "));
    }
    if base.folder != base.working {
        note += &format!("; paths are shown from {}", visible(&base.folder.to_string_lossy()));
    }
    Ok(Merged { has_paths: line.has_paths(), words: line.words(), base, note })
}

pub(super) fn is_given(given: &ArgMatches, argument: &Arg) -> bool {
    let id = argument.get_id().as_str();
    given.ids().any(|known| known == id) && given.value_source(id) == Some(ValueSource::CommandLine)
}

/// Whether the flag of this name was typed.
pub(super) fn has(command: &Command, given: &ArgMatches, long: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_long() == Some(long) && is_given(given, argument))
}

/// `check` would only validate, and a gate that has forgotten its policies would pass.
fn require_policies(command: &Command, given: &ArgMatches, configuration: &Configuration<'_>) -> Result<(), Failure> {
    let is_set = |key: &&str| {
        has(command, given, key) || configuration.settings(command).iter().any(|setting| setting.key() == *key)
    };
    if command.get_name() != "check" || ENFORCED.iter().any(is_set) {
        return Ok(());
    }
    let message = "`policies` is missing; name their folder, or write `policies: []` to validate manifests without any";
    Err(mistake(&configuration.name, message))
}

fn unset<'m>(command: &Command, given: &'m ArgMatches) -> Result<Vec<&'m str>, Failure> {
    let unset = Vec::from_iter(given.get_many::<String>("unset").into_iter().flatten().map(String::as_str));
    match unset.iter().find(|key| keys::find(command, key).is_none()) {
        Some(key) => {
            let help = keys::suggestion(key, keys::of(command).map(keys::name));
            Err(mistake("--unset", &format!("`{}` has no key `{key}`; {help}", command.get_name())))
        }
        None => Ok(unset),
    }
}

impl Line {
    pub(super) fn add_setting(
        &mut self,
        setting: &Setting<'_>,
        configuration: &Configuration<'_>,
        base: &Base,
    ) -> Result<(), Failure> {
        let (folder, argument) = (&configuration.folder, setting.argument);
        self.flags.extend(setting.is_on.then(|| format!("--{}", setting.key()).into()));
        for item in &setting.values {
            let values = match Form::of(argument) != Form::Path || folder.join(&item.text).exists() {
                true => vec![PathBuf::from(&item.text)],
                false if setting.is_list() => paths::expand(folder, &item.text),
                false => Vec::new(),
            };
            if values.is_empty() {
                let help = match setting.key() {
                    "baseline" => "; write it with `celadmit check --write-baseline FILE`",
                    _ if item.text.contains([' ', ',']) => "; for several paths, write a list such as `[a, b]`",
                    _ => "",
                };
                return Err(mistake(
                    &item.location,
                    &format!("there is no `{}` in {}{help}", item.text, folder.display()),
                ));
            }
            self.of(argument).extend(values.iter().flat_map(|value| base.words(folder, argument, value.as_os_str())));
        }
        Ok(())
    }

    fn add_typed(&mut self, argument: &Arg, given: &ArgMatches, base: &Base) {
        let (key, count) = (keys::name(argument), argument.get_num_args().unwrap_or_default());
        if keys::OWN.contains(&key) {
            return;
        }
        for occurrence in given.get_raw_occurrences(argument.get_id().as_str()).into_iter().flatten() {
            let values = Vec::from_iter(occurrence.filter(|_| count.takes_values()));
            if values.is_empty() || count.min_values() > 1 {
                self.flags.push(format!("--{key}").into());
                self.flags.extend(values.into_iter().map(OsString::from));
            } else {
                self.of(argument).extend(values.iter().flat_map(|value| base.words(&base.working, argument, value)));
            }
        }
    }

    fn of(&mut self, argument: &Arg) -> &mut Vec<OsString> {
        if argument.is_positional() { &mut self.paths } else { &mut self.flags }
    }

    pub(super) fn has_paths(&self) -> bool {
        !self.paths.is_empty()
    }

    pub(super) fn words(self) -> Vec<OsString> {
        self.flags.into_iter().chain(["--".into()]).chain(self.paths).collect()
    }
}
