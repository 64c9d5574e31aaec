//! Follows the shapes of values through one expression, for one kind.

use std::ops::Range;
use std::rc::Rc;

use super::findings::{Fault, Findings, Outcome, Role};
use super::shape::{Constant, Form, Shape};
use super::{access, calls};
use crate::check::checked::Checked;
use crate::functions::{Overload, Type};
use crate::parse::ast::{Expr, ExprKind, Item, Literal, Loop, LoopKind};

/// What the names in a policy's expressions stand for, for one kind.
pub(super) struct Scope<'a> {
    /// `None` for a kind without a schema.
    pub kind: Option<&'a str>,
    pub resource: Option<&'a str>,
    pub object: Shape,
    pub params: Shape,
    pub namespace: Shape,
    /// Those declared so far.
    pub variables: Vec<(&'a str, Shape)>,
}

/// The shape of an expression's value. What works in it and what does not goes to `findings`.
pub(super) fn shape_of<'a>(text: &str, checked: &Checked, scope: &Scope<'a>, findings: &mut Findings<'a>) -> Shape {
    Walk { text, checked, scope, findings, locals: Vec::new(), unrolling: false }.shape(&checked.expr)
}

struct Walk<'w, 'a> {
    text: &'w str,
    checked: &'w Checked,
    scope: &'w Scope<'a>,
    findings: &'w mut Findings<'a>,
    /// The variables of the enclosing macros, innermost last.
    locals: Vec<(&'w str, Shape)>,
    /// Whether an enclosing loop is being walked once for each element. Nesting that would take exponential time.
    unrolling: bool,
}

impl<'w> Walk<'w, '_> {
    fn shape(&mut self, expr: &'w Expr) -> Shape {
        match &expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => Shape::bool(Some(*value)),
            ExprKind::Literal(Literal::String(text)) => Shape::string(text),
            ExprKind::Literal(_) => self.declared(expr),
            ExprKind::Ident(name) => self.ident(expr, name),
            ExprKind::Select { operand, field, optional } => {
                let outcome: Outcome = self.select(expr, operand, field);
                self.record(expr, Role::Value, &expr.token, if *optional { outcome.optional() } else { outcome })
            }
            ExprKind::Has { operand, field } => {
                let outcome: Outcome = self.select(expr, operand, field);
                self.record(expr, Role::Value, &self.name_after(operand, field), outcome.giving(Shape::bool(None)))
            }
            ExprKind::Index { operand, key, optional } => {
                let outcome: Outcome = access::index(&self.shape(operand), &self.shape(key));
                self.record(expr, Role::Value, &key.span, if *optional { outcome.optional() } else { outcome })
            }
            ExprKind::And(left, right) => self.logic(left, right, false),
            ExprKind::Or(left, right) => self.logic(left, right, true),
            ExprKind::Conditional { condition, then, otherwise } => match self.condition(condition) {
                Some(truth) => self.shape(if truth { then } else { otherwise }),
                None => self.shape(then).or(self.shape(otherwise)),
            },
            ExprKind::Call { function, target, args } => self.call(expr, function, target.as_deref(), args),
            ExprKind::List(items) => calls::list(&Vec::from_iter(items.iter().map(|item: &'w Item| self.item(item)))),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Loop(comprehension) => self.comprehension(comprehension),
            ExprKind::OptMap { target, variable, body, flat } => {
                let value: Shape = self.shape(target).unwrapped();
                self.locals.push((variable, value));
                let result: Shape = self.shape(body);
                self.locals.pop();
                Form::Optional(if *flat { result.unwrapped() } else { result }).into()
            }
        }
    }

    fn record(&mut self, node: &Expr, role: Role, underline: &Range<usize>, outcome: Outcome) -> Shape {
        self.findings.record(node, role, underline, self.scope.kind, outcome.verdict);
        outcome.shape
    }

    /// Where `has(operand.field)` names the field. The node's own token is `has`.
    fn name_after(&self, operand: &Expr, field: &str) -> Range<usize> {
        let rest: &str = self.text.get(operand.span.end..).unwrap_or_default();
        let start: usize = operand.span.end + rest.find(field).unwrap_or_default();
        start..start + field.len()
    }

    /// What the API server's checker knows of a node.
    fn declared(&self, expr: &Expr) -> Shape {
        Shape::of_static(self.checked.types.get(&expr.id).unwrap_or(&Type::Dyn), &|_: u32| Shape::any())
    }

    fn ident(&self, expr: &Expr, name: &str) -> Shape {
        if let Some(shape) = last_named(&self.locals, name) {
            return shape.clone();
        }
        match (name, self.checked.types.get(&expr.id)) {
            ("object" | "oldObject", _) => self.scope.object.clone(),
            ("params", _) => self.scope.params.clone(),
            ("namespaceObject", _) => self.scope.namespace.clone(),
            (_, Some(Type::Of(named))) => calls::type_value(calls::type_name(named)),
            _ => self.declared(expr),
        }
    }

    fn select(&mut self, expr: &Expr, operand: &'w Expr, field: &str) -> Outcome {
        let known: Option<Shape> = match (self.global_path(operand), field) {
            (Some(("variables", None)), _) => last_named(&self.scope.variables, field).cloned(),
            (Some(("object" | "oldObject", None) | ("request", Some("kind"))), "kind") => {
                self.scope.kind.map(Shape::string)
            }
            (Some(("request", Some("resource"))), "resource") => self.scope.resource.map(Shape::string),
            _ => None,
        };
        if let Some(shape) = known {
            return Outcome::sound(shape);
        }
        let shape: Shape = self.shape(operand);
        // The fields of `request` have types of their own.
        let is_declared: bool = matches!(self.checked.types.get(&operand.id), Some(Type::Object(_)));
        if is_declared && shape == Shape::any() {
            Outcome::sound(self.declared(expr).unwrapped())
        } else {
            access::select(&shape, field)
        }
    }

    /// The parts of `name` or `name.field`, unless a macro binds the name.
    fn global_path(&self, expr: &'w Expr) -> Option<(&'w str, Option<&'w str>)> {
        let (root, field): (&Expr, Option<&str>) = match &expr.kind {
            ExprKind::Select { operand, field, optional: false } => (operand, Some(field)),
            _ => (expr, None),
        };
        match &root.kind {
            ExprKind::Ident(name) if last_named(&self.locals, name).is_none() => Some((name, field)),
            _ => None,
        }
    }

    /// Checks that it can be a bool, and gives its value where this kind settles that.
    fn condition(&mut self, expr: &'w Expr) -> Option<bool> {
        let shape: Shape = self.shape(expr);
        let truth: Option<bool> = shape.truth();
        if !shape.is_absent() {
            let outcome: Outcome = if shape.may_be(&Type::Bool) {
                Outcome::sound(shape)
            } else {
                Outcome::faulty(Fault::mismatch(format!("a condition must be a bool, not {shape}"), None))
            };
            self.record(expr, Role::Condition, &expr.span, outcome);
        }
        truth
    }

    /// `&&` or `||`, which one operand settles by being `decisive`.
    fn logic(&mut self, left: &'w Expr, right: &'w Expr, decisive: bool) -> Shape {
        let first: Option<bool> = self.condition(left);
        if first == Some(decisive) {
            return Shape::bool(first);
        }
        Shape::bool(combine(first, self.condition(right), decisive))
    }

    fn call(&mut self, expr: &Expr, function: &str, target: Option<&'w Expr>, args: &'w [Expr]) -> Shape {
        let shapes: Vec<Shape> = target.into_iter().chain(args).map(|arg: &'w Expr| self.shape(arg)).collect();
        let overloads: &[&Overload] = self.checked.overloads.get(&expr.id).map_or(&[], Vec::as_slice);
        let underline: &Range<usize> = match args {
            [key, _] if function == "@in" => &key.span,
            _ => &expr.token,
        };
        self.record(expr, Role::Value, underline, calls::call(function, overloads, &shapes))
    }

    fn item(&mut self, item: &'w Item) -> Shape {
        let shape: Shape = self.shape(&item.value);
        if item.optional { shape.unwrapped() } else { shape }
    }

    fn map(&mut self, entries: &'w [(Expr, Item)]) -> Shape {
        let keys: Shape = entries.iter().map(|(key, _): &'w (Expr, Item)| self.shape(key).widened()).collect();
        let values: Shape = entries.iter().map(|(_, value): &'w (Expr, Item)| self.item(value).widened()).collect();
        Form::Map(keys, values).into()
    }

    fn comprehension(&mut self, comprehension: &'w Loop) -> Shape {
        let Loop { kind, range, variable, second_variable, filter, body } = comprehension;
        let over: Shape = self.shape(range);
        if let (LoopKind::All | LoopKind::Exists, Some(Constant::Strings(texts)), None, false) =
            (kind, over.constant(), second_variable, self.unrolling)
        {
            return self.unrolled(comprehension, texts);
        }

        let outcome: Outcome = access::first_variable(&over, second_variable.is_some());
        let first: Shape = self.record(range, Role::Range, &range.span, outcome);
        let depth: usize = self.locals.len();
        self.locals.push((variable, first.clone()));
        self.locals.extend(second_variable.as_deref().map(|second: &'w str| (second, access::values(&over))));
        let is_skipped: bool = filter.as_ref().is_some_and(|filter: &'w Expr| self.condition(filter) == Some(false));
        let result: Form = match kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne | LoopKind::Filter => {
                self.condition(body);
                if *kind == LoopKind::Filter { Form::List(first) } else { Form::Scalar(Type::Bool) }
            }
            LoopKind::SortBy => {
                self.shape(body);
                Form::List(first)
            }
            LoopKind::Map | LoopKind::TransformMap | LoopKind::TransformMapEntry => {
                let value: Shape = if is_skipped { Shape::never() } else { self.shape(body).widened() };
                match kind {
                    LoopKind::Map => Form::List(value),
                    LoopKind::TransformMap => Form::Map(first, value),
                    _ => Form::Map(Shape::any(), access::values(&value)),
                }
            }
        };
        self.locals.truncate(depth);
        result.into()
    }

    /// `all` or `exists` over known text, which is how policies write `['Job'].all(kind, object.kind != kind)`.
    fn unrolled(&mut self, comprehension: &'w Loop, texts: &[Rc<str>]) -> Shape {
        let decisive: bool = comprehension.kind == LoopKind::Exists;
        let mut truth: Option<bool> = Some(!decisive);
        self.unrolling = true;
        for text in texts {
            self.locals.push((&comprehension.variable, Shape::string(text)));
            truth = combine(truth, self.condition(&comprehension.body), decisive);
            self.locals.pop();
        }
        self.unrolling = false;
        Shape::bool(truth)
    }
}

/// `||` where `decisive` is true and `&&` where it is false, on values that may be unknown.
fn combine(left: Option<bool>, right: Option<bool>, decisive: bool) -> Option<bool> {
    if left == Some(decisive) || right == Some(decisive) { Some(decisive) } else { left.and(right) }
}

fn last_named<'s>(bound: &'s [(&str, Shape)], name: &str) -> Option<&'s Shape> {
    bound.iter().rfind(|(own, _): &&(&str, Shape)| *own == name).map(|(_, shape): &(&str, Shape)| shape)
}
