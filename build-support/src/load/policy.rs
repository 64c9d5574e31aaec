//! Reads a validating or mutating policy, refusing what the API server would refuse outside its expressions and rules.

use std::collections::BTreeSet;

use celadmit_manifest::document::Document;
use serde_json::Value;

use super::fields::Fields;
use super::{AuditAnnotation, FailurePolicy, Mutating, ParamKind, Policy, Reason, Source, Validation, Variable};
use super::{is_mutating, mutating, names};
use crate::diagnostic::{Diagnostics, Site};

const MAX_MATCH_CONDITIONS: usize = 64;
const MAX_AUDIT_ANNOTATIONS: usize = 20;
const MAX_VALUE_EXPRESSION_BYTES: usize = 5 * 1024;

pub(crate) const TOP_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];
const SPEC_FIELDS: &[&str] = &[
    "auditAnnotations",
    "failurePolicy",
    "matchConditions",
    "matchConstraints",
    "paramKind",
    "validations",
    "variables",
];
pub(crate) const FAILURE_POLICIES: &[(&str, FailurePolicy)] =
    &[("Fail", FailurePolicy::Fail), ("Ignore", FailurePolicy::Ignore)];
/// The API's documentation also lists `Unauthorized`, which the API server refuses.
pub(crate) const REASONS: &[(&str, Reason)] = &[
    ("Forbidden", Reason::Forbidden),
    ("Invalid", Reason::Invalid),
    ("RequestEntityTooLarge", Reason::RequestEntityTooLarge),
];

/// Every part that is left out of the result has an error.
pub(super) fn read(document: Document, diagnostics: &mut Diagnostics) -> Policy {
    let mut policy = blank(document);
    let Some(spec) = spec(&policy.document, diagnostics) else { return policy };
    policy.failure_policy = spec.choice("failurePolicy", FAILURE_POLICIES, diagnostics).unwrap_or(FailurePolicy::Fail);
    policy.param_kind = param_kind(&spec, diagnostics);
    spec.required("matchConstraints", diagnostics);
    if let Some(constraints) = spec.typed("matchConstraints", "an object", Value::as_object, diagnostics) {
        policy.match_constraints = Value::Object(constraints.clone());
    }
    policy.match_conditions = match_conditions(&spec, diagnostics);
    policy.variables = variables(&spec, diagnostics);
    if policy.is_mutating() {
        policy.mutating = Some(mutating::read(&spec, diagnostics));
        return policy;
    }
    policy.validations = validations(&spec, diagnostics);
    policy.audit_annotations = audit_annotations(&spec, diagnostics);
    let is_empty = |key| spec.get(key).is_none_or(|list| list.as_array().is_some_and(Vec::is_empty));
    if is_empty("validations") && is_empty("auditAnnotations") {
        spec.refuse("validations", "or `spec.auditAnnotations` must have at least one item", diagnostics);
    }
    policy
}

pub(crate) fn blank(document: Document) -> Policy {
    Policy {
        name: document.name().to_owned(),
        mutating: is_mutating(&document).then(Mutating::default),
        document,
        is_template: false,
        kyverno: None,
        failure_policy: FailurePolicy::Fail,
        param_kind: None,
        match_constraints: Value::Null,
        match_conditions: Vec::new(),
        variables: Vec::new(),
        validations: Vec::new(),
        audit_annotations: Vec::new(),
    }
}

/// Checks what surrounds the spec, and opens it.
fn spec<'a>(document: &'a Document, diagnostics: &mut Diagnostics) -> Option<Fields<'a>> {
    let (top_fields, spec_fields) = match is_mutating(document) {
        true => (&["apiVersion", "kind", "metadata", "spec"][..], mutating::SPEC_FIELDS),
        false => (TOP_FIELDS, SPEC_FIELDS),
    };
    let top = Fields::open(&document.value, Site::new(document, ""), top_fields, diagnostics)?;
    top.required_object("spec", spec_fields, diagnostics)
}

/// A faulty one still declares `params`, so that each use of that draws no error of its own.
fn param_kind(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<ParamKind> {
    let fields = spec.object("paramKind", &["apiVersion", "kind"], diagnostics)?;
    let mut name = |key, form| fields.name(key, form, diagnostics).unwrap_or_default().to_owned();
    Some(ParamKind { api_version: name("apiVersion", names::API_VERSION), kind: name("kind", names::KIND) })
}

fn match_conditions(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Source> {
    let items = spec.objects("matchConditions", &["expression", "name"], diagnostics);
    if items.len() > MAX_MATCH_CONDITIONS {
        spec.refuse("matchConditions", &format!("must have at most {MAX_MATCH_CONDITIONS} items"), diagnostics);
    }
    check_unique(&items, "name", diagnostics);
    let read = |item: &Fields<'_>| {
        let name = item.name("name", names::QUALIFIED, diagnostics);
        name.and(item.expression("expression", diagnostics))
    };
    items.iter().filter_map(read).collect()
}

/// Two variables may have one name: the API server accepts that.
fn variables(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Variable> {
    let items = spec.objects("variables", &["expression", "name"], diagnostics);
    let read = |item: &Fields<'_>| {
        let name = item.name("name", names::IDENTIFIER, diagnostics);
        Some(Variable { expression: item.expression("expression", diagnostics)?, name: name?.to_owned() })
    };
    items.iter().filter_map(read).collect()
}

fn validations(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Validation> {
    let items = spec.objects("validations", &["expression", "message", "messageExpression", "reason"], diagnostics);
    let read = |item: &Fields<'_>| {
        let message = item.text("message", diagnostics);
        if message.is_some_and(|message| message.trim().contains(['\n', '\r'])) {
            item.refuse("message", "must not contain line breaks", diagnostics);
        }
        Some(Validation {
            message: message.map(str::to_owned),
            message_expression: item.optional_expression("messageExpression", diagnostics),
            reason: item.choice("reason", REASONS, diagnostics),
            expression: item.expression("expression", diagnostics)?,
        })
    };
    items.iter().filter_map(read).collect()
}

fn audit_annotations(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<AuditAnnotation> {
    let items = spec.objects("auditAnnotations", &["key", "valueExpression"], diagnostics);
    if items.len() > MAX_AUDIT_ANNOTATIONS {
        spec.refuse("auditAnnotations", &format!("must have at most {MAX_AUDIT_ANNOTATIONS} items"), diagnostics);
    }
    check_unique(&items, "key", diagnostics);
    let read = |item: &Fields<'_>| {
        let key = item.name("key", names::UNQUALIFIED, diagnostics);
        let value_expression = item.expression("valueExpression", diagnostics)?;
        if value_expression.text.trim().len() > MAX_VALUE_EXPRESSION_BYTES {
            item.refuse("valueExpression", &format!("must not exceed {MAX_VALUE_EXPRESSION_BYTES} bytes"), diagnostics);
        }
        Some(AuditAnnotation { key: key?.to_owned(), value_expression })
    };
    items.iter().filter_map(read).collect()
}

pub(crate) fn check_unique(items: &[Fields<'_>], key: &str, diagnostics: &mut Diagnostics) {
    let mut seen = BTreeSet::new();
    for item in items {
        if let Some(name) = item.get(key).and_then(Value::as_str)
            && !seen.insert(name)
        {
            item.refuse(key, &format!("must be unique, but an earlier item has `{name}` too"), diagnostics);
        }
    }
}
