//! What Go makes of an `Object{…}`: the check of its type names, and its conversion to JSON data.
//!
//! The conversion is shallow. It opens a list or map that is a field's value, but none inside that, unless it is data
//! already. What it leaves in a form that is no JSON is *foreign* here, and is wrapped in `Value::Optional`.

use bumpalo::collections::Vec;

use super::origins::Origins;
use crate::languages::context::Origin;
use crate::values::go_quote::{Quoted, is_printable};
use crate::values::{Entry, GoValue, Map, Opaque, Value, identical, update_items};

/// The most values in a patch. Sharing lets a cheap expression stand for far more than any request could hold.
const MAX_VALUES: usize = 1 << 22;
/// The most mistakes that one message lists.
pub(super) const MAX_MISTAKES: usize = 256;

/// An empty list that is a field's value becomes Go's nil slice, which prints otherwise. It is known by this address.
pub(super) static NIL_SLICE: [Value<'static>; 1] = [Value::Null];

/// The type name and the fields of an `Object…{}`. A `JSONPatch{}` is none.
pub(super) fn as_object<'a>(value: &Value<'a>) -> Option<(&'static str, &'a [Entry<'a>])> {
    let object = value.as_initializer().filter(|object| !object.is_json_patch())?;
    Some((object.type_name, object.fields.entries()))
}

/// Refuses a value that is too deep or too large to walk. The other functions here rely on it.
pub(super) fn check_size(value: &Value<'_>) -> Result<(), String> {
    fn fits(value: &Value<'_>, depth: usize, room: &mut usize) -> bool {
        let entries = match *value {
            Value::List(_) | Value::Optional(Some(_)) => &[],
            Value::Map(map) => map.entries(),
            Value::Opaque(Opaque::Object(object)) => object.fields.entries(),
            _ => return true,
        };
        let items = if let Value::Optional(Some(inner)) = *value { std::slice::from_ref(inner) } else { value.items() };
        let Some(left) = room.checked_sub(items.len() + entries.len()) else { return false };
        *room = left;
        depth < super::MAX_DEPTH
            && items.iter().all(|item| fits(item, depth + 1, room))
            && entries.iter().all(|(key, item)| fits(key, depth + 1, room) && fits(item, depth + 1, room))
    }
    let mut room = MAX_VALUES;
    if fits(value, 0, &mut room) {
        return Ok(());
    }
    Err(format!("the patch has more than {MAX_VALUES} values or more than {} levels", super::MAX_DEPTH))
}

/// Checks that the name of each type inside an `Object…{}` spells the path of its field.
pub(super) fn check_type_names<'a>(origins: &Origins<'_, 'a>, value: &Value<'a>) -> Result<(), String> {
    let Some((name, fields)) = as_object(value) else { return Ok(()) };
    let mut mistakes = std::vec::Vec::new();
    check_fields(origins, name, fields, &mut mistakes);
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes.join("\n")) }
}

type Mistakes = std::vec::Vec<String>;

fn check_fields<'a>(origins: &Origins<'_, 'a>, path: &str, fields: &[Entry<'a>], mistakes: &mut Mistakes) {
    for (field, value) in fields {
        check_name(origins, path, field.as_str().unwrap_or_default(), value, mistakes);
    }
}

fn check_name<'a>(origins: &Origins<'_, 'a>, parent: &str, field: &str, value: &Value<'a>, mistakes: &mut Mistakes) {
    if let Some((name, fields)) = as_object(value) {
        if name.strip_prefix(parent).and_then(|rest| rest.strip_prefix('.')) == Some(field) {
            check_fields(origins, name, fields, mistakes);
        } else if mistakes.len() < MAX_MISTAKES {
            let path = format!("{parent}.{field}");
            let (name, expected) = (Quoted(name), Quoted(&path));
            mistakes.push(format!(
                "unexpected type name {name}, expected {expected}, which matches field name path from root Object type"
            ));
            check_fields(origins, &path, fields, mistakes);
        }
        return;
    }
    // An optional hides an `Object` that it holds, but not those in a list or map that it holds.
    match *content(value) {
        Value::List(items) if origins.noted(items).is_none() => {
            items.iter().for_each(|item| check_name(origins, parent, field, item, mistakes));
        }
        Value::Map(map) => {
            map.entries().iter().for_each(|entry| check_name(origins, parent, field, &entry.1, mistakes))
        }
        _ => {}
    }
}

fn content<'v, 'a>(mut value: &'v Value<'a>) -> &'v Value<'a> {
    while let Value::Optional(Some(inner)) = value {
        value = inner;
    }
    value
}

/// An `Object…{}` as a map of data. In it, `Null` is Go's nil, and CEL's null is foreign, as is a `[]string`, which
/// stands as a `Set`. The error is that of a map whose key is no string.
pub(super) fn to_go<'a>(origins: &Origins<'_, 'a>, object: &Value<'a>) -> Result<Value<'a>, &'a str> {
    let Value::Opaque(Opaque::Object(object)) = *object else { return Ok(element(origins, object)) };
    let cx = origins.cx;
    // A refusal ends the request, so the text is never shown.
    cx.reserve(size_of_val(object.fields.entries())).or(Err("out of memory"))?;
    let fields = object.fields.replacing_values(cx.arena(), |name, value| {
        field(origins, value).map_err(|key| {
            let (name, shown, go_type) = (Quoted(name.as_str().unwrap_or_default()), quoted_key(&key), key.go_type());
            cx.print(format_args!("fail to convert field {name}: map key {shown} is of type {go_type}, not string"))
        })
    })?;
    Ok(Value::Map(cx.arena().alloc(fields)))
}

