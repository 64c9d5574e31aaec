//! Semantic versions, as leniently as OPA reads them.

use crate::languages::context::Context;
use crate::values::Value;

/// The three numbers, and the pre-release.
fn parse(text: &str) -> Option<([i64; 3], &str)> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (text, build) = text.split_once('+').unwrap_or((text, ""));
    let (text, early) = text.split_once('-').unwrap_or((text, ""));
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte == b'-' || byte.is_ascii_alphanumeric());
    let ((major, rest), is_valid) =
        (text.split_once('.')?, [build, early].iter().all(|names| names.is_empty() || names.split('.').all(is_name)));
    let (minor, patch) = rest.split_once('.').filter(|_| is_valid)?;
    Some(([major.parse().ok()?, minor.parse().ok()?, patch.parse().ok()?], early))
}

/// `semver.is_valid`.
pub fn is_valid<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(text.as_str().and_then(parse).is_some()))
}

/// `semver.compare`.
pub fn compare<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    let [(a, early_a), (b, early_b)] = [parse(a.as_str()?)?, parse(b.as_str()?)?];
    let rank = |name: &'a str| {
        if name.bytes().all(|byte| byte.is_ascii_digit()) { Ok(name.parse().unwrap_or(i64::MAX)) } else { Err(name) }
    };
    let order = (a, early_a.is_empty()).cmp(&(b, early_b.is_empty()));
    Some(Value::Int(order.then_with(|| early_a.split('.').map(rank).cmp(early_b.split('.').map(rank))) as i64))
}
