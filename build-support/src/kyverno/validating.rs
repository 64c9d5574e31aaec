//! Reads a ValidatingPolicy or a NamespacedValidatingPolicy.

use celadmit::__private::Action;
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::policy::{common, lists_nothing, required_text};
use super::{autogen, rewriting};
use crate::diagnostic::{Code, Diagnostics};
use crate::load::fields::Fields;
use crate::load::policy::REASONS;
use crate::load::{AuditAnnotation, Policy, Validation};

const OWN_FIELDS: &[&str] = &["validationActions", "validations"];
const ACTIONS: [(&str, Action); 3] = [("Deny", Action::Deny), ("Audit", Action::Audit), ("Warn", Action::Warn)];

/// The written policy and its generated rules.
pub(super) fn read(document: &Document, diagnostics: &mut Diagnostics) -> Vec<Policy> {
    let Some((mut policy, spec)) = common(document, OWN_FIELDS, &["admission", "background", "mode"], diagnostics)
    else {
        return Vec::new();
    };
    if let Some(kyverno) = &mut policy.kyverno {
        kyverno.actions = actions(&spec, diagnostics);
        if !kyverno.admission {
            let message = format!("policy `{}` judges nothing at admission", policy.name);
            let help = match kyverno.background {
                true => "only `audit` applies it; to judge requests and manifests too, set this to `true`",
                false => "nor does `audit` apply it, since `background` is disabled too; set this to `true`",
            };
            let site = spec.site_of("evaluation.admission.enabled");
            diagnostics.push(site.diagnostic(Code::KyvernoPitfall, message).with_help(help));
        }
    }
    policy.validations = validations(&spec, diagnostics);
    policy.audit_annotations = audit_annotations(&spec, diagnostics);
    if lists_nothing(&spec, "validations") && lists_nothing(&spec, "auditAnnotations") {
        let message = format!("policy `{}` has no validation, so every request passes", policy.name);
        diagnostics.push(spec.site_of("validations").diagnostic(Code::NeverFails, message));
    }
    let autogen_fields = ["podControllers", "validatingAdmissionPolicy"];
    let generated = autogen::rules(&policy, &spec, &autogen_fields, diagnostics, rewriting::rewrite);
    [policy].into_iter().chain(generated).collect()
}

/// Kyverno takes them as a set, in which Deny and Warn may meet.
fn actions(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Action> {
    let mut actions = Vec::new();
    for written in spec.texts("validationActions", diagnostics) {
        match ACTIONS.iter().find(|(name, _)| *name == written.text) {
            Some((_, action)) if actions.contains(action) => {}
            Some((_, action)) => actions.push(*action),
            None => {
                let (field, text) = (written.site.field(), &written.text);
                let message = format!("`{field}` must be one of `Deny`, `Audit`, `Warn`, not `{text}`");
                let help = (text == "Enforce").then_some("a ClusterPolicy's `Enforce` is `Deny` here");
                diagnostics.push(written.site.diagnostic(Code::InvalidField, message).maybe_help(help));
            }
        }
    }
    if actions.is_empty() { vec![Action::Deny] } else { actions }
}

/// A message may have line breaks, and a reason may be any text, since Kyverno's answer has none.
fn validations(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<Validation> {
    let items = spec.objects("validations", &["expression", "message", "messageExpression", "reason"], diagnostics);
    let read = |item: &Fields<'_>| {
        let mut text = |key| item.typed(key, "a string", Value::as_str, diagnostics).filter(|text| !text.is_empty());
        let (message, reason) = (text("message"), text("reason"));
        Some(Validation {
            message: message.map(str::to_owned),
            message_expression: item.optional_expression("messageExpression", diagnostics),
            reason: REASONS.iter().find(|(name, _)| Some(*name) == reason).map(|(_, reason)| *reason),
            expression: item.expression("expression", diagnostics)?,
        })
    };
    items.iter().filter_map(read).collect()
}

pub(super) fn audit_annotations(spec: &Fields<'_>, diagnostics: &mut Diagnostics) -> Vec<AuditAnnotation> {
    let items = spec.objects("auditAnnotations", &["key", "valueExpression"], diagnostics);
    let read = |item: &Fields<'_>| {
        let key = required_text(item, "key", diagnostics);
        Some(AuditAnnotation { value_expression: item.expression("valueExpression", diagnostics)?, key: key?.into() })
    };
    items.iter().filter_map(read).collect()
}
