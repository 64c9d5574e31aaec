//! Turns a `JSONPatch`'s `value` into JSON. The API server goes through protobuf's JSON types, in which every number is
//! a double.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::engines::mutation::initializer::{check_type_names, to_go, type_of};
use crate::engines::mutation::origins::Origins;
use crate::languages::cel::time::seconds;
use crate::languages::context::Context;
use crate::values::timestamp::Rfc3339;
use crate::values::{GoFloat, Map, Opaque, Value, identical};

/// The largest integer that a double holds along with all below it.
const EXACT: u64 = (1 << 53) - 1;

/// It recurses, so the patch's size must have been checked.
pub(super) struct Converter<'c, 'a> {
    origins: Origins<'c, 'a>,
}

/// Which of two conversions a value is under. They differ in what they take.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Literal,
    Object,
}

impl<'c, 'a> Converter<'c, 'a> {
    pub fn new(cx: &'c Context<'a>) -> Self {
        Converter { origins: Origins::new(cx) }
    }

    pub fn convert(&self, value: &Value<'a>) -> Result<Value<'a>, String> {
        check_type_names(&self.origins, value).map_err(|cause| format!("type mismatch: {cause}"))?;
        self.json(value, Within::Literal).map_err(|cause| {
            format!("JSONPath valueExpression evaluated to a type that could not marshal to JSON: {cause}")
        })
    }

    fn json(&self, value: &Value<'a>, within: Within) -> Result<Value<'a>, String> {
        let cx = self.origins.cx;
        Ok(match (*value, within) {
            (Value::Null | Value::Bool(_) | Value::Str(..), _) => *value,
            (Value::Int(number), _) if number.unsigned_abs() <= EXACT => *value,
            (Value::Uint(number @ ..=EXACT), _) => Value::Int(number.cast_signed()),
            (Value::Int(number), Within::Literal) => cx.print(format_args!("{number}")).into(),
            (Value::Uint(number), Within::Literal) => cx.print(format_args!("{number}")).into(),
            (Value::Int(number), Within::Object) => double(number as f64)?,
            (Value::Uint(number), Within::Object) => double(number as f64)?,
            (Value::Double(number), _) => double(number)?,
            (Value::Bytes(bytes), _) => Value::text(cx.arena().alloc_str(&BASE64_STANDARD.encode(bytes))),
            (Value::List(items), _) => self.list(items, within)?,
            (Value::Map(map), _) => self.map(map, within)?,
            (_, Within::Object) => return Err(format!("proto: invalid type: {}", type_of(value))),
            (Value::Optional(Some(inner)), _) => self.json(inner, within)?,
            (Value::Optional(None), _) => return Err("optional.none() dereference".to_owned()),
            (Value::Timestamp(time), _) => cx.print(format_args!("{}", Rfc3339(time))).into(),
            (Value::Duration(nanos), _) => cx.print(format_args!("{}s", seconds(nanos))).into(),
            (Value::Opaque(Opaque::Object(object)), _) if object.is_json_patch() => {
                return Err("cannot convert to native type: *structpb.Value".to_owned());
            }
            // In a list or map this makes a 1.34 server panic. Later ones convert it.
            (Value::Opaque(Opaque::Object(_)), _) => {
                let data = to_go(&self.origins, value).map_err(String::from)?;
                self.json(&data, Within::Object)?
            }
            (Value::Opaque(opaque), _) => {
                let name = opaque.type_name().rsplit('.').next().unwrap_or_default();
                return Err(format!("type conversion error from '{name}' to '*structpb.Value'"));
            }
            _ => return Err("type conversion not supported for 'type'".to_owned()),
        })
    }

    fn list(&self, items: &'a [Value<'a>], within: Within) -> Result<Value<'a>, String> {
        let mut copy: Option<&mut [Value<'a>]> = None;
        for (position, item) in items.iter().enumerate() {
            let converted = self.json(item, within)?;
            if !identical(item, &converted) {
                copy.get_or_insert_with(|| self.origins.cx.arena().alloc_slice_copy(items))[position] = converted;
            }
        }
        Ok(Value::List(copy.map_or(items, |copy| copy)))
    }

    fn map(&self, map: &'a Map<'a>, within: Within) -> Result<Value<'a>, String> {
        let arena = self.origins.cx.arena();
        let converted = map.replacing_values(arena, |key, item| match key {
            Value::Str(..) => self.json(item, within),
            _ => Err(format!("unsupported type conversion from '{}' to string", key.type_name())),
        })?;
        Ok(Value::Map(arena.alloc(converted)))
    }
}

/// A whole double is written with no point, and so is read back as an integer: that of its shortest digits.
fn double(number: f64) -> Result<Value<'static>, String> {
    if !number.is_finite() {
        return Err(format!(
            "json: error calling MarshalJSON for type *structpb.Value: proto: google.protobuf.Value.number_value: invalid {} value",
            GoFloat(number)
        ));
    }
    Ok(match number.fract() {
        0.0 if number.abs() <= EXACT as f64 => Value::Int(number as i64),
        0.0 => number.to_string().parse().map_or(Value::Double(number), Value::Int),
        _ => Value::Double(number),
    })
}