/// The value of a field. The error is a key that is no string.
fn field<'a>(origins: &Origins<'_, 'a>, value: &Value<'a>) -> Result<Value<'a>, Value<'a>> {
    let value = content(value);
    match *value {
        Value::List(items) if origins.noted(items) == Some(Origin::Strings) => Ok(element(origins, value)),
        Value::List([]) => Ok(Value::List(&NIL_SLICE[..0])),
        // Only a null tells data from CEL values here, so only then is the origin sought.
        Value::List(items) if items.iter().any(Value::is_null) && origins.is_input(value) => Ok(*value),
        Value::List(_) => Ok(elements(origins, *value)),
        Value::Map(map) if map.entries().iter().any(|entry| entry.1.is_null()) && origins.is_input(value) => Ok(*value),
        Value::Map(map) if map.entries().iter().all(|(key, item)| key.as_str().is_some() && is_plain(item)) => {
            Ok(*value)
        }
        Value::Map(map) => {
            let mut entries = Vec::with_capacity_in(map.len(), origins.cx.arena());
            for (key, item) in map.entries() {
                let name = element(origins, key);
                name.as_str().ok_or(*key)?;
                entries.push((name, element(origins, item)));
            }
            let is_same =
                entries.iter().zip(map.entries()).all(|(a, b)| identical(&a.0, &b.0) && identical(&a.1, &b.1));
            Ok(if is_same { *value } else { Value::Map(Map::build(origins.cx.arena(), &entries)) })
        }
        _ => Ok(element(origins, value)),
    }
}

fn is_plain(value: &Value<'_>) -> bool {
    matches!(value, Value::Str(..) | Value::Int(_) | Value::Bool(_) | Value::Double(_))
}

fn elements<'a>(origins: &Origins<'_, 'a>, mut list: Value<'a>) -> Value<'a> {
    if origins.cx.reserve(size_of_val(list.items())).is_ok() {
        update_items(origins.cx.arena(), &mut list, |item| *item = element(origins, item));
    }
    list
}

/// A value that is not opened: what Go's `Value()` gives.
fn element<'a>(origins: &Origins<'_, 'a>, value: &Value<'a>) -> Value<'a> {
    let (cx, value) = (origins.cx, content(value));
    let foreign = |value| Value::Optional(Some(cx.keep(value)));
    match *value {
        Value::Null => foreign(Value::Null),
        Value::Optional(_) => Value::Null,
        Value::Type(name) => Value::text(name),
        Value::List(_) | Value::Map(_) => match origins.of(value) {
            Origin::Input => *value,
            Origin::Joined => elements(origins, *value),
            Origin::Strings => foreign(Value::Set(value.items())),
            Origin::Cel => foreign(*value),
        },
        _ if as_object(value).is_some() => {
            to_go(origins, value).unwrap_or_else(|why| foreign(Value::Error(cx.fault(format_args!("{why}")))))
        }
        _ => *value,
    }
}

/// Go's `%q` of a key that is no string. It takes an integer for a character.
fn quoted_key(key: &Value<'_>) -> String {
    let code = match *key {
        Value::Int(number) => u32::try_from(number).ok(),
        Value::Uint(number) => u32::try_from(number).ok(),
        _ => return format!("%!q({}={})", key.go_type(), GoValue(key)),
    };
    match code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER) {
        c @ ('\'' | '\\') => format!("'\\{c}'"),
        c if is_printable(c) => format!("'{c}'"),
        c => Quoted(c.encode_utf8(&mut [0; 4])).to_string().replace('"', "'"),
    }
}

/// Go's `%T` of what [`to_go`] gives.
pub(super) fn type_of(value: &Value<'_>) -> &'static str {
    match value {
        Value::Optional(Some(Value::Null)) => "structpb.NullValue",
        Value::Optional(Some(Value::List(_))) => "[]ref.Val",
        Value::Optional(Some(Value::Set(_))) => "[]string",
        Value::Optional(Some(Value::Map(_))) => "map[ref.Val]ref.Val",
        Value::Optional(Some(_)) => "*types.Err",
        Value::Opaque(Opaque::Quantity(_)) => "*resource.Quantity",
        Value::Opaque(Opaque::Url(_)) => "*url.URL",
        Value::Opaque(Opaque::Ip(_)) => "netip.Addr",
        Value::Opaque(Opaque::Cidr(_)) => "netip.Prefix",
        Value::Opaque(Opaque::Semver(_)) => "semver.Version",
        Value::Opaque(Opaque::Object(_)) => "*mutation.JSONPatchVal",
        Value::Null => "<nil>",
        _ => value.native_type(),
    }
}
