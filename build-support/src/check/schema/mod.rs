//! The schema check: finds fields that no matched kind has, and values used as a type that they never are.
//!
//! Each expression is walked once for each kind that the rules match. A node is reported only if it fails for every
//! kind that reaches it, since policies for several kinds tell them apart in more ways than can be followed here.
//! The check yields diagnostics and nothing else: a cluster may be newer than the schemas.

mod access;
mod calls;
mod findings;
mod shape;
mod suggest;
mod targets;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeMap;

use celadmit_manifest::schema::{Kind, Schemas};

use self::findings::Findings;
use self::shape::Shape;
use self::walk::Scope;
use super::checked::{Checked, Expressions};
use crate::diagnostic::Diagnostics;
use crate::load::{ParamKind, Policy, Source, Variable};

/// Reports the policy's unknown fields and mismatched types.
pub(crate) fn check(
    policy: &Policy,
    expressions: &Expressions<Checked>,
    schemas: &Schemas,
    diagnostics: &mut Diagnostics,
) {
    let shape_of_kind = |api_version: &str, kind: &str| match schemas.find(api_version, kind) {
        Some(Kind { schema, .. }) => Shape::of_schema(schema),
        None => Shape::of_schema(&schemas.unknown_kind()),
    };
    let params: Shape =
        policy.param_kind.as_ref().map_or_else(Shape::any, |of: &ParamKind| shape_of_kind(&of.api_version, &of.kind));
    let namespace: Shape = shape_of_kind("v1", "Namespace");

    let mut run: Run<'_> = Run::default();
    for target in targets::matched(&policy.match_constraints, schemas) {
        let scope: Scope<'_> = Scope {
            kind: target.kind,
            resource: target.resource,
            object: Shape::of_schema(&target.schema),
            params: params.clone(),
            namespace: namespace.clone(),
            variables: Vec::new(),
        };
        run.walk_policy(policy, expressions, scope);
    }
    for (source, findings) in run.by_field.into_values() {
        findings.report(source, diagnostics);
    }
}

/// The findings on each expression of a policy.
#[derive(Default)]
struct Run<'a> {
    by_field: BTreeMap<&'a str, (&'a Source, Findings<'a>)>,
}

impl<'a> Run<'a> {
    fn walk_policy(&mut self, policy: &'a Policy, expressions: &Expressions<Checked>, mut scope: Scope<'a>) {
        let mut is_excluded: bool = false;
        for (condition, checked) in policy.match_conditions.iter().zip(&expressions.match_conditions) {
            is_excluded |= self.walk(&condition.expression, checked, &scope).truth() == Some(false);
        }
        if is_excluded {
            return;
        }
        for (variable, checked) in policy.variables.iter().zip(&expressions.variables) {
            let shape: Shape = self.walk(&variable.expression, checked, &scope);
            // Of two variables with one name, the last wins even where only the first has been declared.
            if policy
                .variables
                .iter()
                .rfind(|other: &&Variable| other.name == variable.name)
                .is_some_and(|last: &Variable| std::ptr::eq(last, variable))
            {
                scope.variables.push((&variable.name, shape));
            }
        }
        for (validation, checked) in policy.validations.iter().zip(&expressions.validations) {
            self.walk(&validation.expression, checked, &scope);
        }
        for (validation, checked) in policy.validations.iter().zip(&expressions.messages) {
            if let (Some(source), Some(checked)) = (&validation.message_expression, checked) {
                self.walk(source, checked, &scope);
            }
        }
        for (annotation, checked) in policy.audit_annotations.iter().zip(&expressions.audit_annotations) {
            self.walk(&annotation.value_expression, checked, &scope);
        }
    }

    fn walk(&mut self, source: &'a Source, checked: &Checked, scope: &Scope<'a>) -> Shape {
        let (_, findings): &mut (&Source, Findings<'a>) =
            self.by_field.entry(source.site.field()).or_insert_with(|| (source, Findings::default()));
        walk::shape_of(&source.text, checked, scope, findings)
    }
}
