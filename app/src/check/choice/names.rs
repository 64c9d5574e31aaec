//! The names and globs of `--policy` and `--skip-policy`.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::failure::Failure;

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
    let closest = names
        .iter()
        .map(|name| (name, name.to_lowercase()))
        .min_by_key(|(_, name)| (!name.contains(wanted.trim_matches('*')), strsim::osa_distance(&wanted, name)));
    format!("did you mean {:?}?", closest.map_or("", |(name, _)| name))
}
