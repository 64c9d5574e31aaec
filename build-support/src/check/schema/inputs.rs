//! What `object`, `request` and the other inputs hold for one target, and when they are null.

use std::collections::HashMap;

use celadmit_manifest::schema::Schemas;

use super::Unit;
use super::facts::{Fact, Step, Symbol};
use super::findings::{Problem, Usage};
use super::logic::Cond;
use super::shape::Shape;
use super::targets::Target;
use super::value::{Attribute, Case, Null, Provenance, Term, Value};
use super::walk::Walk;
use crate::check::server::Section;
use crate::parse::ast::Expr;

pub(super) struct Inputs<'w, 'a> {
    pub target: &'w Target<'a>,
    pub schemas: &'w Schemas,
    pub params: &'w Shape,
    pub params_have_schema: bool,
    pub namespace: &'w Shape,
    pub variables: &'w HashMap<&'w str, Unit<'w>>,
    /// Whether a comparison with an impossible literal is taken to go either way.
    pub forgives_misses: bool,
    /// Whether `object` is as mutating admission sees it.
    pub is_mutating: bool,
    pub is_kyverno: bool,
}

impl Walk<'_, '_> {
    pub(super) fn input(&mut self, expr: &Expr, name: &str) -> Option<Value> {
        let target = self.inputs.target;
        let is_for_namespace = target.resource.is_some_and(|own| own.group.is_empty() && own.kind == "Namespace");
        let (name, shape, null) = match name {
            "object" => ("object", Shape::of_schema(&target.schema), self.operation_in(&["DELETE"])),
            "oldObject" => ("oldObject", Shape::of_schema(&target.schema), self.operation_in(&["CREATE", "CONNECT"])),
            // Kyverno shows a Namespace that exists to a request for that Namespace itself.
            "namespaceObject" if self.inputs.is_kyverno && is_for_namespace => {
                ("namespaceObject", self.inputs.namespace.clone(), self.operation_in(&["CREATE"]))
            }
            "namespaceObject" => {
                let is_null = (self.frame.unit.section == Section::MatchCondition && !self.inputs.is_kyverno)
                    || target.resource.is_some_and(|kind| !kind.namespaced);
                ("namespaceObject", self.inputs.namespace.clone(), Cond::of(is_null))
            }
            "params" => ("params", self.inputs.params.clone(), Cond::NEVER),
            "request" => ("request", Shape::any(), Cond::NEVER),
            "authorizer" | "authorizer.requestResource" if self.frame.unit.section == Section::AuditAnnotation => {
                self.mark(self.node_use(expr, Usage::Value), &expr.span, Cond::ALWAYS, Problem::Unbound);
                return None;
            }
            _ => return None,
        };
        let symbol = self.facts.symbol(Step::Input(name));
        let bound = Case::new(shape, Term::Symbol(symbol)).only(self.facts.logic.not(null));
        Some(vec![bound, Case::null(Null::Input(name)).only(null)])
    }

    /// Each operation of the target, under a condition that excludes the others.
    fn operations(&mut self) -> Vec<(&'static str, Cond)> {
        let operations = &self.inputs.target.operations;
        let mut rest = Cond::ALWAYS;
        let mut each: Vec<(&'static str, Cond)> = Vec::new();
        for operation in operations {
            let symbol = self.facts.symbol(Step::Input(operation));
            let chosen = if operations.last() == Some(operation) {
                Cond::ALWAYS
            } else {
                self.facts.holds(Fact::Chosen, symbol)
            };
            each.push((operation, self.facts.logic.and(rest, chosen)));
            rest = self.facts.logic.unless(rest, chosen);
        }
        each
    }

    pub(super) fn operation_in(&mut self, names: &[&str]) -> Cond {
        let named = self.operations().into_iter().filter(|(name, _)| names.contains(name));
        named.fold(Cond::NEVER, |any, (_, when)| self.facts.logic.or(any, when))
    }

    /// The value of a field that the target settles. It has no case where the field is absent.
    pub(super) fn settled(&mut self, field: Symbol) -> Option<Value> {
        let target = self.inputs.target;
        let path = self.facts.path(field)?;
        if path == ["request", "operation"] {
            let case = |(name, when)| Case::text(name).taken_from(Provenance::Target(Attribute::Operation)).only(when);
            return Some(self.operations().into_iter().map(case).collect());
        }
        let (resource, [group, version, kind]) = target.resource.zip(target.names())?;
        let named = |text, attribute| vec![Case::text(text).taken_from(Provenance::Target(attribute))];
        Some(match path.as_slice() {
            ["object" | "oldObject", "kind"] | ["request", "kind" | "requestKind", "kind"] => {
                named(kind, Attribute::Kind)
            }
            ["object" | "oldObject", "apiVersion"] if group.is_empty() => vec![Case::text(version)],
            ["object" | "oldObject", "apiVersion"] => vec![Case::text(&format!("{group}/{version}"))],
            ["request", "kind", "group"] => named(group, Attribute::Group),
            ["request", "kind", "version"] => vec![Case::text(version)],
            ["request", "resource", "group"] => named(&resource.group, Attribute::Group),
            ["request", "resource", "version"] => vec![Case::text(&resource.version)],
            ["request", "resource" | "requestResource", "resource"] => named(&resource.resource, Attribute::Resource),
            ["request", "subResource" | "requestSubResource"] => {
                target.subresource.map_or_else(Vec::new, |part| named(&part.name, Attribute::Subresource))
            }
            // A request for a namespace names it as its own.
            ["request", "namespace"] if !resource.namespaced && kind != "Namespace" => Vec::new(),
            _ => return None,
        })
    }

    /// That the request is for a kind that lives in a namespace.
    pub(super) fn namespaced(&mut self) -> Cond {
        let scope = self.facts.symbol(Step::Input("scope"));
        self.inputs.target.namespaced.map_or_else(|| self.facts.holds(Fact::Chosen, scope), Cond::of)
    }

    /// When a field that names the namespace is set, for a kind whose schema cannot say.
    pub(super) fn present_by_scope(&mut self, field: Symbol) -> Option<Cond> {
        let names_it = self.inputs.target.resource.is_none()
            && matches!(
                self.facts.path(field)?[..],
                ["object" | "oldObject", "metadata", "namespace"] | ["request", "namespace"]
            );
        names_it.then(|| self.namespaced())
    }

    /// Whether nothing is known of this part of an input, for want of a CRD. `missing-schema` says so once.
    pub(super) fn lacks_schema(&self, part: Symbol) -> bool {
        match self.facts.origin(part) {
            Some((_, Some("metadata"))) => false,
            Some(("object" | "oldObject", _)) => self.inputs.target.resource.is_none(),
            Some(("params", _)) => !self.inputs.params_have_schema,
            _ => false,
        }
    }

    /// Whether this is a field that an object has once it is stored, as `oldObject` is.
    pub(super) fn is_stored(&self, field: Symbol) -> bool {
        matches!(self.facts.path(field).as_deref(), Some(["oldObject", "metadata", "resourceVersion" | "uid"]))
    }

    /// Whether the API server always fills this field of `request`. `None` for what is no such field.
    pub(super) fn request_fills(&self, field: Symbol) -> Option<bool> {
        match self.facts.path(field)?.as_slice() {
            ["request", "subResource" | "requestSubResource"] | ["request", "userInfo", "uid" | "extra"] => Some(false),
            ["request", "userInfo", "extra", ..] | ["request", "options", _, ..] => None,
            ["request", ..] => Some(true),
            _ => None,
        }
    }
}
