//! Reads the CEL of a template. Gatekeeper holds it to few of a policy's rules: names and messages may be any text, and
//! unknown fields are ignored.

use celadmit_manifest::document::Document;
use serde_json::{Value, json};

use super::fields::Fields;
use super::policy::{self, FAILURE_POLICIES};
use super::{FailurePolicy, Policy, Source, Validation, Variable};
use crate::diagnostic::{Code, Diagnostics, Site};

/// Gatekeeper's own name for the list of match conditions is in the singular.
const FIELDS: &[&str] = &["failurePolicy", "generateVAP", "matchCondition", "validations", "variables"];
const RESERVED_PREFIX: &str = "gatekeeper_internal_";
/// The variables that Gatekeeper gives a template. `params` alone is the constraint.
const GIVEN: [(&str, &str); 2] = [
    ("anyObject", "object == null ? oldObject : object"),
    ("params", "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"),
];

/// Reads an item of `code`. The policy has a rule for everything, since constraints do the matching.
pub(super) fn read(document: &Document, code: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<Policy> {
    let source = code.ignoring_unknown().required_object("source", FIELDS, diagnostics)?;
    let everything = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]});
    let given = GIVEN.map(|(name, text)| Variable {
        name: name.into(),
        expression: Source { text: text.into(), site: Site::new(document, "spec.targets") },
    });
    Some(Policy {
        is_template: true,
        failure_policy: source.choice("failurePolicy", FAILURE_POLICIES, diagnostics).unwrap_or(FailurePolicy::Fail),
        match_constraints: json!({"resourceRules": [everything]}),
        match_conditions: match_conditions(&source, diagnostics),
        variables: given.into_iter().chain(variables(&source, diagnostics)).collect(),
        validations: validations(&source, diagnostics),
        ..policy::blank(document.clone())
    })
}

fn match_conditions(source: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Source> {
    let items = source.objects("matchCondition", &["expression", "name"], diagnostics);
    let read = |item| {
        name(item, diagnostics);
        item.expression("expression", diagnostics)
    };
    items.iter().filter_map(read).collect()
}

fn variables(source: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Variable> {
    let items = source.objects("variables", &["expression", "name"], diagnostics);
    let read = |item| {
        let name = name(item, diagnostics);
        if GIVEN.iter().any(|(given, _)| *given == name) {
            item.refuse("name", "cannot be `anyObject` or `params`, which Gatekeeper gives", diagnostics);
        }
        Some(Variable { name: name.into(), expression: item.expression("expression", diagnostics)? })
    };
    items.iter().filter_map(read).collect()
}

fn name<'a>(item: &Fields<'a>, diagnostics: &mut Diagnostics) -> &'a str {
    let name = item.typed("name", "a string", Value::as_str, diagnostics).unwrap_or_default();
    if name.starts_with(RESERVED_PREFIX) {
        let message = format!("Gatekeeper keeps the names that start with `{RESERVED_PREFIX}` for itself");
        diagnostics.push(item.site_of("name").diagnostic(Code::GatekeeperRefuses, message));
    }
    name
}

fn validations(source: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Validation> {
    let items = source.objects("validations", &["expression", "message", "messageExpression"], diagnostics);
    let read = |item: &Fields<'_>| {
        let mut text =
            |key| item.typed(key, "a string", Value::as_str, diagnostics).filter(|text| !text.trim().is_empty());
        Some(Validation {
            message: text("message").map(str::to_owned),
            message_expression: text("messageExpression")
                .map(|text| Source { text: text.into(), site: item.site_of("messageExpression") }),
            reason: None,
            expression: item.expression("expression", diagnostics)?,
        })
    };
    items.iter().filter_map(read).collect()
}
