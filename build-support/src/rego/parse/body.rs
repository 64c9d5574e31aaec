//! Bodies, and the expressions that make them up.

use super::lex::syntax;
use super::{Parsed, Parser};
use crate::rego::ast::{Iteration, Kind, Literal, Statement, Term};

impl Parser<'_> {
    pub(super) fn braced_body(&mut self) -> Parsed<Vec<Literal>> {
        self.expect("{")?;
        self.body("}")
    }

    /// Up to and with its `closer`.
    pub(super) fn body(&mut self, closer: &str) -> Parsed<Vec<Literal>> {
        self.deeper()?;
        let mut literals = vec![self.literal()?];
        loop {
            let is_parted = self.eat(";")? || self.token.starts_line;
            if self.eat(closer)? {
                self.depth -= 1;
                return Ok(literals);
            } else if !is_parted {
                return Err(self.unexpected(&format!("a new line, `;` or `{closer}`")));
            }
            literals.push(self.literal()?);
        }
    }

    pub(super) fn literal(&mut self) -> Parsed<Literal> {
        let is_negated = self.eat("not")?;
        let statement = if !is_negated && self.eat("some")? {
            self.some()?
        } else if !is_negated && self.eat("every")? {
            let patterns = self.patterns()?;
            Statement::Every(self.iteration(patterns)?, self.braced_body()?)
        } else {
            let left = self.membership(true)?;
            match (self.eat("=")?, self.eat(":=")?) {
                (false, false) => Statement::Holds(left),
                (true, false) => Statement::Unify(left, self.membership(true)?),
                (false, true) if !is_negated => Statement::Assign(left, self.membership(true)?),
                (false, true) => return Err(syntax(left.span, "cannot assign vars inside negated expression")),
                (true, true) => return Err(syntax(self.end - 2..self.end, "expected an expression, not `:=`")),
            }
        };
        let mut with = Vec::new();
        while self.eat("with")? {
            let target = self.operand()?;
            self.expect("as")?;
            with.push((target, self.expression()?));
        }
        Ok(Literal { is_negated, statement, with })
    }

    fn some(&mut self) -> Parsed<Statement> {
        let patterns = self.patterns()?;
        if self.sees("in") {
            return self.iteration(patterns).map(Statement::SomeIn);
        }
        match patterns.iter().find(|pattern| !matches!(pattern.kind, Kind::Name(_))) {
            Some(other) => Err(syntax(other.span.clone(), "`some` declares variables, or goes on with `in`")),
            None => Ok(Statement::Declare(patterns)),
        }
    }

    fn patterns(&mut self) -> Parsed<Vec<Term>> {
        let mut patterns = vec![self.operand()?];
        while self.eat(",")? {
            patterns.push(self.operand()?);
        }
        Ok(patterns)
    }

    fn iteration(&mut self, mut patterns: Vec<Term>) -> Parsed<Iteration> {
        let (Some(value), key, None) = (patterns.pop(), patterns.pop(), patterns.pop()) else {
            return Err(syntax(self.token.span.clone(), "at most a key and a value come before `in`"));
        };
        self.expect("in")?;
        Ok(Iteration { key, value, domain: self.infix(0, true)? })
    }
}
