//! Checks the fields that the subresource `scale` points to.

use crate::engines::bad_value::Printed;
use crate::values::Value;
use crate::values::validation::{Cause, CauseReason};

pub(super) fn check([spec, status, selector]: [&str; 3], object: &Value<'_>, causes: &mut Vec<Cause>) {
    for path in [spec, status].into_iter().filter(|path| !path.is_empty()) {
        let (count, detail) = match find(object, path) {
            Ok(None | Some(Value::Int(0..=0x7FFF_FFFF))) => continue,
            Ok(Some(Value::Int(count @ ..0))) => (count, "should be a non-negative integer".into()),
            Ok(Some(Value::Int(count))) => (count, format!("should be less than or equal to {}", i32::MAX)),
            Ok(Some(other)) => (0, mistyped(path, &other, "int64")),
            Err(detail) => (0, detail),
        };
        causes.push(Cause::worded(path, CauseReason::Invalid, count, detail));
    }
    if !selector.is_empty() {
        let detail = match find(object, selector) {
            Ok(None | Some(Value::Str(..))) => return,
            Ok(Some(other)) => mistyped(selector, &other, "string"),
            Err(detail) => detail,
        };
        causes.push(Cause::worded(selector, CauseReason::Invalid, "\"\"", detail));
    }
}

/// The value at a path such as `.spec.replicas`.
fn find<'a>(object: &Value<'a>, path: &str) -> Result<Option<Value<'a>>, String> {
    let (mut value, mut end) = (*object, 0);
    for name in path.strip_prefix('.').unwrap_or(path).split('.') {
        end += 1 + name.len();
        value = match value {
            Value::Map(map) => match map.get_str(name) {
                Some(member) => *member,
                None => return Ok(None),
            },
            Value::Null => return Ok(None),
            other => return Err(mistyped(path.get(..end).unwrap_or(path), &other, "map[string]interface{}")),
        };
    }
    Ok(Some(value))
}

fn mistyped(path: &str, value: &Value<'_>, expected: &str) -> String {
    let go_type = match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Double(_) => "float64",
        Value::Str(..) => "string",
        Value::List(_) => "[]interface {}",
        Value::Map(_) => "map[string]interface {}",
        _ => "<nil>",
    };
    format!("{path} accessor error: {} is of the type {go_type}, expected {expected}", Printed(value))
}
