//! Lowers what the API server calls attributes: names, selections, indexing, `has` and `?:`.
//!
//! An attribute costs a unit of its own, beside its steps, but only when it is evaluated as an expression. As the start
//! of a longer attribute, as a key, or as a branch of `?:`, it is merely resolved, and that unit is not charged.

use celadmit::__private::Value;

use super::Lowering;
use super::initializers::Access;
use super::ir::{End, Input, Key, Node, Path, Step};
use crate::check::constants::fold;
use crate::check::variables::as_variables;
use crate::crd::escape::unescape;
use crate::functions::Type;
use crate::parse::ast::{Expr, ExprKind};

pub(super) struct Attribute<'a> {
    resolved: Node<'a>,
    /// What evaluating it costs beyond resolving it: one, none for `?:`, and one less for `has`.
    own_cost: i8,
}

impl<'a> Attribute<'a> {
    pub fn evaluated(self) -> Node<'a> {
        match self.own_cost {
            0 => self.resolved,
            1.. => Node::Charged(Box::new(self.resolved), 1),
            ..0 => Node::Refunded(Box::new(self.resolved)),
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    /// Any expression as an attribute; one that is none is evaluated, and becomes the base of a new one.
    pub(super) fn attribute(&mut self, expr: &Expr, evaluated: bool) -> Attribute<'a> {
        let named = |resolved| Attribute { resolved, own_cost: 1 };
        let Attribute { resolved, own_cost } = match &expr.kind {
            ExprKind::Ident(name) if fold(self.cx, self.checked, expr).is_none() => named(self.name(name)),
            ExprKind::Select { operand, field, optional } => self.step(operand, Key::Field(field.clone()), *optional),
            ExprKind::Index { operand, key, optional } => {
                let key = self.key(key);
                self.step(operand, key, *optional)
            }
            ExprKind::Has { operand, field } => self.has(operand, field, evaluated),
            ExprKind::Conditional { condition, then, otherwise } => {
                let parts = [self.node(condition), self.resolved(then), self.resolved(otherwise)];
                Attribute { resolved: Node::Conditional(Box::new(parts)), own_cost: 0 }
            }
            ExprKind::OptMap { target, variable, body, flat } => {
                let target = self.node(target);
                self.locals.push(variable.clone());
                let operands = Box::new([target, self.node(body)]);
                self.locals.pop();
                Attribute { resolved: Node::OptMap { operands, local: variable.clone(), flat: *flat }, own_cost: 0 }
            }
            _ => return named(self.node(expr)),
        };
        Attribute { resolved: self.probe(expr, resolved), own_cost }
    }

