//! A value of CEL as JSON. Types that JSON lacks are written as Protobuf's JSON writes them, or as their text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use celadmit::__private::library::time::{duration_to_string, timestamp_to_string};
use celadmit::__private::{Context, Entry, Value};
use celadmit::Scratch;
use serde_json::{Map, Number, Value as Json};

use crate::failure::Failure;

/// A value can hold one list many times over, and so be far longer to print than it was to compute.
const MAX_BYTES: usize = 256 << 20;
/// What a value counts for beyond its text.
const VALUE_BYTES: usize = 64;
/// Loops can nest a value far deeper than an expression, and JSON is built and written by recursion.
const MAX_DEPTH: usize = 256;

/// `shown` gives each text as it may be printed.
pub(super) fn of(value: &Value<'_>, shown: &dyn Fn(&str) -> String) -> Result<Json, Failure> {
    let scratch = Scratch::new();
    let json = Writer { cx: Context::detached(&scratch), shown, room: MAX_BYTES, depth: 0 }.value(value);
    json.ok_or_else(|| Failure::Stopped("the value is too large to print, or nested too deep".into()))
}

struct Writer<'w> {
    cx: Context<'w>,
    shown: &'w dyn Fn(&str) -> String,
    room: usize,
    depth: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value<'_>) -> Option<Json> {
        self.room = self.room.checked_sub(VALUE_BYTES).filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let json = match *value {
            Value::Null | Value::Optional(None) => Json::Null,
            Value::Optional(Some(inner)) => self.value(inner)?,
            Value::Bool(truth) => truth.into(),
            Value::Int(number) => number.into(),
            Value::Uint(number) => number.into(),
            Value::Double(number) => match Number::from_f64(number) {
                Some(finite) => finite.into(),
                None if number.is_nan() => "NaN".into(),
                None => if number > 0.0 { "Infinity" } else { "-Infinity" }.into(),
            },
            Value::Str(text, _) | Value::Number(text) => self.text(text)?,
            Value::Bytes(bytes) => self.text(&STANDARD.encode(bytes))?,
            Value::Timestamp(time) => self.text(timestamp_to_string(&self.cx, time).ok()?)?,
            Value::Duration(nanos) => self.text(duration_to_string(&self.cx, nanos).ok()?)?,
            Value::Type(name) => name.into(),
            Value::Opaque(opaque) => self.text(&opaque.to_string())?,
            Value::Error(fault) => self.text(&fault.to_string())?,
            Value::List(items) | Value::Set(items) => {
                items.iter().map(|item| self.value(item)).collect::<Option<_>>()?
            }
            Value::Map(map) => self.map(map.entries())?,
        };
        self.depth -= 1;
        Some(json)
    }

    fn text(&mut self, text: &str) -> Option<Json> {
        self.room = self.room.checked_sub(text.len())?;
        Some((self.shown)(text).into())
    }

    /// A map in which two keys have one text, as `1` and `'1'` do, becomes a list of pairs.
    fn map(&mut self, entries: &[Entry<'_>]) -> Option<Json> {
        let pairs = entries.iter().map(|(key, value)| Some([self.value(key)?, self.value(value)?]));
        let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
        let name = |key: &Json| key.as_str().map_or_else(|| key.to_string(), String::from);
        if std::collections::HashSet::<_>::from_iter(pairs.iter().map(|[key, _]| name(key))).len() < pairs.len() {
            return Some(pairs.into_iter().map(Vec::from).collect());
        }
        Some(Map::from_iter(pairs.into_iter().map(|[key, value]| (name(&key), value))).into())
    }
}
