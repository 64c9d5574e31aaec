//! The format `email`: one address of RFC 5322 as Go reads it, with or without a display name, comments or a group.
//!
//! Each function takes a piece of the grammar from the start of a text, and gives what follows it.

use std::net::IpAddr;

use super::{is_hex, leading, openapi};

pub(super) fn is_email(text: &str) -> bool {
    let group = || {
        let member = spaces(phrase(text)?).strip_prefix(':')?;
        comments(mailbox(member)?)?.strip_prefix(';')
    };
    mailbox(text).or_else(group).and_then(comments) == Some("")
}

fn mailbox(text: &str) -> Option<&str> {
    if let Some(rest) = address(text).map(spaces) {
        let Some((name, rest)) = comment(rest) else { return Some(rest) };
        return (!name.split([' ', '\t']).any(has_unknown_charset)).then_some(rest);
    }
    let text = spaces(text);
    let bracketed = if text.starts_with('<') { text } else { spaces(phrase(text)?) };
    address(bracketed.strip_prefix('<')?)?.strip_prefix('>')
}

fn address(text: &str) -> Option<&str> {
    let text = spaces(text);
    let after_user = quoted(text).filter(|_| !text.starts_with("\"\"")).or_else(|| dotted(text))?;
    let domain = spaces(after_user.strip_prefix('@')?);
    let Some(literal) = domain.strip_prefix('[') else { return dotted(domain) };
    let (ip, rest) = literal.split_once(']')?;
    ip.parse::<IpAddr>().is_ok().then_some(rest)
}

/// One word or more.
fn phrase(text: &str) -> Option<&str> {
    let mut rest = word(spaces(text)).ok()?;
    loop {
        match word(comments(rest)?) {
            Ok(after) => rest = after,
            Err(after) => return Some(after),
        }
    }
}

/// A word that cannot be decoded fails, but is taken all the same.
fn word(text: &str) -> Result<&str, &str> {
    match leading(text, is_in_atom) {
        ("", _) => quoted(text).ok_or(text),
        (atom, rest) if has_unknown_charset(atom) => Err(rest),
        (_, rest) => Ok(rest),
    }
}

/// Whether it is an encoded word, such as `=?koi8-r?q?a?=`, that Go has no table for.
fn has_unknown_charset(word: &str) -> bool {
    let Some(inner) = word.strip_prefix("=?").and_then(|rest| rest.strip_suffix("?=")) else { return false };
    let mut parts = inner.split('?');
    let [Some(charset), Some(encoding), Some(text), None] = [(); 4].map(|()| parts.next()) else { return false };
    let is_decodable = match encoding {
        "b" | "B" => text.is_empty() || openapi::is_base64(text),
        "q" | "Q" => text.is_ascii() && text.split('=').skip(1).all(|escaped| escaped.get(..2).is_some_and(is_hex)),
        _ => false,
    };
    is_decodable && !["", "utf-8", "iso-8859-1", "us-ascii"].iter().any(|known| known.eq_ignore_ascii_case(charset))
}

fn dotted(text: &str) -> Option<&str> {
    let (atoms, rest) = leading(text, is_in_atom);
    (!atoms.split('.').any(str::is_empty)).then_some(rest)
}

fn quoted(text: &str) -> Option<&str> {
    let is_allowed = |c: &char| is_visible(*c) || matches!(c, ' ' | '\t');
    let mut chars = text.strip_prefix('"')?.chars();
    loop {
        match chars.next().filter(is_allowed)? {
            '"' => return Some(chars.as_str()),
            '\\' => _ = chars.next().filter(is_allowed)?,
            _ => {}
        }
    }
}

/// Any number of comments, and the spaces around them.
fn comments(text: &str) -> Option<&str> {
    let mut rest = spaces(text);
    while rest.starts_with('(') {
        rest = spaces(comment(rest)?.1);
    }
    Some(rest)
}

/// Also gives what stands between the parentheses.
fn comment(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('(')?;
    let (mut chars, mut depth) = (inner.char_indices(), 0_usize);
    loop {
        match chars.next()? {
            (at, ')') if depth == 0 => return Some((inner.get(..at)?, chars.as_str())),
            (_, ')') => depth -= 1,
            (_, '(') => depth += 1,
            (_, '\\') => _ = chars.next()?,
            _ => {}
        }
    }
}

fn spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

fn is_visible(c: char) -> bool {
    c.is_ascii_graphic() || !c.is_ascii()
}

fn is_in_atom(c: char) -> bool {
    is_visible(c) && !"()<>[]:;@\\,\"".contains(c)
}
