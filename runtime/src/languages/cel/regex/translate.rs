//! Checks a pattern as Go does, and rewrites it so that the `regex` crate gives it Go's meaning.
//!
//! The output leaves nothing to that crate's dialect: characters are escaped by number, classes are spelled out, and
//! each flag is applied to the single items that it affects.

use super::{class, escape};

/// The most that a count may be, also as the product of nested counts.
const MOST_REPEATS: u32 = 1000;

/// Go's name for a syntax error, and the part of the pattern that it quotes.
#[derive(Debug)]
pub(super) struct Refusal<'p>(pub &'static str, pub &'p str);

/// What of `from` lies before `rest`, which is a suffix of it.
pub(super) fn consumed<'p>(from: &'p str, rest: &str) -> &'p str {
    &from[..from.len() - rest.len()]
}

/// Takes one character.
pub(super) fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

/// Takes `prefix`, if it is there.
pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

/// What a repetition operator would apply to.
#[derive(Clone, Copy)]
struct Item {
    /// Its offset in the output.
    start: usize,
    /// The largest product of the nested counts in it.
    repeats: u32,
    repeated: bool,
}

/// An open group, or the whole pattern.
#[derive(Default)]
struct Group {
    start: usize,
    flags: Flags,
    /// The largest `repeats` of the items before the last.
    repeats: u32,
    last: Option<Item>,
}

impl Group {
    fn replace_last(&mut self, item: Option<Item>) {
        self.repeats = self.repeats.max(self.last.map_or(1, |last| last.repeats));
        self.last = item;
    }
}

struct Translator<'p> {
    rest: &'p str,
    out: String,
    group: Group,
    outer: Vec<Group>,
    /// The pattern after its last `:]`. Knowing it keeps the search for class names linear.
    after_names: &'p str,
}

pub(super) fn translate(pattern: &str) -> Result<String, Refusal<'_>> {
    let after_names = pattern.rsplit(":]").next().unwrap_or(pattern);
    let mut translator =
        Translator { rest: pattern, out: String::new(), group: Group::default(), outer: Vec::new(), after_names };
    let mut previous_operator = None;
    while !translator.rest.is_empty() {
        let from = translator.rest;
        if let Some((least, most)) = translator.counts()? {
            translator.repeat(least, most, from, previous_operator)?;
            previous_operator = Some(from);
        } else {
            translator.token(pattern)?;
            previous_operator = None;
        }
    }
    if translator.outer.is_empty() { Ok(translator.out) } else { Err(Refusal("missing closing )", pattern)) }
}

/// Takes a count. With a leading zero it is none, and its braces are literal.
fn count(rest: &mut &str) -> Option<u32> {
    let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    *rest = after;
    (digits == "0" || !(digits.is_empty() || digits.starts_with('0'))).then(|| digits.parse().unwrap_or(u32::MAX))
}

/// Takes `n}`, `n,}` or `n,m}`.
fn braces(rest: &mut &str) -> Option<(u32, Option<u32>)> {
    let least = count(rest)?;
    let most = match eat(rest, ",") {
        false => Some(least),
        true if rest.starts_with('}') => None,
        true => Some(count(rest)?),
    };
    eat(rest, "}").then_some((least, most))
}

