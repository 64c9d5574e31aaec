//! Amounts with a unit, such as `512Mi`.

use num_bigint::BigInt;

use crate::languages::context::Context;
use crate::languages::rego::number::{Decimal, Float, of_big};
use crate::values::Value;

/// The amount, and its unit. An `e` belongs to the amount if a digit or a sign follows.
fn parts(text: &str) -> Option<(Decimal<'_>, &str)> {
    let is_numeric = |c| matches!(c, '0'..='9' | '.' | '+' | '-');
    let (amount, unit) = text.split_at(text.trim_end_matches(|c| !is_numeric(c)).len());
    Some((Decimal::parse(amount)?, unit))
}

fn unquoted<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<&'a str> {
    let text = value.as_str()?;
    Some(if text.contains('"') { cx.arena().alloc_str(&text.replace('"', "")) } else { text })
}

fn multiple(unit: &str) -> Option<u64> {
    let (letter, base): (&u8, u64) = match unit.as_bytes() {
        [] => return Some(1),
        [letter] => (letter, 1000),
        [letter, b'i' | b'I'] => (letter, 1024),
        _ => return None,
    };
    Some(base.pow("kmgtpe".find(char::from(letter.to_ascii_lowercase()))? as u32 + 1))
}

/// `units.parse`. A fraction gets ten decimal places.
pub fn parse<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let (amount, unit) = parts(unquoted(cx, text)?)?;
    let (above, below) = amount.ratio(cx)?;
    // OPA's thousandth is the double that is nearest to it.
    let (above, below) = if unit == "m" {
        (above * 1_152_921_504_606_847_u64, below << 60_u8)
    } else {
        (above * multiple(unit)?, below)
    };
    if (&above % &below).bits() == 0 {
        let whole: BigInt = (above / below).into();
        return Some(of_big(cx, &if amount.negative { -whole } else { whole }));
    }
    let places: u64 = 10_000_000_000;
    let scaled = (above * places * 2_u8 + &below) / (below * 2_u8);
    let sign = if amount.negative { "-" } else { "" };
    Some(Value::Number(cx.print(format_args!("{sign}{}.{:010}", &scaled / places, &scaled % places))))
}

/// `units.parse_bytes`.
pub fn parse_bytes<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let (amount, unit) = parts(unquoted(cx, text)?)?;
    let unit = unit.strip_suffix(['b', 'B']).filter(|rest| !rest.is_empty()).unwrap_or(unit);
    let bytes = Float::of_decimal(cx, &amount)?.times(Float::new(false, multiple(unit)?.into(), 0));
    Some(of_big(cx, &bytes.truncated()))
}
