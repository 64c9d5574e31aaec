//! The state of the walk, and the subexpressions that it visits.

use std::cell::{Cell, OnceCell};

use celadmit::__private::{Context, Value};

use super::Source;
use super::finding::Finding;
use crate::parse::ast::{Expr, ExprKind};

/// Variables that each use the one before twice would otherwise take exponential time.
const MAX_VISITS: usize = 20_000;
/// Variables can nest deeper than one expression may.
const MAX_DEPTH: usize = 100;

pub(super) struct Tracer<'t, 'a> {
    pub cx: &'t Context<'a>,
    /// Whether the failure is an error. An operand that is an error then outweighs the others.
    pub is_error: bool,
    /// Whether each operand that would decide a `&&` or `||` is blamed, and not only the first.
    pub blames_every_clause: bool,
    variables: &'static [Option<Source>],
    visits: Cell<usize>,
    depth: Cell<usize>,
}

/// A subexpression in one round of each loop around it.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub source: &'static Source,
    pub expr: &'static Expr,
    /// The innermost local.
    pub scope: Option<&'a Local<'a>>,
}

/// A variable of a loop, of `optMap` or of `cel.bind`, and where its value comes from.
#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    pub name: &'static str,
    pub value: &'a Value<'a>,
    /// The macro that binds it.
    pub binder: &'static Expr,
    /// What that runs over.
    pub range: Term<'a>,
    /// The index or key of the round; `None` if it is no loop's.
    pub step: Option<Value<'a>>,
    /// Whether it is that index or key itself.
    pub is_step: bool,
    /// The path of the field that it is, once that has been looked for.
    pub field: &'a OnceCell<Option<&'a str>>,
    pub outer: Option<&'a Local<'a>>,
}

impl<'t, 'a> Tracer<'t, 'a> {
    pub fn new(
        cx: &'t Context<'a>,
        variables: &'static [Option<Source>],
        is_error: bool,
        blames_every_clause: bool,
    ) -> Self {
        Tracer { cx, is_error, blames_every_clause, variables, visits: Cell::new(0), depth: Cell::new(0) }
    }

    /// Takes one step down, which counts as so many visits. Past a limit, nothing more is found.
    pub fn visit(&self, visits: usize, walk: impl FnOnce() -> Option<Finding<'a>>) -> Finding<'a> {
        self.visits.update(|so_far| so_far + visits);
        if self.visits.get() > MAX_VISITS || self.depth.get() >= MAX_DEPTH {
            return Finding::default();
        }
        self.depth.update(|depth| depth + 1);
        let finding = walk();
        self.depth.update(|depth| depth - 1);
        finding.unwrap_or_default()
    }

    /// The name and value of the object whose fields are reported. A DELETE has only the old one.
    pub fn subject(&self) -> (&'static str, &'a Value<'a>) {
        match self.cx.object() {
            Value::Null => ("oldObject", self.cx.old_object()),
            object => ("object", object),
        }
    }

    /// The body with its variable bound, if the term is a `cel.bind`.
    pub fn bound(&self, term: Term<'a>) -> Option<Term<'a>> {
        let ExprKind::Bind { target, variable, body } = &term.expr.kind else { return None };
        let range = term.at(target);
        Some(term.at(body).holding(self.cx, term.expr, variable, range, range.value(self.cx)?))
    }

    /// The definition of the variable, if the term is `variables.name`.
    pub fn variable(&self, term: Term<'a>) -> Option<Term<'a>> {
        let (operand, name) = match &term.expr.kind {
            ExprKind::Select { operand, field, .. } => (operand, field.as_str()),
            ExprKind::Index { operand, key, .. } => (operand, term.at(key).constant()?.as_str()?),
            _ => return None,
        };
        if !matches!(&operand.kind, ExprKind::Ident(it) if it == "variables") || term.local("variables").is_some() {
            return None;
        }
        self.variables.iter().flatten().find(|source| source.variable == Some(name)).map(Term::root)
    }
}

impl<'a> Term<'a> {
    pub fn root(source: &'static Source) -> Self {
        Term { source, expr: &source.syntax, scope: None }
    }

    /// Another subexpression in the same rounds.
    pub fn at(self, expr: &'static Expr) -> Self {
        Term { expr, ..self }
    }

    pub fn children(self) -> impl Iterator<Item = Term<'a>> {
        self.expr.children().into_iter().map(move |child| self.at(child))
    }

    pub fn binding(self, cx: &Context<'a>, local: Local<'a>) -> Self {
        Term { scope: Some(cx.arena().alloc(Local { outer: self.scope, ..local })), ..self }
    }

    /// With a variable that stands for `range` itself, or for what that optional holds.
    pub fn holding(
        self,
        cx: &Context<'a>,
        binder: &'static Expr,
        name: &'static str,
        range: Term<'a>,
        value: &'a Value<'a>,
    ) -> Self {
        let field = cx.arena().alloc(OnceCell::new());
        self.binding(cx, Local { name, value, binder, range, step: None, is_step: false, field, outer: None })
    }

    /// Innermost first.
    pub fn locals(self) -> impl Iterator<Item = &'a Local<'a>> {
        std::iter::successors(self.scope, |local| local.outer)
    }

    pub fn local(self, name: &str) -> Option<&'a Local<'a>> {
        self.locals().find(|local| local.name == name)
    }

    pub fn constant(self) -> Option<&'a Value<'a>> {
        self.source.constant(self.expr.id)
    }

    /// `None` once the explanation has cost too much.
    pub fn value(self, cx: &Context<'a>) -> Option<&'a Value<'a>> {
        self.source.evaluate(cx, self.expr.id, |name| self.local(name).map(|local| local.value))
    }

    /// The name of the function or operator that it calls.
    pub fn function(self) -> Option<&'static str> {
        if let ExprKind::Call { function, .. } = &self.expr.kind { Some(function) } else { None }
    }
}
