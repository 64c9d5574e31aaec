//! The standard of each mode in one namespace: the defaults, under its labels.

use super::offenders::joined;
use super::standard::{LEVELS, VERSIONS, version_named};
use super::{Level, Mode, Standard};
use crate::languages::cel::go_quote::Quoted;
use crate::values::{Entry, Value};

const PREFIX: &str = "pod-security.kubernetes.io/";
/// In the order in which Kubernetes reports bad labels.
pub(super) const MODES: [Mode; 3] = [Mode::Enforce, Mode::Audit, Mode::Warn];

#[derive(Clone, Debug, Default)]
pub(super) struct Modes<'a> {
    standards: [Standard; 3],
    /// For each mode, its level's label and its version's.
    labels: [[Option<&'a str>; 2]; 3],
    pub mistakes: Vec<Mistake<'a>>,
}

/// A label with a value that is not allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mistake<'a> {
    pub field: String,
    value: &'a str,
    rule: &'static str,
}

impl<'a> Modes<'a> {
    pub fn of(namespace: &Value<'a>, defaults: [Standard; 3]) -> Self {
        let mut modes = Modes { standards: defaults, ..Modes::default() };
        let own = |(key, value): &Entry<'a>| Some((key.as_str()?.strip_prefix(PREFIX)?, super::pod::text(value)));
        for (name, value) in namespace.at("metadata").at("labels").entries().iter().filter_map(own) {
            let versioned = name.strip_suffix("-version");
            if let Some(mode) = MODES.into_iter().find(|mode| mode.as_str() == versioned.unwrap_or(name)) {
                modes.labels[mode as usize][usize::from(versioned.is_some())] = Some(value);
            }
        }
        MODES.into_iter().for_each(|mode| modes.read(mode));
        let ([level, _], [warn_level, warn_version]) = (modes.labels[0], modes.labels[Mode::Warn as usize]);
        let [enforce, _, warn] = &mut modes.standards;
        // What is enforced on pods is also a warning on their templates, unless a label says otherwise.
        if warn_level.is_none() && level.and_then(Level::named).is_some_and(|level| level > warn.level) {
            *warn = Standard { level: enforce.level, minor: warn_version.map_or(enforce.minor, |_| warn.minor) };
        }
        modes
    }

    fn read(&mut self, mode: Mode) {
        let [level, version] = self.labels[mode as usize];
        let mut mistake = |suffix, value, rule| {
            let field = format!("metadata.labels[{PREFIX}{}{suffix}]", mode.as_str());
            self.mistakes.push(Mistake { field, value, rule });
        };
        let standard = &mut self.standards[mode as usize];
        if let Some(name) = level {
            standard.level = Level::named(name).unwrap_or_else(|| {
                mistake("", name, LEVELS);
                if mode == Mode::Enforce { Level::Restricted } else { Level::Privileged }
            });
        }
        if let Some(name) = version {
            standard.minor = version_named(name).unwrap_or_else(|| {
                mistake("-version", name, VERSIONS);
                None
            });
        }
    }

    pub fn standard(&self, mode: Mode) -> Standard {
        self.standards[mode as usize]
    }

    pub fn is_labelled(&self, mode: Mode) -> bool {
        self.labels[mode as usize] != [None; 2]
    }

    /// The mistakes as the API server lists field errors: several go in brackets.
    pub fn complaint(&self) -> String {
        let text = joined(
            self.mistakes
                .iter()
                .map(|Mistake { field, value, rule }| format!("{field}: Invalid value: {}: {rule}", Quoted(value))),
        );
        if self.mistakes.len() > 1 { format!("[{text}]") } else { text }
    }
}
