//! Reads the configuration file into each command's settings. Any mistake in it stops every command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Document, ErrorKind};
use celadmit_manifest::escape::visible;
use clap::Command;
use serde_json::Value;

use super::keys::{self, PATHS};
use super::setting::{self, Setting};
use crate::failure::Failure;

pub(super) const API_VERSION: &str = "celadmit.dev/v1";
pub(super) const KIND: &str = "Configuration";
const HEADER: [&str; 2] = ["apiVersion", "kind"];

pub(super) struct Configuration<'c> {
    /// The path as messages give it.
    pub(super) name: String,
    /// The real path of the folder that the file's paths start from.
    pub(super) folder: PathBuf,
    settings: BTreeMap<&'c str, Vec<Setting<'c>>>,
}

impl<'c> Configuration<'c> {
    pub(super) fn read(path: &Path, interface: &'c Command) -> Result<Self, Failure> {
        let document = only_document(path)?;
        check_header(&document)?;
        check_keys(&document, interface)?;
        let settings =
            keys::configured(interface).map(|command| Ok((command.get_name(), settings(&document, command)?)));
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self {
            name: visible(&document.file.name),
            folder: dunce::canonicalize(folder).map_err(Failure::file("find", folder))?,
            settings: settings.collect::<Result<_, Failure>>()?,
        })
    }

    pub(super) fn settings(&self, command: &Command) -> &[Setting<'c>] {
        self.settings.get(command.get_name()).map_or(&[], Vec::as_slice)
    }
}

/// The file and line of a field, as `celadmit.yaml:3`.
pub(super) fn location(document: &Document, field: &str) -> String {
    format!("{}:{}", document.file.name, document.file.line(document.origin.key_range(field).start))
}

pub(super) fn mistake(location: &str, message: &str) -> Failure {
    Failure::Stopped(visible(&format!("{location}: {message}")))
}

fn only_document(path: &Path) -> Result<Document, Failure> {
    let contents = document::read_file(path);
    if let Some(error) = contents.errors.first() {
        let line = error.position.as_ref().and_then(|(file, at)| file.text.get(file.line_range(file.line(*at))));
        let help = match (&error.kind, line) {
            (ErrorKind::Yaml(_), Some(line)) if line.contains('\\') => "; write `/` between folders",
            (ErrorKind::Yaml(_), Some(line)) if line.contains('*') => "; put a glob that starts with `*` in quotes",
            _ => "",
        };
        return Err(Failure::Stopped(visible(&format!("{error}{help}"))));
    }
    let mut documents = contents.documents.into_iter();
    match (documents.next(), documents.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(second)) => {
            Err(mistake(&location(&second, ""), "a second document starts here; a configuration is one, with no `---`"))
        }
        (None, None) => {
            let message = format!("the file is empty; start it with `apiVersion: {API_VERSION}` and `kind: {KIND}`");
            Err(mistake(&format!("{}:1", path.display()), &message))
        }
    }
}

/// The version comes first, as another version may have other keys.
fn check_header(document: &Document) -> Result<(), Failure> {
    for (key, wanted) in HEADER.into_iter().zip([API_VERSION, KIND]) {
        let message = match &document.value[key] {
            value if value == wanted => continue,
            Value::Null => format!("`{key}` is missing; write `{key}: {wanted}`"),
            other => format!("unknown `{key}` {other}; this celadmit reads `{key}: {wanted}`"),
        };
        return Err(mistake(&location(document, key), &message));
    }
    match document.duplicate_keys.first() {
        Some(field) => Err(mistake(&location(document, field), &format!("`{field}` is written twice; keep one"))),
        None => Ok(()),
    }
}

fn check_keys(document: &Document, interface: &Command) -> Result<(), Failure> {
    for (key, value) in document.value.as_object().into_iter().flatten() {
        match (keys::configured(interface).find(|command| command.get_name() == key), value) {
            (Some(command), Value::Object(section)) => {
                section.keys().try_for_each(|key| check_key(document, interface, Some(command), key))?;
            }
            (Some(_), Value::Null) => {}
            (Some(_), other) => {
                let found = document::type_in_words(other);
                let message = format!("`{key}` is {found}, but must hold keys, as in `{key}: {{{PATHS}: [FOLDER]}}`");
                return Err(mistake(&location(document, key), &message));
            }
            (None, _) if HEADER.contains(&key.as_str()) => {}
            (None, _) => check_key(document, interface, None, key)?,
        }
    }
    Ok(())
}

/// Refuses a key that the `section` lacks. At the top, that is a key which no command has.
fn check_key(document: &Document, interface: &Command, section: Option<&Command>, key: &str) -> Result<(), Failure> {
    let known: Vec<_> = match section {
        Some(command) => keys::of(command).map(keys::name).collect(),
        None => {
            let shared = keys::configured(interface).flat_map(keys::of).map(keys::name).filter(|key| *key != PATHS);
            shared.chain(keys::configured(interface).map(Command::get_name)).collect()
        }
    };
    if known.contains(&key) {
        return Ok(());
    }
    let field = section.map_or(key.to_owned(), |command| format!("{}.{key}", command.get_name()));
    let owner = keys::configured(interface).find(|command| keys::find(command, key).is_some());
    let message = match (keys::refusal(key), owner) {
        (Some(why), _) => {
            format!("`{key}` cannot be in a configuration file, since {why}; give --{key} when you need it")
        }
        _ if matches!(key, PATHS | "manifests" | "suites" | "tests") => {
            format!("unknown key `{field}`; write `{PATHS}` under `check` for manifests, and under `test` for suites")
        }
        (_, Some(owner)) => format!("unknown key `{field}`; put it at the top, or under `{}`", owner.get_name()),
        _ => format!("unknown key `{field}`; {}", keys::suggestion(key, known)),
    };
    Err(mistake(&location(document, &field), &message))
}

/// Each key of a command comes from its own section, or else from the top.
fn settings<'c>(document: &Document, command: &'c Command) -> Result<Vec<Setting<'c>>, Failure> {
    let name = command.get_name();
    let mut settings = Vec::new();
    for argument in keys::of(command) {
        let key = keys::name(argument);
        // `impact` is about the manifests of `check`, but prints something else.
        let inherited = (name == "impact" && key != "format").then_some("check");
        let in_section = |section| Some((format!("{section}.{key}"), document.value.get::<&str>(section)?.get(key)?));
        let shared = if (name, key) == ("lint", PATHS) { "policies" } else { key };
        let found = (in_section(name).or_else(|| in_section(inherited?)))
            .or_else(|| Some((shared.to_owned(), document.value.get(shared)?)));
        if let Some((field, value)) = found {
            settings.push(Setting::read(document, &field, value, command, argument)?);
        }
    }
    setting::check_conflicts(command, &settings)?;
    Ok(settings)
}
