//! The patch type `ApplyConfiguration`: server-side apply's merge, with no ownership of fields.

mod atomics;
mod go_value;
#[cfg(test)]
mod tests;
mod typing;

use super::initializer::{as_object, check_size, check_type_names, to_go};
use super::origins::Origins;
use crate::languages::context::Context;
use crate::scheme::Node;
use crate::scheme::apply::merge;
use crate::values::{Value, remove};

/// The first minor version that accepts an object with one key twice in a list.
const ACCEPTS_DUPLICATES: u8 = 35;

/// Where one merge differs from another.
#[derive(Clone, Copy)]
pub(super) struct Merging {
    /// The minor version of the Kubernetes whose code it is.
    pub minor: u8,
    /// Whether an atomic list, map or struct replaces the object's. The API server refuses it.
    pub replaces_atomics: bool,
}

impl Merging {
    pub fn of_server(minor: u8) -> Self {
        Merging { minor, replaces_atomics: false }
    }
}

/// Merges what an expression gave into the object. The error is the API server's.
///
/// `checked` belongs to one request and one `node`, and starts as null. It holds the last object that fitted the schema,
/// so that what is shared with it is not checked again.
pub(super) fn apply<'a>(
    cx: &Context<'a>,
    node: Node<'_>,
    Merging { minor, replaces_atomics }: Merging,
    object: &Value<'a>,
    patch: &Value<'a>,
    checked: &mut Value<'a>,
) -> Result<Value<'a>, String> {
    let (arena, patch) = (cx.arena(), to_data(cx, patch)?);
    let has_atomic = typing::check_patch(arena, node, &patch).map_err(|why| not_typed("patch", &why))?;
    if has_atomic
        && !replaces_atomics
        && let Some(paths) = atomics::find(node, &patch)
    {
        return Err(format!(
            "error applying patch: invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {paths}"
        ));
    }
    typing::check_object(arena, node, object, checked, minor >= ACCEPTS_DUPLICATES)
        .map_err(|why| not_typed("original", &why))?;
    // Two values that fit the schema merge into one that does.
    *checked = merge(arena, node, object, &patch);
    Ok(*checked)
}

/// The error for a kind whose schema the API server does not find, such as a Deployment's `Scale`.
pub(super) fn without_schema<'a>(cx: &Context<'a>, patch: &Value<'a>, api_version: &str, kind: &str) -> String {
    let slash = if api_version.contains('/') { "" } else { "/" };
    let no_type = || not_typed("patch", &format!("no corresponding type for {slash}{api_version}, Kind={kind}"));
    to_data(cx, patch).err().unwrap_or_else(no_type)
}

fn to_data<'a>(cx: &Context<'a>, patch: &Value<'a>) -> Result<Value<'a>, String> {
    if as_object(patch).is_none() {
        return Err(format!("unsupported return type from ApplyConfiguration expression: {}", patch.type_name()));
    }
    check_size(patch)?;
    let origins = Origins::new(cx);
    check_type_names(&origins, patch).map_err(|why| format!("type mismatch: {why}"))?;
    let mut data = to_go(&origins, patch).or(Err("invalid return type: *dynamic.ObjectVal"))?;
    // The API server overwrites them with the object's own.
    remove(cx.arena(), &mut data, "apiVersion");
    remove(cx.arena(), &mut data, "kind");
    Ok(data)
}

fn not_typed(which: &str, why: &str) -> String {
    format!("error applying patch: failed to convert {which} object to typed object: {why}")
}
