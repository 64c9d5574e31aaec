//! Globs, by way of regular expressions.

use std::str::Chars;

use super::{as_array, regex};
use crate::languages::context::Context;
use crate::values::Value;

const START: &str = "(?s)^";

fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

/// What follows `[`: one range, or a list.
fn class(rest: &mut Chars<'_>) -> Option<String> {
    let mut out: String = if rest.as_str().starts_with('!') { rest.next().map(|_| "[^")? } else { "[" }.into();
    if rest.clone().nth(1) == Some('-') {
        let (low, high) = (rest.next()?, rest.nth(1)?);
        return (rest.next()? == ']').then(|| format!("{out}{}-{}]", literal(low), literal(high)));
    }
    loop {
        match rest.next()? {
            ']' => return out.ends_with('}').then(|| out + "]"),
            c => out += &literal(if c == '\\' { rest.next()? } else { c }),
        }
    }
}

/// The plain text on each side of a glob's only wildcard, if that matches anything. In OPA the two may overlap.
fn ends(glob: &str, is_undelimited: bool) -> Option<(&str, &str)> {
    let (start, end) = glob.split_once("**").or(glob.split_once('*').filter(|_| is_undelimited))?;
    [start, end].iter().all(|part| !part.contains(['*', '?', '[', '{', '\\'])).then_some((start, end))
}

/// `glob.match`. No delimiters stand for a dot, and null for none.
pub fn matches<'a>(cx: &Context<'a>, glob: &Value<'a>, delimiters: &Value<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let one = |of: &Value<'a>| of.as_str()?.parse().ok().map(literal);
    let ordinary = match delimiters {
        Value::Null => ".".into(),
        Value::List([]) => "[^.]".into(),
        _ => format!("[^{}]", as_array(delimiters)?.iter().map(one).collect::<Option<String>>()?),
    };
    let (mut rest, mut pattern, mut open): (Chars<'_>, String, usize) = (glob.as_str()?.chars(), START.into(), 0);
    let mut text = text.as_str()?;
    if let Some((start, end)) = ends(rest.as_str(), matches!(delimiters, Value::Null)) {
        return Some(Value::Bool(text.starts_with(start) && text.ends_with(end)));
    }
    while let Some(c) = rest.next() {
        let is_first = pattern.len() == START.len();
        pattern += &match c {
            '*' if rest.as_str().starts_with('*') => rest.next().map(|_| ".*".into())?,
            '*' => format!("{ordinary}*"),
            '?' => ordinary.clone(),
            '[' => class(&mut rest)?,
            '{' => {
                open += 1;
                "(?:".into()
            }
            '}' if open > 0 => {
                open -= 1;
                ")".into()
            }
            ',' if open > 0 => "|".into(),
            '\\' => rest.next().map(literal).unwrap_or_default(),
            _ => literal(c),
        };
        // To a glob that is one `?` or one class, OPA gives the empty string as the replacement character.
        if is_first && matches!(c, '?' | '[') && rest.as_str().is_empty() && text.is_empty() {
            text = "\u{fffd}";
        }
    }
    if open > 0 {
        return cx.fail("a glob has a brace that is not closed");
    }
    regex::with(cx, &(pattern + "$"), |regex| Some(Value::Bool(regex.is_match(text))))
}

/// `glob.quote_meta`.
pub fn quote_meta<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let quoted: String =
        text.as_str()?.chars().flat_map(|c| "*?\\[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect();
    Some(Value::text(cx.arena().alloc_str(&quoted)))
}