    fn resolved(&mut self, expr: &Expr) -> Node<'a> {
        self.attribute(expr, false).resolved
    }

    fn name(&self, name: &str) -> Node<'a> {
        if self.locals.iter().any(|local| local == name) {
            return Node::Local(name.into());
        }
        Node::Input(match name {
            "object" | "self" => Input::Object,
            "oldObject" | "oldSelf" => Input::OldObject,
            // Kyverno has no params, so its `exceptions` takes their place.
            "params" | "exceptions" => Input::Params,
            "request" => Input::Request,
            "namespaceObject" => Input::Namespace,
            "authorizer" => Input::Authorizer,
            "authorizer.requestResource" => Input::RequestResource,
            _ => return Node::Constant(Value::Error(self.cx.fault(format_args!("no such attribute(s): {name}")))),
        })
    }

    /// The position of a variable. Of two with one name, the last wins everywhere.
    ///
    /// The API server looks a variable up as if its name were escaped like a CRD's field, though it never escapes one. So a
    /// name with `__word__` in it is not found, unless another is named by what `__underscores__` stands for.
    fn position(&self, name: &str) -> Option<usize> {
        let name = unescape(name)?;
        self.variables.iter().rposition(|variable| variable.name == name)
    }

    /// `variables[key]`, with the unit of that step.
    fn variable(&self, key: Key<'a>, cost: u64) -> Node<'a> {
        let variable = match key {
            Key::Field(name) => self.position(&name).map_or_else(
                || Node::Constant(Value::Error(self.cx.fault(format_args!("no such key: {name}")))),
                Node::Variable,
            ),
            Key::Computed { key, .. } => Node::NamedVariable(Box::new(key)),
        };
        Node::Charged(Box::new(variable), cost + 1)
    }

    fn key(&mut self, key: &Expr) -> Key<'a> {
        match self.resolved(key) {
            Node::Constant(Value::Str(name, _)) => Key::Field(name.into()),
            key => Key::Computed { decoded: is_decoded(&key), key },
        }
    }

    /// The property that a rule means, if it writes that with an escape. A map's keys are never escaped. What `dyn` hides
    /// is taken for an object.
    fn escaped_property(&self, operand: &Expr, written: &str) -> Option<String> {
        let container = match self.checked.type_of(operand) {
            Type::Optional(inner) => inner,
            other => other,
        };
        let is_object = self.is_rule && matches!(container, Type::Custom(_) | Type::Dyn);
        (is_object && !self.is_stored(operand)).then(|| unescape(written)).flatten().filter(|name| name != written)
    }

    /// Whether it is part of an optional `oldSelf`, which the API server reads with no schema, and so with no escapes.
    fn is_stored(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Ident(name) => name == "oldSelf" && matches!(self.checked.type_of(expr), Type::Optional(_)),
            ExprKind::Select { operand, .. } | ExprKind::Index { operand, .. } => self.is_stored(operand),
            ExprKind::Call { function, target: Some(target), .. } => function == "value" && self.is_stored(target),
            _ => false,
        }
    }

    fn step(&mut self, operand: &Expr, key: Key<'a>, optional: bool) -> Attribute<'a> {
        let step = match key {
            Key::Field(written) if let Some(name) = self.escaped_property(operand, &written) => {
                Step { key: Key::Field(name), escaped: Some(written), optional }
            }
            key => Step { key, escaped: None, optional },
        };
        if let Some(cost) = as_variables(self.checked, operand) {
            let base = match &step.key {
                Key::Field(name) if step.optional && self.position(name).is_none() => {
                    let none = Node::Charged(Box::new(Node::Constant(Value::Optional(None))), cost);
                    return Attribute { resolved: none, own_cost: 1 };
                }
                _ => self.variable(step.key, cost),
            };
            let path = Path { within: true, optional: step.optional, ..path_from(base) };
            return Attribute { resolved: Node::Path(Box::new(path)), own_cost: 1 };
        }
        let Attribute { resolved, own_cost } = self.attribute(operand, false);
        let resolved = match &step.key {
            Key::Field(name) => {
                self.holder(operand, resolved, name, if step.optional { Access::Optional } else { Access::Plain })
            }
            Key::Computed { .. } => resolved,
        };
        Attribute { resolved: extend(resolved, step), own_cost }
    }

    fn has(&mut self, operand: &Expr, field: &str, evaluated: bool) -> Attribute<'a> {
        if let Some(cost) = as_variables(self.checked, operand) {
            let found = (self.position(field))
                .map_or(Node::Constant(Value::Bool(false)), |at| Node::Succeeds(Box::new(Node::Variable(at))));
            return Attribute { resolved: Node::Charged(Box::new(found), cost + 1), own_cost: 0 };
        }
        let Attribute { resolved, own_cost } = self.attribute(operand, false);
        let resolved = self.holder(operand, resolved, field, Access::Has);
        let unconverted = !evaluated && matches!(self.checked.type_of(operand), Type::Optional(_));
        let name = self.escaped_property(operand, field).unwrap_or_else(|| field.into());
        let end = if unconverted { End::HasUnconverted(name) } else { End::Has(name) };
        Attribute { resolved: Node::Path(Box::new(Path { end, ..path_from(resolved) })), own_cost: own_cost - 1 }
    }
}

/// The chain that a node is, or a new one that starts at it.
fn path_from(node: Node<'_>) -> Path<'_> {
    match node {
        Node::Path(path) if matches!(path.end, End::Value) => *path,
        base => {
            // A probe cuts a chain in two, but a variable is still its middle.
            let is_variable =
                |node: &Node<'_>| matches!(node, Node::Path(it) if it.within && !it.optional && it.steps.is_empty());
            let within = matches!(&base, Node::Probe(_, inner) if is_variable(inner));
            Path { base, within, optional: false, steps: Vec::new(), end: End::Value }
        }
    }
}

fn extend<'a>(node: Node<'a>, step: Step<'a>) -> Node<'a> {
    match node {
        // The API server adds the step to both branches. Doing so for a computed key too could double code without end.
        Node::Conditional(parts) if matches!(step.key, Key::Field(_)) => {
            let [condition, then, otherwise] = *parts;
            Node::Conditional(Box::new([condition, extend(then, step.clone()), extend(otherwise, step)]))
        }
        node => {
            let mut path = path_from(node);
            path.steps.push(step);
            Node::Path(Box::new(path))
        }
    }
}

/// Whether Go still holds the node's value as it was decoded: it converts at the first step that is no field.
fn is_decoded(node: &Node<'_>) -> bool {
    match node {
        Node::Input(_) => true,
        Node::Path(path) => is_decoded(&path.base) && path.steps.iter().all(|step| matches!(step.key, Key::Field(_))),
        _ => false,
    }
}
