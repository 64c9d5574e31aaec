//! What an unquoted scalar means.

use crate::languages::go_time::parse::parse;

#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    /// It fits in 64 bits, with or without a sign.
    Integer(i128),
    Float(f64),
    Text(&'a str),
}

pub(crate) fn resolve(text: &str) -> Scalar<'_> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Scalar::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Scalar::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ => number(text).unwrap_or(Scalar::Text(text)),
    }
}

fn number(text: &str) -> Option<Scalar<'static>> {
    let is_digit = |c: char| c.is_ascii_digit();
    // After a leading dot, an underscore counts only between two digits.
    let is_between_digits = |(at, _)| {
        let (before, after) = text.split_at(at);
        before.ends_with(is_digit) && after.chars().nth(1).is_some_and(is_digit)
    };
    match text.chars().next()? {
        '0'..='9' | '+' | '-' => {}
        '.' if text.match_indices('_').all(is_between_digits) => {}
        _ => return None,
    }
    let digits = text.replace('_', "");
    let float = || digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Scalar::Float);
    integer(&digits).map(Scalar::Integer).or_else(float)
}

fn integer(text: &str) -> Option<i128> {
    // go-yaml takes a sign after this one prefix.
    if let Some(number) = text.strip_prefix("0b").and_then(|signed| i64::from_str_radix(signed, 2).ok()) {
        return Some(number.into());
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let number = if text.starts_with('-') { -size } else { size };
    (unsigned == text || i64::try_from(number).is_ok()).then_some(number)
}

/// A timestamp is read as a string, but a string that looks like one is written in quotes.
pub(crate) fn is_timestamp(text: &str) -> bool {
    let layouts = ["2006-1-2", "2006-1-2T15:4:5Z07:00", "2006-1-2t15:4:5Z07:00", "2006-1-2 15:4:5"];
    layouts.iter().any(|layout| parse(layout, text).is_some())
}
