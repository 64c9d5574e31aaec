//! Regular expressions, in Go's syntax.

use ::regex::{Captures, Match, Regex};

use super::list;
use crate::languages::cel::Pattern;
use crate::languages::cel::regex::compile::with_computed;
use crate::languages::context::Context;
use crate::languages::rego::number::as_int;
use crate::languages::rego::print::Output;
use crate::values::{Fault, Value};

/// A pattern that Go refuses is undefined. One that is beyond this engine's limits ends the evaluation.
#[cold]
fn refused<T>(cx: &Context<'_>, fault: Fault<'_>) -> Option<T> {
    let reason = fault.to_string();
    let is_ours = |limit| reason.trim_start_matches("error parsing regexp: ").starts_with(limit);
    if is_ours("expression nests too deeply") || is_ours("expression too large") {
        return cx.fail("a regular expression is too large or nests too deeply");
    }
    None
}

pub(super) fn with<'a, T>(cx: &Context<'a>, pattern: &str, search: impl FnOnce(&Regex) -> Option<T>) -> Option<T> {
    with_computed(cx, pattern, "", |regex| Ok(search(regex))).unwrap_or_else(|fault| refused(cx, fault))
}

/// `regex.match`, or `re_match`.
pub fn matches<'a>(cx: &Context<'a>, pattern: &Value<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    with(cx, pattern.as_str()?, |regex| Some(Value::Bool(regex.is_match(text.as_str()?))))
}

/// Like [`matches()`], for a constant pattern.
pub fn matches_literal<'a>(cx: &Context<'a>, pattern: &Pattern, text: &Value<'a>) -> Option<Value<'a>> {
    let text = text.as_str()?;
    pattern.compiled(cx).map_or_else(|fault| refused(cx, fault), |regex| Some(Value::Bool(regex.is_match(text))))
}

/// `regex.is_valid`.
pub fn is_valid<'a>(cx: &Context<'a>, pattern: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(pattern.as_str().and_then(|pattern| with(cx, pattern, |_| Some(()))).is_some()))
}

/// `regex.split`.
pub fn split<'a>(cx: &Context<'a>, pattern: &Value<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let (pattern, text) = (pattern.as_str()?, text.as_str()?);
    with(cx, pattern, |regex| {
        let (mut parts, mut from, mut last) = (Vec::new(), 0, 0);
        for found in regex.find_iter(text) {
            cx.round()?;
            parts.extend(text.get(from..found.start()).filter(|_| found.end() > 0));
            (from, last) = (found.end(), found.start());
        }
        if last != text.len() || text.is_empty() && !pattern.is_empty() {
            parts.push(text.get(from..)?);
        }
        list(cx, parts.into_iter().map(Value::text))
    })
}

/// A negative limit is none.
fn at_most(limit: &Value<'_>) -> Option<usize> {
    Some(usize::try_from(as_int(limit)?).unwrap_or(usize::MAX))
}

/// `regex.find_n`.
pub fn find_n<'a>(cx: &Context<'a>, pattern: &Value<'a>, text: &Value<'a>, limit: &Value<'a>) -> Option<Value<'a>> {
    with(cx, pattern.as_str()?, |regex| {
        let all = regex.find_iter(text.as_str()?).take(at_most(limit)?);
        list(cx, all.map_while(|found| cx.round().map(|()| Value::text(found.as_str()))))
    })
}

/// `regex.find_all_string_submatch_n`.
pub fn find_all_string_submatch_n<'a>(
    cx: &Context<'a>,
    pattern: &Value<'a>,
    text: &Value<'a>,
    limit: &Value<'a>,
) -> Option<Value<'a>> {
    let groups = |found: Captures<'a>| {
        cx.round()?;
        list(cx, found.iter().map(|group| Value::text(group.as_ref().map_or("", Match::as_str))))
    };
    with(cx, pattern.as_str()?, |regex| {
        list(cx, regex.captures_iter(text.as_str()?).take(at_most(limit)?).map_while(groups))
    })
}

/// `regex.replace`.
pub fn replace<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Value<'a>, template: &Value<'a>) -> Option<Value<'a>> {
    let (text, template) = (text.as_str()?, template.as_str()?);
    with(cx, pattern.as_str()?, |regex| {
        let (mut out, mut from) = (Output::new(cx, text.len())?, 0);
        for found in regex.captures_iter(text) {
            cx.round()?;
            out.push(text.get(from..found.get(0)?.start())?)?;
            expand(&mut out, template, regex, &found)?;
            from = found.get(0)?.end();
        }
        out.push(text.get(from..)?)?;
        out.finish()
    })
}

/// Fills in `$1`, `$name`, `${name}` and `$$`.
fn expand(out: &mut Output<'_, '_>, mut template: &str, regex: &Regex, found: &Captures<'_>) -> Option<()> {
    while let Some((before, after)) = template.split_once('$') {
        out.push(before)?;
        let inner = after.strip_prefix('{').unwrap_or(after);
        let (name, rest) =
            inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
        let rest = if after.starts_with('{') { rest.strip_prefix('}') } else { Some(rest) };
        let Some(rest) = rest.filter(|_| !name.is_empty()) else {
            out.push("$")?;
            template = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let group = match name.parse::<usize>() {
            Ok(number) if name == "0" || !name.starts_with('0') => found.get(number),
            _ => regex
                .capture_names()
                .flatten()
                .filter(|full| full.rsplit('.').next() == Some(name))
                .find_map(|full| found.name(full)),
        };
        out.push(group.as_ref().map_or("", Match::as_str))?;
        template = rest;
    }
    out.push(template)
}

/// `regex.template_match`. Only what stands between the delimiters is a pattern.
pub fn template_match<'a>(
    cx: &Context<'a>,
    template: &Value<'a>,
    text: &Value<'a>,
    open: &Value<'a>,
    close: &Value<'a>,
) -> Option<Value<'a>> {
    let (template, &[open], &[close]) = (template.as_str()?, open.as_str()?.as_bytes(), close.as_str()?.as_bytes())
    else {
        return None;
    };
    let (mut pattern, mut depth, mut from): (String, usize, usize) = ("^".into(), 0, 0);
    for (at, byte) in template.bytes().enumerate() {
        if byte == open {
            depth += 1;
            if depth == 1 {
                pattern += &::regex::escape(template.get(from..at)?);
                from = at + 1;
            }
        } else if byte == close {
            depth = depth.checked_sub(1)?;
            if depth == 0 {
                let part = template.get(from..at)?;
                with(cx, &format!("^{part}$"), |_| Some(()))?;
                pattern.extend(["(", part, ")"]);
                from = at + 1;
            }
        }
    }
    pattern.extend([&::regex::escape(template.get(from..).filter(|_| depth == 0)?), "$"]);
    with(cx, &pattern, |regex| Some(Value::Bool(regex.is_match(text.as_str()?))))
}
