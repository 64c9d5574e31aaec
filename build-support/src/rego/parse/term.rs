//! Terms, and the operators between them.

use super::lex::{self, Class};
use super::{KEYWORDS, Parsed, Parser, further};
use crate::rego::ast::{Callee, Kind, Shape, Term};
use crate::rego::source::ModuleError;

/// Each sign, how tightly it binds, and its built-in.
const OPERATORS: [(&str, u8, &str); 13] = [
    ("==", 0, "equal"),
    ("!=", 0, "neq"),
    ("<", 0, "lt"),
    ("<=", 0, "lte"),
    (">", 0, "gt"),
    (">=", 0, "gte"),
    ("|", 1, "or"),
    ("&", 2, "and"),
    ("+", 3, "plus"),
    ("-", 3, "minus"),
    ("*", 4, "mul"),
    ("/", 4, "div"),
    ("%", 4, "rem"),
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Term> {
        self.membership(false)
    }

    /// `takes_key` says that a comma cannot end the expression, so that it may be `key, value in collection`.
    pub(super) fn membership(&mut self, takes_key: bool) -> Parsed<Term> {
        let left = self.infix(0, true)?;
        self.membership_of(left, takes_key)
    }

    fn membership_of(&mut self, mut left: Term, takes_key: bool) -> Parsed<Term> {
        let depth = self.depth;
        if takes_key && self.future.contains(&"in") && self.eat(",")? {
            let value = self.infix(0, true)?;
            self.expect("in")?;
            left = operation("internal.member_3", vec![left, value, self.infix(0, true)?]);
        }
        while self.eat("in")? {
            self.deeper()?;
            left = operation("internal.member_2", vec![left, self.infix(0, true)?]);
        }
        self.depth = depth;
        Ok(left)
    }

    /// Operators that bind at least so tightly. Without `takes_bar`, a `|` ends it, as it ends a comprehension's head.
    pub(super) fn infix(&mut self, tightness: u8, takes_bar: bool) -> Parsed<Term> {
        let left = self.operand()?;
        self.infix_after(left, tightness, takes_bar)
    }

    fn infix_after(&mut self, mut left: Term, tightness: u8, takes_bar: bool) -> Parsed<Term> {
        let depth = self.depth;
        while let Some((sign, own, name)) = OPERATORS.into_iter().find(|(sign, ..)| self.sees(sign))
            && own >= tightness
            && (takes_bar || sign != "|")
        {
            self.deeper()?;
            self.advance()?;
            left = operation(name, vec![left, self.infix(own + 1, takes_bar)?]);
        }
        self.depth = depth;
        Ok(left)
    }

    /// A term with its keys and calls.
    pub(super) fn operand(&mut self) -> Parsed<Term> {
        let depth = self.depth;
        self.deeper()?;
        let first = self.primary()?;
        let mut term = self.keys(first)?;
        if self.touches("(") {
            let name = term.dotted().ok_or_else(|| lex::syntax(term.span.clone(), "a function has a constant name"))?;
            self.advance()?;
            let arguments = self.list(")")?;
            let kind = if name == ["set"] && arguments.is_empty() {
                Kind::Set(arguments)
            } else {
                Kind::Call(Callee::Named(name), arguments)
            };
            term = self.keys(Term { span: term.span.start..self.end, kind })?;
        }
        self.depth = depth;
        Ok(term)
    }

    /// The keys that follow a term with no space between.
    pub(super) fn keys(&mut self, head: Term) -> Parsed<Term> {
        let mut keys = Vec::new();
        loop {
            if self.touches(".") {
                self.advance()?;
                keys.push(Term { span: self.token.span.clone(), kind: Kind::Text(self.word()?) });
            } else if self.touches("[") {
                self.advance()?;
                keys.push(self.membership(true)?);
                self.expect("]")?;
            } else if keys.is_empty() {
                return Ok(head);
            } else {
                return Ok(Term { span: head.span.start..self.end, kind: Kind::Ref(Box::new(head), keys) });
            }
        }
    }

    pub(super) fn name(&mut self) -> Parsed<Term> {
        let word = self.written();
        // `contains` is a built-in too, and a keyword may start a path.
        let is_used = self.text.get(self.token.span.end..).is_some_and(|after| after.starts_with(['(', '.']));
        if (KEYWORDS.contains(&word) || word == "some" || self.future.contains(&word)) && !is_used {
            return Err(self.unexpected("an expression"));
        }
        Ok(Term { span: self.token.span.clone(), kind: Kind::Name(self.word()?) })
    }

    fn primary(&mut self) -> Parsed<Term> {
        let (start, written) = (self.token.span.start, self.written());
        let scalar = match (&self.token.class, written) {
            (Class::Text(text), _) => Some(Kind::Text(text.clone())),
            (Class::Number, _) => Some(Kind::Number(written.into())),
            (_, "null") => Some(Kind::Null),
            (_, "true" | "false") => Some(Kind::Bool(written == "true")),
            (Class::Word, _) => return self.name(),
            (_, "$\"" | "$`") => return self.interpolation(),
            (_, "(" | "[" | "{" | "-") => None,
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance()?;
        let kind = match (scalar, written) {
            (Some(kind), _) => kind,
            (_, "[") => self.collection(Shape::Array, "]")?,
            (_, "{") => self.collection(Shape::Set, "}")?,
            (_, "(") => {
                let inner = self.membership(true)?;
                self.expect(")")?;
                inner.kind
            }
            _ => match self.operand()? {
                Term { kind: Kind::Number(digits), .. } if !digits.starts_with('-') => {
                    Kind::Number(format!("-{digits}"))
                }
                other => {
                    operation("minus", vec![Term { span: start..start + 1, kind: Kind::Number("0".into()) }, other])
                        .kind
                }
            },
        };
        Ok(Term { span: start..self.end, kind })
    }

    /// Expressions with commas between them, up to and with `closer`.
    pub(super) fn list(&mut self, closer: &str) -> Parsed<Vec<Term>> {
        let mut items = Vec::new();
        while !self.eat(closer)? {
            items.push(self.expression()?);
            self.separator(closer)?;
        }
        Ok(items)
    }

    fn separator(&mut self, closer: &str) -> Parsed<()> {
        if self.sees(closer) || self.eat(",")? { Ok(()) } else { Err(self.unexpected(&format!("`,` or `{closer}`"))) }
    }

    /// What follows an opening bracket or brace. The latter may turn out to open an object.
    fn collection(&mut self, mut shape: Shape, closer: &str) -> Parsed<Kind> {
        if self.eat(closer)? {
            return Ok(if shape == Shape::Array { Kind::Array(Vec::new()) } else { Kind::Object(Vec::new()) });
        }
        let mut items = Vec::new();
        let mut last = self.infix(0, false)?;
        if shape == Shape::Set && self.eat(":")? {
            shape = Shape::Object;
            items.push(std::mem::replace(&mut last, self.infix(0, false)?));
        }
        if !self.sees("|") {
            return self.members(shape, items, last, closer);
        }
        let body = self.attempt(|parser| parser.advance().and_then(|()| parser.body(closer)));
        match body {
            Ok(body) => Ok(Kind::Comprehension(shape, items.into_iter().chain([last]).collect(), body)),
            Err::<_, ModuleError>(first) => self.members(shape, items, last, closer).map_err(further(first)),
        }
    }

    /// The rest of a collection, of whose `last` item so far only the start may have been read.
    fn members(&mut self, shape: Shape, mut items: Vec<Term>, last: Term, closer: &str) -> Parsed<Kind> {
        let last = self.infix_after(last, 0, true)?;
        items.push(self.membership_of(last, false)?);
        self.separator(closer)?;
        while !self.eat(closer)? {
            if shape == Shape::Object {
                items.push(self.expression()?);
                self.expect(":")?;
            }
            items.push(self.expression()?);
            self.separator(closer)?;
        }
        Ok(match shape {
            Shape::Array => Kind::Array(items),
            Shape::Set => Kind::Set(items),
            Shape::Object => Kind::Object(items),
        })
    }

    /// `$"a {b}"`. Each expression becomes the set of its values, since it may be undefined.
    fn interpolation(&mut self) -> Parsed<Term> {
        let (start, mut from) = (self.token.span.start, self.token.span.end);
        let quote = if self.sees("$`") { b'`' } else { b'"' };
        let mut parts = Vec::new();
        loop {
            let (text, end) = lex::piece(self.text, from, quote, true)?;
            parts.push(Term { span: from..end, kind: Kind::Text(text) });
            self.resume(end + 1)?;
            if self.text.as_bytes().get(end) == Some(&quote) {
                return Ok(operation(
                    "internal.template_string",
                    vec![Term { span: start..self.end, kind: Kind::Array(parts) }],
                ));
            }
            let inner = self.membership(true)?;
            if !self.sees("}") {
                return Err(self.unexpected("`}`"));
            }
            from = self.token.span.end;
            parts.push(Term {
                span: inner.span.clone(),
                kind: Kind::Comprehension(Shape::Set, vec![inner], Vec::new()),
            });
        }
    }
}

fn operation(name: &'static str, operands: Vec<Term>) -> Term {
    let start = operands.first().map_or(0, |first| first.span.start);
    let end = operands.last().map_or(0, |last| last.span.end);
    Term { span: start..end, kind: Kind::Call(Callee::Operator(name), operands) }
}
