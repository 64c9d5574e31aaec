//! What the API server does with the result of a mutation: it decodes it into the kind's type, and fills in the defaults.

use std::collections::HashSet;

use bumpalo::Bump;

use super::changes::{change_entries, change_items, is_same};
use super::custom::{self, MOST_DEFAULTED};
use super::problem::{Path, Step};
use super::walk::MAX_DEPTH;
use super::{Decoder, Mode, go_error, scalar};
use crate::program::split_api_version;
use crate::scheme::defaults;
use crate::scheme::types::table::Kind;
use crate::scheme::types::{GoType, Node, Place};
use crate::values::go_quote::Quoted;
use crate::values::{Json, Map, Value, identical, set};

/// The type of a mutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patched {
    /// An ApplyConfiguration. An error is one of the policy, which its `failurePolicy` may ignore.
    Apply,
    /// A JSONPatch. An error is an internal one of the API server.
    Json,
    /// A webhook's patch. It is like a JSONPatch, but a field that the kind lacks is dropped.
    Webhook,
}

/// The object that the next mutation sees. All that is identical to `before` stays as it is.
///
/// # Errors
///
/// With the API server's words, if the kind cannot hold `after`.
pub fn after_mutation<'a>(
    arena: &'a Bump,
    node: Node<'a>,
    before: &Value<'a>,
    after: &Value<'a>,
    how: Patched,
) -> Result<Value<'a>, String> {
    let is_renamed = how != Patched::Apply
        && !(identical(before.at("kind"), after.at("kind"))
            && identical(before.at("apiVersion"), after.at("apiVersion"))
            && matches!(after, Value::Map(_)));
    if is_renamed {
        go_error::check_type_meta(after)?;
    }
    match node.0 {
        Place::Kind(kind) => {
            let after = if is_renamed { with_own_kind(arena, kind, after)? } else { *after };
            let mut object = decoded(arena, &kind.go_type, before, &after, how).map_err(|cause| match how {
                Patched::Json | Patched::Webhook => cause,
                Patched::Apply => {
                    let Kind { group, version, kind, .. } = kind;
                    format!("unable to convert unstructured object to {group}/{version}, Kind={kind}: {cause}")
                }
            })?;
            defaults::of_kind(arena, kind.group, kind.version, kind.kind, &mut object);
            Ok(object)
        }
        Place::Go(go_type) => decoded(arena, go_type, before, after, how),
        Place::Custom(_) if is_renamed && after.str_at("kind").is_empty() => {
            Err(format!("Object 'Kind' is missing in '{}'", Json(after)))
        }
        Place::Custom(place) => {
            let after = if how != Patched::Apply { read_again(arena, Some(before), after, 0) } else { *after };
            custom::with_defaults(arena, place.schema, Some(before), &after)
                .ok_or_else(|| format!("the CRD's defaults add more than {MOST_DEFAULTED} values to the object"))
        }
    }
}

fn decoded<'a>(
    arena: &'a Bump,
    go_type: &'a GoType,
    before: &Value<'a>,
    after: &Value<'a>,
    how: Patched,
) -> Result<Value<'a>, String> {
    let (mode, wording) = match how {
        Patched::Apply => (Mode::Unstructured, how),
        Patched::Json => (Mode::Typed, how),
        Patched::Webhook => (Mode::Manifest, Patched::Json),
    };
    let mut decoder = Decoder::new(arena, mode);
    let object = decoder.decode(go_type, Some(before), after);
    if let Some(error) = go_error::of_first(arena, &decoder.mistyped, wording) {
        return Err(error);
    }
    if how != Patched::Json || decoder.unknown.is_empty() {
        return Ok(object);
    }
    // A field that the API server sent is one that its version has, wherever the patch has moved that struct.
    let mut earlier = Decoder::new(arena, Mode::Typed);
    earlier.decode(go_type, None, before);
    let field =
        |path: &Path<'a>| if let Some(&Step::Field(key, owner)) = path.0.last() { (key, owner) } else { ("", "") };
    let sent: HashSet<_> = earlier.unknown.iter().map(field).collect();
    decoder.unknown.retain(|path| !sent.contains(&field(path)));
    if decoder.unknown.is_empty() { Ok(object) } else { Err(go_error::of_unknown(decoder.unknown)) }
}

/// A missing `apiVersion` or `kind` comes back. With another, Go decodes into that type, and then cannot convert the result.
#[cold]
fn with_own_kind<'a>(arena: &'a Bump, own: &'a Kind, object: &Value<'a>) -> Result<Value<'a>, String> {
    let (group, version) = match split_api_version(object.str_at("apiVersion")) {
        (group, "") if group.is_empty() || group == own.group => (own.group, own.version),
        given => given,
    };
    let kind = Some(object.str_at("kind")).filter(|kind| !kind.is_empty()).unwrap_or(own.kind);
    if (group, version, kind) == (own.group, own.version, own.kind) {
        let mut object = *object;
        set(arena, &mut object, "apiVersion", Value::text(own.api_version));
        set(arena, &mut object, "kind", Value::text(own.kind));
        return Ok(object);
    }
    if version.is_empty() {
        // The API server quotes the whole object, which may be a Secret.
        return Err("Object 'apiVersion' is missing".to_owned());
    }
    let Some(other) = Kind::find(own.minor, group, version, kind).filter(|_| scheme_of(group) == scheme_of(own.group))
    else {
        let api_version = if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") };
        return Err(format!(
            "no kind {} is registered for version {} in scheme \"{}\"",
            Quoted(kind),
            Quoted(&api_version),
            scheme_of(own.group)
        ));
    };
    decoded(arena, &other.go_type, &Value::Null, object, Patched::Json)?;
    let package = own.type_name.split('.').next().unwrap_or_default();
    Err(format!(
        "failed to convert object: converting ({version}.{kind}) to ({package}.{}): unknown conversion",
        own.kind
    ))
}

/// A scheme goes by the line of Go that makes it. CRDs are served by a server of their own.
fn scheme_of(group: &str) -> &'static str {
    if group == "apiextensions.k8s.io" { "pkg/apiserver/apiserver.go:55" } else { "pkg/api/legacyscheme/scheme.go:30" }
}

/// A trip through JSON makes an integer of each whole double.
fn read_again<'a>(arena: &'a Bump, before: Option<&Value<'a>>, value: &Value<'a>, depth: usize) -> Value<'a> {
    match *value {
        _ if depth > MAX_DEPTH || is_same(before, value) => *value,
        Value::List(items) => {
            change_items(arena, before, items, |_, old, item| read_again(arena, old, item, depth + 1))
        }
        Value::Map(map) => {
            change_entries(arena, before, map, 0, |_, old, member| Some(read_again(arena, old, member, depth + 1)))
                .map_or(*value, |entries| Value::Map(Map::build(arena, &entries)))
        }
        _ => scalar::integer(value).map_or(*value, Value::Int),
    }
}
