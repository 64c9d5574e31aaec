//! Compiles the expression of `celadmit eval`, as a policy that matches the given object.
//!
//! It is checked as a variable, which may have any type, and is loaded as the policy's one audit annotation.

use std::sync::Arc;

use celadmit::__private::Context;
use celadmit::{PolicySet, Scratch};
use celadmit_manifest::document::{Document, Origin, SourceFile, read_text};
use celadmit_manifest::schema::Schemas;
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Levels, Site};
use crate::driver::Options;
use crate::kyverno::lookups;
use crate::load::{AuditAnnotation, Loaded, ParamKind, Policy, Source, Validation, Variable};
use crate::threads::on_large_stack;
use crate::{check, link, load, lower, optimise, parse};

/// It makes the variable count as used, and all of its value as read.
const VALIDATION: &str = "dyn(variables.value) == dyn(variables.value)";

/// An expression, and what it will be evaluated on.
pub struct Query<'q> {
    /// Its source.
    pub expression: &'q str,
    /// The object that the request is about.
    pub object: Option<&'q Document>,
    /// `CREATE`, `UPDATE` or `DELETE`.
    pub operation: &'q str,
    /// `params`, which the set embeds.
    pub params: Option<&'q Document>,
    /// The CRDs.
    pub definitions: Vec<&'q Document>,
    /// Whether it has the environment of Kyverno's ValidatingPolicy.
    pub is_kyverno: bool,
}

/// Checks an expression and, if there is no error, gives a set for `Evaluator::expression`.
pub fn expression(query: &Query<'_>, options: &Options) -> (Vec<Diagnostic>, Option<PolicySet>) {
    on_large_stack(|| {
        let mut allow = options.allow.clone();
        allow.push(crate::Code::NeverFails.name().into());
        let mut diagnostics = Diagnostics::new(Levels { allow, deny: options.deny.clone() });
        let set = compile(query, options, &mut diagnostics);
        (diagnostics.finish(), set)
    })
}

fn compile(query: &Query<'_>, options: &Options, diagnostics: &mut Diagnostics) -> Option<PolicySet> {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    let mut loaded = Loaded::new(options.kubernetes);
    query.definitions.iter().for_each(|document| loaded.add_crd(Document::clone(document), diagnostics));
    loaded.params.extend(query.params.cloned());
    let source = source("<expression>", query.expression);
    loaded.policies.push(policy(query, &source, &loaded.schemas)?);
    lookups::note(&mut loaded.policies, &loaded.schemas, diagnostics);

    let objects = check::objects::check(&loaded, cx.arena(), diagnostics);
    let policy = loaded.policies.first_mut()?;
    let parsed = parse::parse(policy, diagnostics);
    let mut checked = check::check(policy, parsed, &loaded.schemas, options.kubernetes, diagnostics)?;
    if diagnostics.has_errors() {
        return None;
    }
    policy.audit_annotations.push(AuditAnnotation { key: "value".into(), value_expression: source });
    checked.audit_annotations.clone_from(&checked.variables);
    let lowered = lower::lower(&cx, &loaded, objects, vec![Some(checked)], false)?;
    Some(super::load(&link::link(optimise::optimise(lowered), None, Vec::new()), false).keeping_everything())
}

fn source(name: &str, text: &str) -> Source {
    Source { text: text.into(), site: Site::of_string(Origin::of_string(&Arc::new(SourceFile::new(name, text)))) }
}

fn policy(query: &Query<'_>, expression: &Source, schemas: &Schemas) -> Option<Policy> {
    // `params` is declared even where it is null.
    let outline = json!({"metadata": {"name": "eval"}, "spec": {"paramKind": {}}});
    let validation =
        Validation { expression: source("", VALIDATION), message: None, message_expression: None, reason: None };
    Some(Policy {
        param_kind: query.params.map(|it| ParamKind { api_version: it.api_version().into(), kind: it.kind().into() }),
        match_constraints: json!({"resourceRules": [rule(query, schemas)]}),
        variables: vec![Variable { name: "value".into(), expression: expression.clone() }],
        validations: vec![validation],
        kyverno: query.is_kyverno.then(load::Kyverno::default),
        ..load::policy::blank(read_text("", &outline.to_string()).documents.pop()?)
    })
}

/// A kind that has no schema is checked as a custom resource that has no CRD.
fn rule(query: &Query<'_>, schemas: &Schemas) -> Value {
    let kind = query.object.and_then(|object| schemas.find(object.api_version(), object.kind()));
    let [group, version, resource] =
        kind.map_or(["celadmit.dev", "v1", "objects"], |kind| [&kind.group, &kind.version, &kind.resource]);
    json!({"apiGroups": [group], "apiVersions": [version], "resources": [resource], "operations": [query.operation]})
}
