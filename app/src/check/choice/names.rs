//! The names and globs of `--policy` and `--skip-policy`.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::failure::Failure;
use crate::report::evidence::listed;

/// The most policies that an error names if none is close.
const MAX_NAMED: usize = 10;

/// Case does not count, so that a template also goes by the kind of its constraints.
pub(super) fn pattern(text: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(text.trim()).case_insensitive(true).build()?.compile_matcher())
}

pub(super) fn is_named(name: &str, patterns: &[GlobMatcher]) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(name))
}

/// Each pattern must match one of `names`, or a misspelt one would choose nothing and let everything pass.
pub(super) fn require(flag: &str, patterns: &[GlobMatcher], names: &[&str]) -> Result<(), Failure> {
    let Some(idle) = patterns.iter().find(|own| !names.iter().any(|name| own.is_match(name))) else { return Ok(()) };
    let text = idle.glob().glob();
    Err(Failure(format!("{flag}: no policy is named {text:?}; {}", advice(text, names))))
}

fn advice(pattern: &str, names: &[&str]) -> String {
    if pattern.contains('/') || Path::new(pattern).exists() {
        return "this takes a name, and `celadmit check --policies PATH` loads files".into();
    }
    let wanted = pattern.to_lowercase();
    // Libraries have long names with one telling word, which is what people type.
    let remoteness = |name: &str| {
        let name = name.to_lowercase();
        (!name.contains(wanted.trim_matches('*')), strsim::osa_distance(&wanted, &name))
    };
    match names.iter().map(|name| (remoteness(name), name)).min() {
        Some(((is_apart, edits), name)) if !is_apart || edits <= wanted.len() / 3 => format!("did you mean {name:?}?"),
        _ => format!("there are {}", listed(&Vec::from_iter(names.iter().map(ToString::to_string)), MAX_NAMED)),
    }
}
