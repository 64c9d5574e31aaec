//! The words of Go's decoders for an object that its type cannot hold.
//!
//! `go_names.txt` has the types that Go calls by a name of their own. A line names a struct, and then has `FIELD=NAME` for each
//! such field, with a `/` after `FIELD` for each step down into its elements.

use bumpalo::Bump;

use super::problem::{Mistyped, Path, Step};
use super::{Patched, scalar};
use crate::languages::formats::{base64, date};
use crate::scheme::quantity;
use crate::scheme::types::{GoType, words_of};
use crate::values::Value;
use crate::values::go_quote::Quoted;

const GO_NAMES: &str = include_str!("go_names.txt");
/// Strict decoding lists no more unknown fields than this.
pub(super) const MOST_UNKNOWN: usize = 100;

/// Go reads `apiVersion` and `kind` before all else.
pub(super) fn check_type_meta(object: &Value<'_>) -> Result<(), String> {
    const START: &str = "couldn't get version/kind; json parse error: json: cannot unmarshal";
    const TYPE: &str =
        r#"struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }"#;
    if !matches!(object, Value::Map(_)) {
        return Err(format!("{START} {} into Go value of type {TYPE}", json_type(object)));
    }
    for key in ["apiVersion", "kind"] {
        if !matches!(object.at(key), Value::Null | Value::Str(..)) {
            return Err(format!("{START} {} into Go struct field .{key} of type string", json_type(object.at(key))));
        }
    }
    match object.str_at("apiVersion") {
        text if text.matches('/').count() > 1 => Err(format!("unexpected GroupVersion string: {text}")),
        _ => Ok(()),
    }
}

pub(super) fn of_unknown(mut fields: Vec<Path<'_>>) -> String {
    fields.sort_unstable();
    let words = fields.iter().take(MOST_UNKNOWN).map(|path| format!("unknown field {}", Quoted(&path.to_string())));
    format!("strict decoding error: {}", words.collect::<Vec<_>>().join(", "))
}

/// The JSON decoder notes its first error and goes on, but stops at one from a type that decodes itself.
pub(super) fn of_first(arena: &Bump, mistyped: &[Mistyped<'_>], how: Patched) -> Option<String> {
    let first = mistyped.iter().min_by_key(|it| (how == Patched::Json && !decodes_itself(it.expected), &it.path))?;
    Some(describe(arena, first, how))
}

fn decodes_itself(go_type: &GoType) -> bool {
    matches!(go_type, GoType::Quantity { .. } | GoType::IntOrString | GoType::Time | GoType::MicroTime)
}

fn describe(arena: &Bump, mistyped: &Mistyped<'_>, how: Patched) -> String {
    let Mistyped { path, expected, given } = mistyped;
    let bad_byte = given.items().iter().find(|item| matches!(expected, GoType::Bytes) && scalar::byte(item).is_none());
    let target = match (expected, *given) {
        (GoType::Quantity { .. }, _) => return quantity::fault(given.as_str().unwrap_or_default()),
        (GoType::Time, Value::Str(text, _)) => return date::rfc3339_fault(text, false).to_string(),
        (GoType::MicroTime, Value::Str(text, _)) => return date::rfc3339_fault(text, true).to_string(),
        (GoType::Bytes, Value::Str(text, _)) => {
            let start = if how == Patched::Apply { "error decoding from json: " } else { "" };
            return format!("{start}illegal base64 data at input byte {}", base64_fault(arena, text));
        }
        (GoType::Struct { .. }, Value::Map(_)) => return "exceeded max depth".to_owned(),
        (GoType::Int32 | GoType::Int64, Value::Double(_)) if how == Patched::Apply => {
            return format!("cannot convert float64 to {}", go_name(path, expected));
        }
        _ if bad_byte.is_some() => "uint8".to_owned(),
        (GoType::IntOrString, _) => "int32".to_owned(),
        (GoType::Time | GoType::MicroTime, _) => "string".to_owned(),
        _ => go_name(path, expected),
    };
    let found = match (expected, scalar::as_sent(arena, given)) {
        (GoType::Int32 | GoType::Int64 | GoType::IntOrString, Some(number)) => {
            let has_sign = !number.contains('e') || number.contains("e-");
            format!("number {}", if has_sign { number.to_owned() } else { number.replace('e', "e+") })
        }
        // The API server quotes a number that is no byte, but this may be a Secret.
        _ => json_type(bad_byte.unwrap_or(given)).to_owned(),
    };
    let fields =
        path.0.iter().filter_map(|step| if let Step::Field(key, owner) = step { Some((*key, *owner)) } else { None });
    let (keys, owners): (Vec<_>, Vec<_>) = fields.unzip();
    match owners.last().and_then(|owner| owner.rsplit('.').next()) {
        Some(owner) if how == Patched::Json => {
            format!("json: cannot unmarshal {found} into Go struct field {owner}.{} of type {target}", keys.join("."))
        }
        _ => format!("json: cannot unmarshal {found} into Go value of type {target}"),
    }
}

fn json_type(value: &Value<'_>) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Int(_) | Value::Uint(_) | Value::Double(_) => "number",
        Value::List(_) => "array",
        Value::Map(_) => "object",
        _ => "string",
    }
}

/// The reader at hand takes the alphabet of URLs, so the text is put into that one.
fn base64_fault(arena: &Bump, text: &str) -> usize {
    base64::decode(arena, &text.replace(['-', '_'], "!").replace('+', "-").replace('/', "_")).err().unwrap_or_default()
}

/// What Go calls the type at a path.
fn go_name(path: &Path<'_>, go_type: &GoType) -> String {
    let own = path.0.iter().rev().enumerate().find_map(|(levels, step)| match step {
        Step::Field(key, owner) => Some((format!("{key}{}=", "/".repeat(levels)), *owner)),
        _ => None,
    });
    own.and_then(|(start, owner)| words_of(GO_NAMES, owner).find_map(|word| word.strip_prefix(&start)))
        .map_or_else(|| plain_name(go_type), str::to_owned)
}

fn plain_name(go_type: &GoType) -> String {
    match go_type {
        GoType::List { element, .. } => return format!("[]{}", plain_name(element)),
        GoType::Map { element, .. } => return format!("map[string]{}", plain_name(element)),
        GoType::Struct { definition, .. } => definition.name.split_once('.').map_or(definition.name, |(_, name)| name),
        GoType::Any { .. } => "runtime.RawExtension",
        GoType::Bool => "bool",
        GoType::Int32 => "int32",
        GoType::Int64 => "int64",
        GoType::Double => "float64",
        GoType::String => "string",
        GoType::Bytes => "[]uint8",
        GoType::Time => "v1.Time",
        GoType::MicroTime => "v1.MicroTime",
        GoType::Quantity { .. } => "resource.Quantity",
        GoType::IntOrString => "intstr.IntOrString",
    }
    .to_owned()
}
