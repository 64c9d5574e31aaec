//! URLs, as Go's `net/url` reads them.

mod parse;
mod percent;

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};
use parse::{Parts, cut, is_port};
use percent::{Part, to_text};

use super::{fault, text_buffer};
use crate::languages::context::Context;
pub use crate::values::opaque::Url;
use crate::values::{Entry, Fault, Map, Opaque, Test, Value};

pub(in crate::languages) use parse::check_request;
#[cfg(feature = "kyverno")]
pub(super) use parse::is_host;

/// Appends all that follows the scheme's colon, up to the path.
fn spell_authority<'a>(arena: &'a Bump, parts: &Parts<'a>, text: &mut String<'a>) {
    if parts.has_authority && (parts.user.is_some() || !parts.host.is_empty() || !parts.path.is_empty()) {
        text.push_str("//");
    }
    if let Some(user) = parts.user {
        let (name, password) = cut(user, ':');
        text.push_str(Part::User.recode(arena, name));
        if let Some(password) = password {
            text.extend([":", Part::User.recode(arena, password)]);
        }
        text.push('@');
    }
    text.extend([Part::Host.encode(arena, parts.host), parts.rootless]);
}

/// `url(text)`.
pub fn url<'a>(cx: &Context<'a>, written: &'a str) -> Result<Value<'a>, Fault<'a>> {
    let arena = cx.arena();
    let mut text = text_buffer(cx, written.len())?;
    let parts = parse::parse(arena, written)
        .map_err(|why| cx.fault(format_args!("URL parse error during conversion from string: {why}")))?;
    let escaped_path = Part::Path.tidy(arena, parts.path);
    if !parts.scheme.is_empty() {
        text.push_str(parts.scheme);
        text.make_ascii_lowercase();
        text.push(':');
    }
    spell_authority(arena, &parts, &mut text);
    text.push_str(escaped_path);
    if let Some(query) = parts.query {
        text.extend(["?", query]);
    }
    if !parts.fragment.is_empty() {
        text.extend(["#", Part::Fragment.tidy(arena, parts.fragment)]);
    }
    let text = text.into_bump_str();
    Ok(cx.opaque(Opaque::Url(arena.alloc(Url {
        scheme: text.get(..parts.scheme.len()).unwrap_or_default(),
        host: to_text(arena, parts.host),
        escaped_path,
        query: parts.query.unwrap_or_default(),
        text,
    }))))
}

/// `isURL(text)`. It makes only the first of `url`'s two checks, so `url` can still fail.
pub fn is_url<'a>(cx: &Context<'a>, text: &'a str) -> Test<'a> {
    cx.reserve(text.len())?;
    Ok(check_request(cx.arena(), text).is_ok())
}

/// `url.getScheme()`.
pub fn scheme<'a>(_: &Context<'a>, url: &Url<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(url.scheme)
}

/// `url.getHost()`.
pub fn host<'a>(_: &Context<'a>, url: &Url<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(url.host)
}

fn name_and_port(host: &str) -> (&str, &str) {
    let colon = host.rfind(':').filter(|colon| is_port(&host[*colon..]));
    colon.map_or((host, ""), |colon| (&host[..colon], &host[colon + 1..]))
}

/// `url.getHostname()`.
pub fn hostname<'a>(_: &Context<'a>, url: &Url<'a>) -> Result<&'a str, Fault<'a>> {
    let name = name_and_port(url.host).0;
    Ok(name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name))
}

/// `url.getPort()`.
pub fn port<'a>(_: &Context<'a>, url: &Url<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(name_and_port(url.host).1)
}

/// `url.getEscapedPath()`.
pub fn escaped_path<'a>(_: &Context<'a>, url: &Url<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(url.escaped_path)
}

/// A query's decoded key, its position, and its value.
type Pair<'a> = (&'a [u8], usize, &'a str);

/// `url.getQuery()`. A pair with a semicolon or a bad escape is left out.
pub fn query<'a>(cx: &Context<'a>, url: &Url<'a>) -> Result<&'a Map<'a>, Fault<'a>> {
    let arena = cx.arena();
    let written = url.query.split('&').filter(|pair| !pair.is_empty());
    let count = written.clone().count();
    cx.reserve(count.saturating_mul(size_of::<(Pair<'a>, Value<'a>, [Entry<'a>; 2])>()) + url.query.len())?;
    let mut pairs = Vec::with_capacity_in(count, arena);
    for pair in written.filter(|pair| !pair.contains(';') && Part::Query.check(pair).is_ok()) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        pairs.push((Part::Query.decode(arena, key), pairs.len(), to_text(arena, Part::Query.decode(arena, value))));
    }
    pairs.sort_unstable();
    let mut entries = Vec::with_capacity_in(pairs.len(), arena);
    for group in pairs.chunk_by(|a, b| a.0 == b.0) {
        let values = arena.alloc_slice_fill_iter(group.iter().map(|it| Value::text(it.2)));
        entries.extend(group.first().map(|it| (Value::text(to_text(arena, it.0)), Value::List(values))));
    }
    let map = Map::build(arena, &entries);
    if map.len() < entries.len() {
        return Err(fault!("a query whose keys differ only in bytes that are not UTF-8 cannot be evaluated"));
    }
    Ok(map)
}
