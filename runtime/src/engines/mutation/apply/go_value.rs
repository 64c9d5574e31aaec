//! The converted values of a patch, as Go's verbs print them in the errors of server-side apply.

use std::fmt::{self, Display, Formatter};

use crate::engines::mutation::initializer::NIL_SLICE;
use crate::engines::mutation::initializer::type_of;
use crate::scheme::Quantity;
use crate::values::go_quote::Quoted;
use crate::values::{Entry, GoValue, Opaque, Value, key_order};

/// Go's `%v`.
pub(super) struct Plain<'v, 'a>(pub &'v Value<'a>);

impl Display for Plain<'_, '_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self.0 {
            Value::Null => out.write_str("<nil>"),
            Value::Duration(nanos) => duration(out, nanos),
            Value::Opaque(Opaque::Quantity(quantity)) if let Some(read) = Quantity::parse(&quantity.to_string()) => {
                read.fmt(out)
            }
            Value::List(items) => joined(out, ["[", " ", "]"], items, |out, item| Plain(item).fmt(out)),
            Value::Map(map) => joined(out, ["map[", " ", "]"], sorted(map.entries()), |out, (key, item)| {
                write!(out, "{}:{}", GoValue(key), Plain(item))
            }),
            Value::Optional(Some(Value::Null)) => out.write_str("NULL_VALUE"),
            Value::Optional(Some(Value::List(items) | Value::Set(items))) => {
                joined(out, ["[", " ", "]"], *items, |out, item| GoValue(item).fmt(out))
            }
            Value::Optional(Some(Value::Map(map))) => {
                joined(out, ["map[", " ", "]"], sorted(map.entries()), |out, (key, item)| {
                    write!(out, "{}:{}", GoValue(key), GoValue(item))
                })
            }
            Value::Optional(Some(other)) => GoValue(other).fmt(out),
            _ => GoValue(self.0).fmt(out),
        }
    }
}

/// Go's `%#v`. Where Go shows an address or a library's private fields, it is `%v`.
pub(super) struct Source<'v, 'a>(pub &'v Value<'a>);

impl Display for Source<'_, '_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let braces = ["{", ", ", "}"];
        match *self.0 {
            Value::Null => out.write_str("interface {}(nil)"),
            Value::Optional(Some(Value::Null)) => out.write_str("0"),
            Value::Str(text, _) => Quoted(text).fmt(out),
            Value::Uint(number) => write!(out, "{number:#x}"),
            Value::Duration(nanos) => nanos.fmt(out),
            Value::Timestamp(time) => date(out, &time.to_string()),
            Value::Bytes(bytes) => joined(out, ["[]uint8{", ", ", "}"], bytes, |out, byte| write!(out, "{byte:#x}")),
            Value::List(items) if items.as_ptr().addr() == NIL_SLICE.as_ptr().addr() => {
                out.write_str("[]interface {}(nil)")
            }
            Value::List(items) | Value::Optional(Some(&Value::List(items) | &Value::Set(items))) => {
                out.write_str(type_of(self.0))?;
                joined(out, braces, items, |out, item| self.member(item, out))
            }
            Value::Map(map) | Value::Optional(Some(&Value::Map(map))) => {
                out.write_str(type_of(self.0))?;
                joined(out, braces, sorted(map.entries()), |out, (key, item)| {
                    write!(out, "{}:", Source(key))?;
                    self.member(item, out)
                })
            }
            _ => Plain(self.0).fmt(out),
        }
    }
}

impl Source<'_, '_> {
    /// The members of a foreign list or map are CEL's values, not converted ones.
    fn member(&self, member: &Value<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.0, member) {
            (Value::Optional(_), Value::Null | Value::List(_) | Value::Map(_) | Value::Optional(_)) => {
                GoValue(member).fmt(out)
            }
            _ => Source(member).fmt(out),
        }
    }
}

fn sorted<'e, 'a>(entries: &'e [Entry<'a>]) -> Vec<&'e Entry<'a>> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by(|a, b| key_order(&a.0, &b.0));
    entries
}

fn joined<T>(
    out: &mut Formatter<'_>,
    [open, between, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    print: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (position, item) in items.into_iter().enumerate() {
        out.write_str(if position == 0 { "" } else { between })?;
        print(out, item)?;
    }
    out.write_str(close)
}

/// `time.Duration`'s text, as in `1h30m0s` and `1.5ms`.
fn duration(out: &mut Formatter<'_>, nanos: i64) -> fmt::Result {
    const SECOND: u64 = 1_000_000_000;
    out.write_str(if nanos < 0 { "-" } else { "" })?;
    let nanos = nanos.unsigned_abs();
    let minutes = nanos / (60 * SECOND);
    match minutes {
        0 => {}
        1..60 => write!(out, "{minutes}m")?,
        _ => write!(out, "{}h{}m", minutes / 60, minutes % 60)?,
    }
    let (digits, unit) = match nanos {
        1..1_000 => (0, "ns"),
        1_000..1_000_000 => (3, "µs"),
        1_000_000..SECOND => (6, "ms"),
        _ => (9, "s"),
    };
    let (rest, scale) = (nanos % (60 * SECOND), 10u64.pow(digits));
    let fraction = format!(".{:0width$}", rest % scale, width = digits as usize);
    write!(out, "{}{}{unit}", rest / scale, fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// `time.Time` as Go source, from its `%v`.
fn date(out: &mut Formatter<'_>, text: &str) -> fmt::Result {
    const MONTHS: &str = "January February March April May June July August September October November December";
    let mut words = text.split(' ');
    let (day, clock) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let nanos = format!("{fraction:0<9}");
    let parts = day.split('-').chain(clock.split(':')).chain([nanos.as_str()]);
    out.write_str("time.Date(")?;
    for (position, number) in parts.map(|part| part.parse::<usize>().unwrap_or_default()).enumerate() {
        match MONTHS.split(' ').nth(number.wrapping_sub(1)) {
            Some(month) if position == 1 => write!(out, "time.{month}, ")?,
            _ => write!(out, "{number}, ")?,
        }
    }
    out.write_str(if text.ends_with("UTC") { "time.UTC)" } else { "time.Location(\"\"))" })
}
