//! Reads a MutatingPolicy or a NamespacedMutatingPolicy.

use celadmit_manifest::document::Document;
use serde_json::Value;

use super::policy::{common, is_enabled, lists_nothing, required_text};
use super::validating::audit_annotations;
use super::{autogen, nesting};
use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::fields::Fields;
use crate::load::{Mutating, Mutation, PatchType, Policy};

const OWN_FIELDS: &[&str] = &["mutations", "reinvocationPolicy", "targetMatchConditions", "targetMatchConstraints"];
const EVALUATION_FIELDS: &[&str] =
    &["admission", "background", "mode", "mutateExisting", "skipBackgroundRequests", "useServerSideApply"];

/// The written policy and its generated rules.
pub(super) fn read(document: &Document, diagnostics: &mut Diagnostics) -> Vec<Policy> {
    let Some((mut policy, spec)) = common(document, OWN_FIELDS, EVALUATION_FIELDS, diagnostics) else {
        return Vec::new();
    };
    // `common` has reported what is wrong with this object itself.
    let evaluation = spec.object("evaluation", EVALUATION_FIELDS, &mut diagnostics.fork());
    if refuses_existing_objects(&spec, evaluation.as_ref(), diagnostics) {
        return Vec::new();
    }
    let mut flag = |key| evaluation.as_ref()?.typed(key, "a boolean", Value::as_bool, diagnostics);
    // It is about the writes of Kyverno's own controller.
    flag("skipBackgroundRequests");
    if let Some(kyverno) = &mut policy.kyverno {
        kyverno.replaces_atomics = flag("useServerSideApply").unwrap_or(false);
        if !kyverno.admission {
            let message = format!("policy `{}` mutates nothing at admission, so Kyverno refuses it", policy.name);
            pitfall(&spec.site_of("evaluation.admission.enabled"), message, "set this to `true`", diagnostics);
        }
    }
    // Kyverno's webhook is never reinvoked, whatever this says.
    spec.typed("reinvocationPolicy", "a string", Value::as_str, diagnostics);

    if lists_nothing(&spec, "mutations") {
        let message = format!("policy `{}` has no mutation, so it changes nothing", policy.name);
        pitfall(&spec.site_of("mutations"), message, "list some in `spec.mutations`", diagnostics);
    }
    let items = spec.objects("mutations", &["applyConfiguration", "jsonPatch", "patchType"], diagnostics);
    let mutations = items.iter().filter_map(|item| mutation(item, diagnostics)).collect();
    policy.mutating = Some(Mutating { reinvokes: false, mutations });
    policy.audit_annotations = audit_annotations(&spec, diagnostics);

    let autogen_fields = ["mutatingAdmissionPolicy", "podControllers"];
    let generated = autogen::rules(&policy, &spec, &autogen_fields, diagnostics, nesting::rewrite);
    [policy].into_iter().chain(generated).collect()
}

/// Whether the policy changes objects other than that of a request.
fn refuses_existing_objects(spec: &Fields<'_>, evaluation: Option<&Fields<'_>>, diagnostics: &mut Diagnostics) -> bool {
    let has = |value: &Value| match value {
        Value::Array(items) => !items.is_empty(),
        _ => !value.is_null() && value != "",
    };
    let targets = spec.get("targetMatchConstraints").unwrap_or(&Value::Null);
    let field = if evaluation.and_then(|it| is_enabled(it, "mutateExisting", diagnostics)) == Some(true) {
        "evaluation.mutateExisting"
    } else if has(&targets["resourceRules"]) || has(&targets["expression"]) {
        "targetMatchConstraints"
    } else if spec.get("targetMatchConditions").is_some_and(has) {
        "targetMatchConditions"
    } else {
        return false;
    };
    let message = format!("cannot compile a Kyverno policy with `{field}`, which changes objects that already exist");
    diagnostics.push(spec.site_of(field).key_diagnostic(Code::UnsupportedPolicy, message).with_help(
        "celadmit mutates only the object of a request: for that, remove `mutateExisting`, `targetMatchConstraints` and \
         `targetMatchConditions`; otherwise leave the policy to Kyverno, and move it out of the inputs",
    ));
    true
}

/// Kyverno passes over what the API server would refuse in a mutation of its own.
fn mutation(item: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<Mutation> {
    let (patch_type, own, other) = match required_text(item, "patchType", diagnostics)? {
        "ApplyConfiguration" => (PatchType::ApplyConfiguration, "applyConfiguration", "jsonPatch"),
        "JSONPatch" => (PatchType::JsonPatch, "jsonPatch", "applyConfiguration"),
        unknown => {
            let message = format!("Kyverno leaves this mutation out, since it has no `patchType` named `{unknown}`");
            pitfall(&item.site_of("patchType"), message, "use `ApplyConfiguration` or `JSONPatch`", diagnostics);
            return None;
        }
    };
    if item.get(own).is_none() {
        let message = format!("Kyverno leaves this mutation out, since this `patchType` takes `{own}`");
        pitfall(&item.site_of("patchType"), message, &format!("give `{own}.expression`"), diagnostics);
    } else if item.get(other).is_some() {
        let message = format!("Kyverno ignores `{other}`, since this `patchType` takes `{own}`");
        pitfall(&item.site_of(other), message, "make it a mutation of its own", diagnostics);
    }
    let expression = item.object(own, &["expression"], diagnostics)?.expression("expression", diagnostics)?;
    Some(Mutation { patch_type, expression })
}

fn pitfall(site: &Site, message: String, help: &str, diagnostics: &mut Diagnostics) {
    diagnostics.push(site.diagnostic(Code::KyvernoPitfall, message).with_help(help));
}
