//! The `# Source:` comments with which `helm template` names the template of each document.

use std::sync::Arc;

const MARK: &str = "# Source: ";
const MAX_PATH_BYTES: usize = 1024;

/// The template that a `# Source:` comment names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Template {
    /// Such as `shop/charts/db/templates/service.yaml`. It starts with a chart's name, and never leaves that chart.
    pub path: Arc<str>,
    /// Whether the comment heads an earlier document. Helm writes one for a whole file of `crds/`.
    pub is_inherited: bool,
}

impl Template {
    /// That of a document, given that of the one before it. Only the comments above its first key count.
    pub(super) fn of(text: &str, previous: Option<Template>) -> Option<Template> {
        let is_comment = |line: &&str| line.trim_start().chars().next().is_none_or(|first| first == '#');
        // Most documents open with a key, and their first line need not even be found.
        let heading = if text.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { text };
        match heading.lines().take_while(is_comment).find_map(|line| line.strip_prefix(MARK)).map(str::trim) {
            Some(path) => is_in_chart(path).then(|| Template { path: path.into(), is_inherited: false }),
            None => previous.map(|previous| Template { is_inherited: true, ..previous }),
        }
    }
}

/// People write `# Source: https://…` too, and anyone may write `..`.
fn is_in_chart(path: &str) -> bool {
    if path.len() > MAX_PATH_BYTES || path.contains(|letter: char| letter.is_control() || matches!(letter, '\\' | ':'))
    {
        return false;
    }
    let parts = Vec::from_iter(path.split('/'));
    let mut rest = parts.get(1..).unwrap_or_default();
    while let ["charts", _, inner @ ..] = rest {
        rest = inner;
    }
    matches!(rest, ["templates" | "crds", _, ..]) && !parts.iter().any(|part| matches!(*part, "" | "." | ".."))
}
