//! Which codes are allowed or denied, by a build's options or by an object's annotations.

use std::ops::Range;

use celadmit_manifest::document::Document;
use celadmit_manifest::escape::visible;
use serde_json::Value;

use super::{Code, Diagnostics, Severity, Site};

/// What becomes of a diagnostic, in place of its default severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It is not reported.
    Allow,
    /// It is an error.
    Deny,
}

impl Level {
    /// Says why `name` cannot be given this level, in the same words wherever it was written.
    pub fn check(self, name: &str) -> Result<(), String> {
        let codes = Code::ALL.iter().copied().filter(|code| self == Level::Deny || code.is_allowable());
        let names: Vec<_> = codes.map(Code::name).chain([self.group()]).collect();
        if names.contains(&name) {
            return Ok(());
        }
        let advice = match Code::from_name(name) {
            Some(_) => "policies that have it cannot be compiled".to_owned(),
            None => super::code::advice(name, names),
        };
        let verb = if self == Level::Allow { "allowed" } else { "denied" };
        Err(format!("`{}` is not a diagnostic that can be {verb}; {advice}", visible(name)))
    }

    /// The name that stands for many codes.
    fn group(self) -> &'static str {
        match self {
            Level::Allow => "all",
            Level::Deny => "warnings",
        }
    }

    pub(super) fn annotation(self) -> &'static str {
        match self {
            Level::Allow => "celadmit.dev/allow",
            Level::Deny => "celadmit.dev/deny",
        }
    }

    /// The entries of the object's annotation for this level, each with its bytes in the annotation.
    fn entries(self, document: &Document) -> impl Iterator<Item = (&str, Range<usize>)> {
        let text = document.value["metadata"]["annotations"].get(self.annotation());
        let mut next = 0;
        text.and_then(Value::as_str).unwrap_or_default().split(',').filter_map(move |entry| {
            let start = next + entry.len() - entry.trim_start().len();
            next += entry.len() + 1;
            let name = entry.trim();
            (!name.is_empty()).then(|| (name, start..start + name.len()))
        })
    }
}

/// The names given to each level in one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Levels {
    pub(crate) allow: Vec<String>,
    pub(crate) deny: Vec<String>,
}

impl Levels {
    /// What an object's annotations set.
    pub(super) fn of(document: &Document) -> Self {
        let names = |level: Level| level.entries(document).map(|(name, _)| name.to_owned()).collect();
        Self { allow: names(Level::Allow), deny: names(Level::Deny) }
    }

    /// The level set for `code`, if any. A code's own name outranks a group.
    pub(super) fn level(&self, code: Code) -> Option<Level> {
        let denies = |name| self.deny.iter().any(|given| given == name);
        let allows = |name| self.allow.iter().any(|given| given == name);
        if denies(code.name()) {
            Some(Level::Deny)
        } else if code.is_allowable() && (allows(code.name()) || allows(Level::Allow.group())) {
            Some(Level::Allow)
        } else {
            (code.severity() == Severity::Warning && denies(Level::Deny.group())).then_some(Level::Deny)
        }
    }
}

/// Reports each entry of an object's annotations that sets nothing.
pub(crate) fn check_annotations(document: &Document, diagnostics: &mut Diagnostics) {
    for level in [Level::Allow, Level::Deny] {
        for (name, range) in level.entries(document) {
            if let Err(problem) = level.check(name) {
                let site = Site::new(document, format!("metadata.annotations[{}]", level.annotation()));
                diagnostics.push(site.diagnostic_at(Code::InvalidAnnotation, range, problem));
            }
        }
    }
}
