//! Rules: their heads, chained bodies and `else`.

use super::lex::{Class, syntax};
use super::{Parsed, Parser, further};
use crate::rego::ast::{Branch, Definition, Kind, Literal, Span, Term};

/// What may follow an expression that starts with a brace, on its line, and cannot follow a body.
const OPERATORS: [&str; 14] = ["=", ":=", "==", "!=", "<", "<=", ">", ">=", "|", "&", "-", "in", "[", "."];

impl Parser<'_> {
    /// A rule with chained bodies is one definition for each.
    pub(super) fn rule(&mut self) -> Parsed<Vec<Definition>> {
        let is_default = self.eat("default")?;
        let name = self.name()?;
        // In a head, unlike in a body, a space may follow the name.
        if !self.token.starts_line && (self.sees("[") || self.sees("(")) {
            self.end = self.token.span.start;
        }
        let head = self.keys(name.clone())?;
        let is_bracketed = self.text.get(head.span.clone()).is_some_and(|written| written.ends_with(']'));
        let mut keys = if let Kind::Ref(_, keys) = head.kind { keys } else { Vec::new() };
        let is_function = self.touches("(");
        let arguments = if self.eat_if(is_function, "(")? { self.list(")")? } else { Vec::new() };
        let mut contains = self.eat("contains")?;
        let mut value = if contains { Some(self.expression()?) } else { self.value()? };
        // In v0, `name[member]` adds to a set. With `if` it is an object's key, as in v1.
        if value.is_none() && !is_function && keys.len() == 1 && !self.sees("if") && (is_bracketed || self.sees("{")) {
            (contains, value) = (true, keys.pop());
            self.v0_rule.get_or_insert_with(|| head.span.clone());
        }
        let constant = keys.iter().take_while(|key| key.text().is_some()).count();
        let mut path = name.dotted().unwrap_or_default();
        path.extend(keys.drain(..constant).filter_map(|key| key.text().map(String::from)));
        let refuse = |message| Err(syntax(head.span.clone(), message));
        if is_function && (contains || !keys.is_empty()) {
            return refuse("a function has a constant name and one value");
        }
        let body = self.condition()?;
        if is_default && (body.is_some() || value.is_none() || contains || !keys.is_empty()) {
            return refuse("a default rule has a constant name, a value and no body");
        } else if body.is_none() && value.is_none() && !is_function {
            return Err(self.unexpected("a rule's value or body"));
        }
        let is_chained = body.is_some();
        let first = Branch { value: value.unwrap_or_else(|| truth(&head.span)), body: body.unwrap_or_default() };
        let mut all = vec![Definition {
            span: head.span.clone(),
            is_default,
            path,
            keys,
            arguments,
            contains,
            branches: vec![first.clone()],
        }];
        while let Some(last) = all.last_mut() {
            if self.sees("else") {
                if last.contains || last.is_default || !last.keys.is_empty() {
                    return Err(syntax(
                        self.token.span.clone(),
                        "`else` follows only a function, or a rule with one value",
                    ));
                }
                last.branches.push(self.otherwise()?);
            } else if is_chained && self.sees("{") {
                let branch = Branch { body: self.braced_body()?, value: first.value.clone() };
                let next = Definition { branches: vec![branch], ..last.clone() };
                all.push(next);
            } else {
                break;
            }
        }
        Ok(all)
    }

    fn eat_if(&mut self, condition: bool, sign: &str) -> Parsed<bool> {
        if condition { self.eat(sign) } else { Ok(false) }
    }

    fn value(&mut self) -> Parsed<Option<Term>> {
        (self.eat("=")? || self.eat(":=")?).then(|| self.expression()).transpose()
    }

    fn otherwise(&mut self) -> Parsed<Branch> {
        let span = self.token.span.clone();
        self.advance()?;
        let value = self.value()?.unwrap_or_else(|| truth(&span));
        Ok(Branch { value, body: self.condition()?.unwrap_or_default() })
    }

    fn condition(&mut self) -> Parsed<Option<Vec<Literal>>> {
        if !self.eat("if")? {
            if self.sees("{") {
                self.v0_rule.get_or_insert_with(|| self.token.span.clone());
            }
            return self.sees("{").then(|| self.braced_body()).transpose();
        } else if !self.sees("{") {
            return Ok(Some(vec![self.literal()?]));
        }
        let braced = self.attempt(|parser| {
            let body = parser.braced_body()?;
            let goes_on = parser.token.class != Class::End && OPERATORS.iter().any(|sign| parser.sees(sign));
            if goes_on { Err(parser.unexpected("a rule")) } else { Ok(body) }
        });
        braced.or_else(|first| Ok(vec![self.literal().map_err(further(first))?])).map(Some)
    }
}

fn truth(span: &Span) -> Term {
    Term { span: span.clone(), kind: Kind::Bool(true) }
}