impl<'p> Translator<'p> {
    /// Takes a repetition operator, if one is next, and gives its bounds.
    fn counts(&mut self) -> Result<Option<(u32, Option<u32>)>, Refusal<'p>> {
        let mut rest = self.rest;
        let counts: Option<(u32, Option<u32>)> = match take(&mut rest) {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => braces(&mut rest),
            _ => None,
        };
        if let Some((least, most)) = counts {
            if !(least..=MOST_REPEATS).contains(&most.unwrap_or(least)) {
                return Err(Refusal("invalid repeat count", consumed(self.rest, rest)));
            }
            self.rest = rest;
        }
        Ok(counts)
    }

    fn repeat(
        &mut self,
        least: u32,
        most: Option<u32>,
        from: &'p str,
        previous: Option<&'p str>,
    ) -> Result<(), Refusal<'p>> {
        let lazy = eat(&mut self.rest, "?") != self.group.flags.lazy;
        if let Some(previous) = previous {
            return Err(Refusal("invalid nested repetition operator", consumed(previous, self.rest)));
        }
        let Some(item) = &mut self.group.last else {
            return Err(Refusal("missing argument to repetition operator", consumed(from, self.rest)));
        };
        item.repeats = if most == Some(0) { 1 } else { item.repeats * most.unwrap_or(least).max(1) };
        if item.repeats > MOST_REPEATS {
            return Err(Refusal("invalid repeat count", consumed(from, self.rest)));
        }
        // As in `a*(?i)?`, where the second operator must not read as part of the first.
        if std::mem::replace(&mut item.repeated, true) {
            self.out.insert_str(item.start, "(?:");
            self.out.push(')');
        }
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        self.out.push_str(&format!("{{{least},{most}}}{}", if lazy { "?" } else { "" }));
        Ok(())
    }

    /// Takes anything but a repetition operator.
    fn token(&mut self, pattern: &'p str) -> Result<(), Refusal<'p>> {
        let from = self.rest;
        let flags = self.group.flags;
        match take(&mut self.rest) {
            Some('(') => self.open(from)?,
            Some(')') => {
                let outer = self.outer.pop().ok_or(Refusal("unexpected )", pattern))?;
                let mut inner = std::mem::replace(&mut self.group, outer);
                inner.replace_last(None);
                self.group.replace_last(Some(Item { start: inner.start, repeats: inner.repeats, repeated: false }));
                self.out.push(')');
            }
            Some('|') => {
                self.group.replace_last(None);
                self.out.push('|');
            }
            Some('^') => self.item(if flags.multi_line { "(?m:^)" } else { r"\A" }),
            Some('$') => self.item(if flags.multi_line { "(?m:$)" } else { r"\z" }),
            Some('.') => self.item(if flags.dot_matches_newline { "(?s:.)" } else { "." }),
            Some('[') => {
                self.rest = from;
                let class = class::bracketed(&mut self.rest, self.after_names)?;
                self.characters(&class);
            }
            Some('\\') => self.escaped(from)?,
            Some(c) => self.literal(c.into()),
            None => {}
        }
        Ok(())
    }

    fn escaped(&mut self, from: &'p str) -> Result<(), Refusal<'p>> {
        match take(&mut self.rest) {
            Some('A') => self.item(r"\A"),
            Some('z') => self.item(r"\z"),
            Some('b') => self.item(r"(?-u:\b)"),
            Some('B') => self.item(r"(?-u:\B)"),
            Some('Q') => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                quoted.chars().for_each(|c| self.literal(c.into()));
            }
            _ => {
                self.rest = from;
                if let Some(class) = class::escaped(&mut self.rest)? {
                    self.characters(&class);
                } else {
                    let code = escape::character(&mut self.rest)?;
                    self.literal(code);
                }
            }
        }
        Ok(())
    }

    /// Takes what follows `(`: a name or flags.
    fn open(&mut self, from: &'p str) -> Result<(), Refusal<'p>> {
        let mut flags = self.group.flags;
        let mut opening = if self.rest.starts_with('?') { "(?:" } else { "(" }.into();
        if let Some(named) = self.rest.strip_prefix("?P<").or(self.rest.strip_prefix("?<"))
            && !named.is_empty()
        {
            let (name, rest) = named.split_once('>').ok_or(Refusal("invalid named capture", from))?;
            if name.is_empty() || !name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric()) {
                return Err(Refusal("invalid named capture", consumed(from, rest)));
            }
            // Go lets a name repeat, and start with a digit.
            opening = format!("(?<g{}.{name}>", rest.len());
            self.rest = rest;
        } else if eat(&mut self.rest, "?") && self.flags(&mut flags, from)? == ')' {
            self.group.flags = flags;
            return Ok(());
        }
        let inner = Group { start: self.out.len(), flags, ..Group::default() };
        self.outer.push(std::mem::replace(&mut self.group, inner));
        self.out.push_str(&opening);
        Ok(())
    }

    /// Takes flags, and gives the `:` or `)` that ends them.
    fn flags(&mut self, flags: &mut Flags, from: &'p str) -> Result<char, Refusal<'p>> {
        let mut on = true;
        loop {
            let after_minus = consumed(from, self.rest).ends_with('-');
            match take(&mut self.rest) {
                Some('i') => flags.ignore_case = on,
                Some('m') => flags.multi_line = on,
                Some('s') => flags.dot_matches_newline = on,
                Some('U') => flags.lazy = on,
                Some('-') if on => on = false,
                Some(end @ (':' | ')')) if !after_minus => return Ok(end),
                _ => return Err(Refusal("invalid or unsupported Perl syntax", consumed(from, self.rest))),
            }
        }
    }

    fn literal(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(_) => self.characters(&format!(r"\x{{{code:X}}}")),
            None => self.item(class::EMPTY),
        }
    }

    fn characters(&mut self, set: &str) {
        if self.group.flags.ignore_case { self.item(&format!("(?i:{set})")) } else { self.item(set) }
    }

    fn item(&mut self, text: &str) {
        self.group.replace_last(Some(Item { start: self.out.len(), repeats: 1, repeated: false }));
        self.out.push_str(text);
    }
}
