//! Stands for `snippet` without the feature `snippets`. Compiled policies give no excerpts.

use super::evidence::Excerpt;

pub(super) fn lines(_: &Excerpt, _: bool) -> Vec<String> {
    Vec::new()
}
