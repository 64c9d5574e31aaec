//! The API server's type check. It decides what is refused, and which overloads a call may run and so what it costs.
//!
//! An expression's check stops at its first mistake, since what follows is mostly an echo of it.

mod calls;
mod environment;
mod extensions;
mod format;
mod inference;
mod initializers;
mod literals;
mod loops;
mod objects;
mod operators;
#[cfg(test)]
mod tests;
mod unresolved;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use self::environment::{Environment, Section};
use self::inference::Inference;
pub(crate) use self::objects::VARIABLES;
use super::checked::Checked;
use crate::functions::{Overload, Type};
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, NodeId};

/// Each step of `x.map(a, {a: a}).map(a, {a: a})…` doubles its type, so the size of one needs a bound.
const MAX_TYPE_SIZE: usize = 2_000;

/// Why an expression is not accepted.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    ExprError(ExprError),
    /// Kyverno would accept it, but celadmit cannot run it.
    Unsupported(ExprError),
    /// It uses a variable that was itself refused.
    AlreadyReported,
}

impl From<ExprError> for Refusal {
    fn from(mistake: ExprError) -> Refusal {
        Refusal::ExprError(mistake)
    }
}

/// Checks one expression, and resolves its names and overloads.
pub(crate) fn check(mut expr: Expr, section: Section, environment: &Environment) -> Result<Checked, Refusal> {
    let mut checker = Checker {
        environment,
        section,
        inference: Inference::default(),
        locals: Vec::new(),
        types: HashMap::new(),
        overloads: HashMap::new(),
    };
    checker.node(&mut expr)?;
    let Checker { inference, mut types, overloads, .. } = checker;
    for ty in types.values_mut() {
        if inference.is_larger_than(ty, MAX_TYPE_SIZE) {
            return Err(too_large(&expr.span).into());
        }
        *ty = inference.conclude(ty);
    }
    let checked = Checked { expr, types, overloads, compile_error: None };
    literals::check_homogeneous(&checked, &checked.expr)?;
    format::check_calls(&checked, &checked.expr)?;
    if !environment.is_template {
        section.check_result(checked.type_of(&checked.expr), &checked.expr.span)?;
    }
    Ok(checked)
}

fn too_large(span: &Range<usize>) -> ExprError {
    ExprError::new(span, "the type of this expression is too large to check").help("wrap a part of it in `dyn(...)`")
}

struct Checker<'a> {
    environment: &'a Environment,
    section: Section,
    inference: Inference,
    /// The variables of the enclosing macros, innermost last.
    locals: Vec<(String, Type)>,
    types: HashMap<NodeId, Type>,
    overloads: HashMap<NodeId, Vec<&'static Overload>>,
}

impl Checker<'_> {
    fn node(&mut self, expr: &mut Expr) -> Result<Type, Refusal> {
        if self.environment.is_kyverno() {
            self.expand(expr)?;
        }
        self.resolve_name(expr);
        let token = &expr.token;
        let ty = match &mut expr.kind {
            ExprKind::Literal(literal) => literals::scalar_type(literal),
            ExprKind::Ident(name) => self.identifier(name, token)?,
            ExprKind::Select { operand, field, optional } => {
                let selected = self.select(operand, field, *optional, token)?;
                if *optional {
                    self.refuse_presence(operand, field, token)?;
                }
                selected
            }
            ExprKind::Has { operand, field } => {
                // The tree keeps no position for the field, but it is known unless there is space around it.
                let name = operand.span.end + 1..operand.span.end + 1 + field.len();
                let in_rule = matches!(self.section, Section::Rule | Section::RuleMessage);
                let span = if in_rule && name.end + 1 == expr.span.end { &name } else { token };
                self.select(operand, field, false, span)?;
                self.refuse_presence(operand, field, token).map(|()| Type::Bool)?
            }
            ExprKind::Index { operand, key, optional } => self.index(operand, key, *optional)?,
            ExprKind::And(left, right) => self.logical(left, right, "an operand of `&&`")?,
            ExprKind::Or(left, right) => self.logical(left, right, "an operand of `||`")?,
            ExprKind::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise)?,
            ExprKind::Call { function, target, args } => self.call(expr.id, token, function, target, args)?,
            ExprKind::List(items) => self.list(items)?,
            ExprKind::Map(entries) => self.map(entries)?,
            ExprKind::Object { type_name, fields } => self.initializer(type_name, fields, token)?,
            ExprKind::Loop(each) => self.comprehension(expr.id, token, each)?,
            ExprKind::OptMap { target, variable, body, flat } => self.optional_map(target, variable, body, *flat)?,
            ExprKind::Bind { target, variable, body } => self.bind(target, variable, body)?,
        };
        if self.inference.is_larger_than(&ty, MAX_TYPE_SIZE) {
            return Err(too_large(&expr.span).into());
        }
        self.types.insert(expr.id, ty.clone());
        Ok(ty)
    }

    /// Makes one identifier of a declared dotted name. It wins even over a macro's variable named as its first part.
    fn resolve_name(&self, expr: &mut Expr) {
        if let Some(name) = expr.qualified_name()
            && (matches!(expr.kind, ExprKind::Ident(_)) || self.lookup(&name).is_some())
        {
            expr.kind = ExprKind::Ident(name);
            expr.token = expr.span.clone();
        }
    }

    fn lookup(&self, name: &str) -> Option<Type> {
        match self.locals.iter().rfind(|local| local.0 == name) {
            Some((_, ty)) => Some(ty.clone()),
            None => self.environment.global(name, self.section),
        }
    }

    fn identifier(&self, name: &str, span: &Range<usize>) -> Result<Type, ExprError> {
        self.lookup(name).ok_or_else(|| {
            let locals: Vec<_> = self.locals.iter().map(|local| local.0.as_str()).collect();
            self.environment.undeclared(name, span, self.section, &locals)
        })
    }

    /// Refuses `expr`, which `role` describes, unless its type can be `bool`.
    fn require_bool(&mut self, expr: &Expr, ty: &Type, role: &str) -> Result<(), ExprError> {
        if self.inference.unify(ty, &Type::Bool) {
            return Ok(());
        }
        Err(self.wrong_type(expr, ty, &format!("{role} must be a `bool`")))
    }

    fn wrong_type(&self, expr: &Expr, ty: &Type, rule: &str) -> ExprError {
        ExprError::new(&expr.span, format!("{rule}, but this is `{}`", self.inference.conclude(ty)))
    }
}
