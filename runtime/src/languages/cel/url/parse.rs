//! Splits a URL into its parts, and finds in a malformed one the fault that Go's `net/url` reports.

use std::fmt;

use bumpalo::Bump;

use super::percent::Part;
use crate::languages::cel::go_quote::{Quoted, QuotedBytes};
use crate::languages::cel::ip::{Address, Malformed};

/// The parts of a URL. All but the host are as written.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    /// What follows the scheme if no slash does, as in `mailto:a@example.com`.
    pub rootless: &'a str,
    pub has_authority: bool,
    pub user: Option<&'a str>,
    /// Decoded, and with its port.
    pub host: &'a [u8],
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub fragment: &'a str,
}

/// What is wrong with a URL.
pub(super) enum Flaw<'a> {
    Plain(&'static str),
    Escape(&'a [u8]),
    HostCharacter(u8),
    Port(&'a str),
    Address(Malformed<'a>),
}

/// A text, and why it is no URL.
pub(in crate::languages) struct Refusal<'a>(&'a str, Flaw<'a>);

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "parse {}: ", Quoted(self.0))?;
        match self.1 {
            Flaw::Plain(reason) => out.write_str(reason),
            Flaw::Escape(escape) => write!(out, "invalid URL escape {}", QuotedBytes(escape)),
            Flaw::HostCharacter(byte) => write!(out, "invalid character {} in host name", QuotedBytes(&[byte])),
            Flaw::Port(port) => write!(out, "invalid port {} after host", Quoted(port)),
            Flaw::Address(why) => write!(out, "invalid host: {why}"),
        }
    }
}

/// How a text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// As the target of an HTTP request, in which `#` is not special and `//a` is a path.
    Request,
    /// As a link, whose fragment is already cut off.
    Link,
}

/// Checks that a text is an absolute URL or an absolute path.
pub(in crate::languages) fn check_request<'a>(arena: &'a Bump, text: &'a str) -> Result<(), Refusal<'a>> {
    split(arena, text, Reading::Request).map(drop).map_err(|flaw| Refusal(text, flaw))
}

/// The API server checks a text as a request's target and then reads it as a link. Either step can fail.
pub(super) fn parse<'a>(arena: &'a Bump, text: &'a str) -> Result<Parts<'a>, Refusal<'a>> {
    let (link, fragment) = text.split_once('#').unwrap_or((text, ""));
    let readings_agree = link.len() == text.len() && !text.starts_with("//");
    if !readings_agree {
        check_request(arena, text)?;
    }
    let parts = split(arena, link, Reading::Link).map_err(|flaw| Refusal(link, flaw))?;
    Part::Fragment.check(fragment).map_err(|flaw| Refusal(text, flaw))?;
    Ok(Parts { fragment, ..parts })
}

fn split<'a>(arena: &'a Bump, text: &'a str, reading: Reading) -> Result<Parts<'a>, Flaw<'a>> {
    match text.as_bytes() {
        bytes if bytes.iter().any(u8::is_ascii_control) => {
            return Err(Flaw::Plain("net/url: invalid control character in URL"));
        }
        [] => return Err(Flaw::Plain("empty url")),
        [b':', ..] => return Err(Flaw::Plain("missing protocol scheme")),
        b"*" => return Ok(Parts { path: text, ..Parts::default() }),
        _ => {}
    }
    let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
    let (path, query) = cut(rest, '?');
    let mut parts = Parts { scheme, path, query, ..Parts::default() };
    if !path.starts_with('/') {
        return match scheme {
            "" => Err(Flaw::Plain("invalid URI for request")),
            _ => Ok(Parts { rootless: path, path: "", ..parts }),
        };
    }
    if let Some(rest) = path.strip_prefix("//")
        && (!scheme.is_empty() || (reading == Reading::Link && !rest.starts_with('/')))
    {
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, place) = authority.rsplit_once('@').map_or((None, authority), |(user, place)| (Some(user), place));
        parts = Parts { has_authority: true, user, host: host(arena, place)?, path, ..parts };
        user.map_or(Ok(()), check_user)?;
    }
    Part::Path.check(parts.path)?;
    Ok(parts)
}

/// What stands before the first `separator`, and what follows it if there is one.
pub(super) fn cut(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'))
}

fn check_user(user: &str) -> Result<(), Flaw<'_>> {
    if !user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:%@".contains(&byte)) {
        return Err(Flaw::Plain("net/url: invalid userinfo"));
    }
    user.splitn(2, ':').try_for_each(|half| Part::User.check(half))
}

/// Whether it is nothing, or a colon and any number of digits.
pub(super) fn is_port(text: &str) -> bool {
    text.is_empty() || text.strip_prefix(':').is_some_and(|port| port.bytes().all(|it| it.is_ascii_digit()))
}

fn check_port(text: &str) -> Result<(), Flaw<'_>> {
    if is_port(text) { Ok(()) } else { Err(Flaw::Port(text)) }
}

/// Whether it is a host, with or without a port, that Go reads as it is written.
#[cfg(feature = "kyverno")]
pub(in crate::languages) fn is_host<'a>(arena: &'a Bump, text: &'a str) -> bool {
    host(arena, text).is_ok_and(|host| host == text.as_bytes())
}

fn host<'a>(arena: &'a Bump, text: &'a str) -> Result<&'a [u8], Flaw<'a>> {
    let Some(open) = text.rfind('[') else {
        check_port(text.rfind(':').map_or("", |colon| &text[colon..]))?;
        Part::Host.check(text)?;
        return Ok(Part::Host.decode(arena, text));
    };
    let (bracketed, port) = text.rsplit_once(']').ok_or(Flaw::Plain("missing ']' in host"))?;
    check_port(port)?;
    let literal = bracketed.get(open + 1..).unwrap_or_default();
    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    Part::Host.check(address)?;
    Part::Zone.check(zone)?;
    if Address::parse(Part::Host.decode(arena, literal)).map_err(Flaw::Address)?.ip.is_ipv4() {
        return Err(Flaw::Plain("invalid IP-literal"));
    }
    // The API server drops whatever stands before the bracket.
    Ok(Part::Host.decode(arena, &text[open..]))
}
