//! The names and globs of `--policy` and `--skip-policy`.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::failure::Failure;

/// Case does not count, so that a template also goes by the kind of its constraints.
pub(super) struct Patterns(GlobSet);

impl Patterns {
    /// Each pattern must match one of `names`, or a misspelt one would choose nothing and let everything pass.
    pub(super) fn new(flag: &str, patterns: &[String], names: &[&str]) -> Result<Self, Failure> {
        let refused = |cause| Failure(format!("{flag}: {cause}"));
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().map(|pattern| pattern.trim()) {
            let glob = GlobBuilder::new(pattern).case_insensitive(true).build().map_err(refused)?;
            let alone = GlobSetBuilder::new().add(glob.clone()).build().map_err(refused)?;
            if !names.iter().any(|name| alone.is_match(name)) {
                return Err(Failure(format!("{flag}: no policy is named {pattern:?}; {}", advice(pattern, names))));
            }
            set.add(glob);
        }
        set.build().map(Patterns).map_err(refused)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        !self.is_empty() && self.0.is_match(name)
    }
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
