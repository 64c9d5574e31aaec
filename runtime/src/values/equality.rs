//! CEL's equality, which holds across the numeric types and descends into lists and maps.

use std::cmp::Ordering;

use super::{Fault, Test, Value};

/// Pairs nested deeper than this wait on the heap, so that no input can exhaust the stack.
const RECURSION: u32 = 48;

type Deferred<'a, 'b> = Vec<(&'a Value<'a>, &'b Value<'b>)>;

impl<'a> Value<'a> {
    /// The operator `==`, for operands that are no errors. Only a library's type can make it fail.
    #[inline]
    pub fn equals(&self, other: &Value<'_>) -> Test<'a> {
        match (self, other) {
            (Value::Str(a, _), Value::Str(b, _)) => Ok(a == b),
            _ => self.equals_slowly(other),
        }
    }

    fn equals_slowly(&self, other: &Value<'_>) -> Test<'a> {
        let mut deferred = Vec::new();
        let mut equal = compare(self, other, 0, &mut deferred)?;
        while equal && let Some((a, b)) = deferred.pop() {
            equal = nested(a, b, 0, &mut deferred);
        }
        Ok(equal)
    }
}

fn compare<'a, 'b>(a: &Value<'a>, b: &Value<'b>, depth: u32, deferred: &mut Deferred<'a, 'b>) -> Test<'static> {
    Ok(match (*a, *b) {
        (Value::Null, _) | (_, Value::Null) => a.is_null() && b.is_null(),
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Str(a, _), Value::Str(b, _)) | (Value::Type(a), Value::Type(b)) => a == b,
        (Value::Bytes(a), Value::Bytes(b)) => a == b,
        (Value::Duration(a), Value::Duration(b)) => a == b,
        (Value::Timestamp(a), Value::Timestamp(b)) => (a.seconds, a.nanos) == (b.seconds, b.nanos),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| nested(a, b, depth, deferred))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len()
                && a.entries()
                    .iter()
                    .all(|(key, value)| b.get(key).is_some_and(|other| nested(value, other, depth, deferred)))
        }
        (Value::Optional(None), Value::Optional(None)) => true,
        (Value::Optional(Some(a)), Value::Optional(Some(b))) => return compare(a, b, depth + 1, deferred),
        #[cfg(feature = "mutation")]
        (Value::Opaque(super::Opaque::Object(a)), _) => {
            b.as_initializer().is_some_and(|b| a.equals(b, |a, b| nested(a, b, depth, deferred)))
        }
        (Value::Opaque(a), _) => return a.equals(b).ok_or(Fault::NO_SUCH_OVERLOAD),
        _ => compare_numbers(a, b) == Some(Ordering::Equal),
    })
}

/// Inside a list or map the API server looks only for `false`, so a comparison that fails counts as equal.
fn nested<'a, 'b>(a: &'a Value<'a>, b: &'b Value<'b>, depth: u32, deferred: &mut Deferred<'a, 'b>) -> bool {
    if depth >= RECURSION {
        deferred.push((a, b));
        return true;
    }
    compare(a, b, depth + 1, deferred).unwrap_or(true)
}

/// Orders two numbers of any numeric types; `None` for NaN and for what is no number. An integer is compared with a
/// double after rounding it to one, as the API server does.
#[inline]
pub fn compare_numbers(a: &Value<'_>, b: &Value<'_>) -> Option<Ordering> {
    match (*a, *b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(&b)),
        (Value::Uint(a), Value::Uint(b)) => Some(a.cmp(&b)),
        (Value::Int(a), Value::Uint(b)) => Some(i128::from(a).cmp(&i128::from(b))),
        (Value::Uint(a), Value::Int(b)) => Some(i128::from(a).cmp(&i128::from(b))),
        (Value::Double(a), Value::Double(b)) => a.partial_cmp(&b),
        (Value::Double(a), Value::Int(b)) => a.partial_cmp(&(b as f64)),
        (Value::Double(a), Value::Uint(b)) => a.partial_cmp(&(b as f64)),
        (Value::Int(a), Value::Double(b)) => (a as f64).partial_cmp(&b),
        (Value::Uint(a), Value::Double(b)) => (a as f64).partial_cmp(&b),
        _ => None,
    }
}
