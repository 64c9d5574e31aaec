//! A value as JSON, for people to read.

use celadmit::__private::{GoValue, Value};

const MAX_BYTES: usize = 1 << 20;
/// What is nested deeper is written as `"..."`.
const MAX_DEPTH: usize = 100;

/// An error gives its text, with no quotes.
pub(super) fn json(value: &Value<'_>) -> String {
    let mut text = String::new();
    match value {
        Value::Error(fault) => text = fault.to_string(),
        _ => write(value, 0, &mut text),
    }
    text.truncate(text.floor_char_boundary(MAX_BYTES));
    text
}

fn write(value: &Value<'_>, depth: usize, out: &mut String) {
    match value {
        _ if depth > MAX_DEPTH => quote("...", out),
        Value::Null => out.push_str("null"),
        Value::Bool(_) | Value::Int(_) | Value::Uint(_) => out.push_str(&GoValue(value).to_string()),
        Value::Double(number) if number.is_finite() => out.push_str(&format!("{number:?}")),
        Value::Str(text, _) => quote(text, out),
        Value::Bytes(bytes) => quote(&String::from_utf8_lossy(bytes), out),
        Value::Optional(Some(inner)) => write(inner, depth + 1, out),
        Value::List(items) => write_each(items, ['[', ']'], out, |item, out| write(item, depth + 1, out)),
        Value::Map(map) => write_each(map.entries(), ['{', '}'], out, |(key, value), out| {
            quote(&GoValue(key).to_string(), out);
            out.push(':');
            write(value, depth + 1, out);
        }),
        _ => quote(&GoValue(value).to_string(), out),
    }
}

fn write_each<T>(items: &[T], [open, close]: [char; 2], out: &mut String, write: impl Fn(&T, &mut String)) {
    out.push(open);
    for (position, item) in items.iter().enumerate() {
        if out.len() > MAX_BYTES {
            return;
        }
        out.extend((position > 0).then_some(','));
        write(item, out);
    }
    out.push(close);
}

fn quote(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(&text[..text.floor_char_boundary(MAX_BYTES)]).to_string());
}
