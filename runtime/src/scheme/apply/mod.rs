//! Server-side apply: the merge, which mutating policies use too, and the removal of what a field manager has given up.

mod field_set;
mod keys;
mod managers;
mod merge;
mod prune;
mod refusals;

use bumpalo::Bump;

pub(crate) use self::keys::Keys;
pub use self::managers::Guess;
use self::managers::Ownership;
pub(crate) use self::merge::merge;
pub use self::refusals::Refused;
pub(crate) use self::refusals::{check, null_causes};
use super::Node;
use crate::values::Value;

/// What an apply knows of a kind.
#[derive(Clone, Copy)]
pub(crate) struct Schema<'s> {
    pub root: Node<'s>,
    /// Whether `root` only stands in for a CRD that was not given.
    pub is_unknown: bool,
}

/// Applies a manifest that has passed [`check`], and forces any conflict.
pub(crate) fn over<'a>(
    arena: &'a Bump,
    schema: Schema<'_>,
    live: &Value<'a>,
    manifest: &Value<'a>,
    manager: Option<&str>,
) -> Result<(Value<'a>, Vec<Guess>), Refused> {
    let Ownership { previous, mut retained, mut guesses } = Ownership::of(arena, schema, live, manifest, manager)?;
    guesses.extend(schema.is_unknown.then_some(Guess::NoSchema));
    retained.add_object(schema.root, manifest);
    let merged = merge(arena, schema.root, live, manifest);
    Ok((prune::prune(arena, schema, &merged, &previous, &retained), guesses))
}
