//! One key of the file, read as the flag of its name would be.

use std::ffi::OsString;

use celadmit_manifest::document::{self, Document};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};
use serde_json::Value;

use super::file::{location, mistake};
use super::keys;
use super::paths::Form;
use crate::failure::Failure;

pub(super) struct Setting<'c> {
    pub(super) argument: &'c Arg,
    pub(super) location: String,
    /// Whether it stands for the flag with no value, as a switch that is on does.
    pub(super) is_on: bool,
    pub(super) values: Vec<Item>,
}

pub(super) struct Item {
    pub(super) text: String,
    pub(super) location: String,
}

impl<'c> Setting<'c> {
    pub(super) fn read(
        document: &Document,
        field: &str,
        value: &Value,
        command: &Command,
        argument: &'c Arg,
    ) -> Result<Self, Failure> {
        let mut setting = Self { argument, location: location(document, field), is_on: false, values: Vec::new() };
        let wrong = |what: &str| Err(mistake(&location(document, field), &format!("`{field}` {what}")));
        let may_stand_alone = argument.get_num_args().is_some_and(|count| count.min_values() == 0);
        match (value, truth(value)) {
            (Value::Null, _) => return wrong("has no value; give it one, or remove it"),
            (_, Some(is_on)) if may_stand_alone => setting.is_on = is_on,
            _ if !argument.get_action().takes_values() => return wrong("is a switch; write `true` or `false`"),
            (Value::Array(_), _) if !setting.is_list() => return wrong("takes one value, not a list"),
            (Value::Array(items), _) => {
                for (index, item) in items.iter().enumerate() {
                    setting.values.push(Item::read(document, &format!("{field}[{index}]"), item, argument)?);
                }
            }
            _ => setting.values.push(Item::read(document, field, value, argument)?),
        }
        if Form::of(argument) != Form::Path {
            setting.values.iter().try_for_each(|item| item.check(field, command, argument))?;
        }
        Ok(setting)
    }

    pub(super) fn key(&self) -> &'c str {
        keys::name(self.argument)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.argument.get_action(), ArgAction::Append)
    }

    /// Whether clap refuses this flag beside the `others`.
    pub(super) fn conflicts(&self, command: &Command, others: &[OsString]) -> bool {
        let words = self.sample().into_iter().chain(others.iter().cloned());
        refusal(command, words).is_some_and(|error| error.kind() == ErrorKind::ArgumentConflict)
    }

    /// The flag, once, with a value that clap takes in any folder.
    fn sample(&self) -> Option<OsString> {
        let long = self.argument.get_long()?;
        match self.values.first() {
            Some(_) if Form::of(self.argument) == Form::Path => Some(format!("--{long}=.").into()),
            Some(item) => Some(format!("--{long}={}", item.text).into()),
            None => self.is_on.then(|| format!("--{long}").into()),
        }
    }
}

impl Item {
    fn read(document: &Document, field: &str, value: &Value, argument: &Arg) -> Result<Self, Failure> {
        let location = location(document, field);
        let wrong = |what: &str| Err(mistake(&location, &format!("`{field}` {what}")));
        let text = match value {
            Value::String(text) => text.trim(),
            // As it is spelt: YAML makes 1.3 of the version `1.30`, and false of the namespace `no`.
            Value::Number(_) | Value::Bool(_) => {
                document.file.text.get(document.origin.value_range(field)).unwrap_or("")
            }
            Value::Null => "",
            other => return wrong(&format!("is {}, but must be text", document::type_in_words(other))),
        };
        let form = Form::of(argument);
        match text {
            "" if form == Form::Glob => wrong("is empty; put a glob that starts with `!` or `#` in quotes"),
            "" => wrong("is empty; give it a value, or remove it"),
            "-" if form == Form::Path => wrong("is standard input, which only the command line can name"),
            _ if text.contains(char::is_control) => {
                wrong("holds a line break or a control character; write a list for several values, and `/` for `\\`")
            }
            // One file serves Windows and the other systems.
            _ if form != Form::Text => Ok(Self { text: text.replace('\\', "/"), location }),
            _ => Ok(Self { text: text.to_owned(), location }),
        }
    }

    /// Has the flag's own parser judge the value.
    fn check(&self, field: &str, command: &Command, argument: &Arg) -> Result<(), Failure> {
        let word = format!("--{}={}", keys::name(argument), self.text);
        let is_about_value = |error: &clap::Error| error.kind() != ErrorKind::MissingRequiredArgument;
        let Some(error) = refusal(command, [word.into()]).filter(is_about_value) else { return Ok(()) };
        let why = match (std::error::Error::source(&error), error.get(ContextKind::ValidValue)) {
            (Some(cause), _) => cause.to_string(),
            (_, Some(valid)) => format!("`{}` takes {valid}", command.get_name()),
            _ => error.kind().to_string(),
        };
        Err(mistake(&self.location, &format!("`{field}` cannot be `{}`: {why}", self.text)))
    }
}

/// Refuses two keys whose flags exclude each other.
pub(super) fn check_conflicts(command: &Command, settings: &[Setting<'_>]) -> Result<(), Failure> {
    for (index, setting) in settings.iter().enumerate() {
        let conflicts = |other: &&Setting<'_>| setting.conflicts(command, &Vec::from_iter(other.sample()));
        if let Some(other) = settings.iter().take(index).find(conflicts) {
            let message = format!("`{}` cannot be used with `{}` ({})", setting.key(), other.key(), other.location);
            return Err(mistake(&setting.location, &message));
        }
    }
    Ok(())
}

fn refusal(command: &Command, words: impl IntoIterator<Item = OsString>) -> Option<clap::Error> {
    command.clone().try_get_matches_from([command.get_name().into()].into_iter().chain(words)).err()
}

/// A formatter may have put `yes` in quotes.
fn truth(value: &Value) -> Option<bool> {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("true" | "yes" | "on") => Some(true),
        Some("false" | "no" | "off") => Some(false),
        _ => value.as_bool(),
    }
}
