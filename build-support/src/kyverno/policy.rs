//! Reads what Kyverno's validating and mutating policies share. Their CRDs ask less than the API server does of its own
//! kinds: a name may be any text, and a list has no limit. But no two variables may have one name.

use celadmit_manifest::document::Document;
use serde_json::Value;

use crate::diagnostic::{Code, Diagnostics, Site};
use crate::load::fields::Fields;
use crate::load::kyverno_kinds::is_namespaced;
use crate::load::policy::{FAILURE_POLICIES, TOP_FIELDS, blank, check_unique};
use crate::load::{FailurePolicy, Kyverno, Policy, Variable};
/// The fields of `spec` that every kind of policy has.
const SPEC_FIELDS: &[&str] = &[
    "auditAnnotations",
    "autogen",
    "evaluation",
    "failurePolicy",
    "matchConditions",
    "matchConstraints",
    "variables",
    "webhookConfiguration",
];

/// Whether a list is absent or empty.
pub(super) fn lists_nothing(spec: &Fields<'_>, key: &str) -> bool {
    spec.get(key).is_none_or(|list| list.as_array().is_some_and(Vec::is_empty))
}

/// The policy without what is particular to its kind, and its opened spec. `None` only with an error.
pub(super) fn common<'a>(
    document: &'a Document,
    own_fields: &[&str],
    evaluation_fields: &[&str],
    diagnostics: &mut Diagnostics,
) -> Option<(Policy, Fields<'a>)> {
    let top = Fields::open(&document.value, Site::new(document, ""), TOP_FIELDS, diagnostics)?;
    let mut spec_fields = [SPEC_FIELDS, own_fields].concat();
    spec_fields.sort_unstable();
    let spec = top.required_object("spec", &spec_fields, diagnostics)?;
    let evaluation = spec.object("evaluation", evaluation_fields, diagnostics);
    if evaluation.as_ref().is_some_and(|evaluation| refuses_mode(evaluation, diagnostics)) {
        return None;
    }
    let mut enabled = |key| evaluation.as_ref().and_then(|it| is_enabled(it, key, diagnostics)).unwrap_or(true);
    let (admission, background) = (enabled("admission"), enabled("background"));
    if let Some(webhook) = spec.object("webhookConfiguration", &["timeoutSeconds"], diagnostics) {
        webhook.typed("timeoutSeconds", "an integer", Value::as_i64, diagnostics);
    }
    spec.required("matchConstraints", diagnostics);
    let constraints = spec.typed("matchConstraints", "an object", Value::as_object, diagnostics);
    check_rules(&spec, diagnostics);

    let (conditions, variables) =
        (named(&spec, "matchConditions", diagnostics), named(&spec, "variables", diagnostics));
    let namespace = namespace(document, diagnostics);
    let policy = Policy {
        kyverno: Some(Kyverno {
            namespace,
            actions: Vec::new(),
            admission,
            background,
            replaces_atomics: false,
            template: None,
            lookups: Default::default(),
            exceptions: Vec::new(),
        }),
        failure_policy: spec.choice("failurePolicy", FAILURE_POLICIES, diagnostics).unwrap_or(FailurePolicy::Fail),
        match_constraints: constraints.cloned().map_or(Value::Null, Value::Object),
        match_conditions: conditions.into_iter().map(|condition| condition.expression).collect(),
        variables,
        ..blank(document.clone())
    };
    Some((policy, spec))
}

/// The `enabled` of an optional object that has no other field.
pub(super) fn is_enabled(parent: &Fields<'_>, key: &str, diagnostics: &mut Diagnostics) -> Option<bool> {
    parent.object(key, &["enabled"], diagnostics)?.typed("enabled", "a boolean", Value::as_bool, diagnostics)
}

/// Whether the policy is for something other than Kubernetes' objects.
fn refuses_mode(evaluation: &Fields<'_>, diagnostics: &mut Diagnostics) -> bool {
    let site = evaluation.site_of("mode");
    match evaluation.typed("mode", "a string", Value::as_str, diagnostics) {
        None | Some("" | "Kubernetes") => false,
        Some(mode @ ("JSON" | "Envoy" | "HTTP")) => {
            let message = format!("cannot compile a Kyverno policy in {mode} mode");
            diagnostics.push(site.diagnostic(Code::UnsupportedPolicy, message).with_help(
                "celadmit judges only Kubernetes objects: for those, remove `mode` and give `matchConstraints`; \
                 otherwise leave it to Kyverno, and move it out of the inputs",
            ));
            true
        }
        Some(mode) => {
            let message = format!("Kyverno has no mode `{mode}`, and takes it for `Kubernetes`");
            diagnostics.push(site.diagnostic(Code::KyvernoPitfall, message).with_help("remove `mode`"));
            false
        }
    }
}

/// The API server drops the namespace of a cluster-scoped kind.
fn namespace(document: &Document, diagnostics: &mut Diagnostics) -> String {
    match document.namespace() {
        _ if !is_namespaced(document) => String::new(),
        "" => {
            let message = format!("this {} names no namespace, so it applies only in `default`", document.kind());
            let diagnostic = Site::new(document, "metadata.name").diagnostic(Code::KyvernoPitfall, message);
            diagnostics.push(diagnostic.with_help("give it `metadata.namespace`"));
            "default".into()
        }
        written => written.into(),
    }
}

/// A list of expressions whose names are its keys.
fn named(spec: &Fields<'_>, key: &str, diagnostics: &mut Diagnostics) -> Vec<Variable> {
    let items = spec.objects(key, &["expression", "name"], diagnostics);
    check_unique(&items, "name", diagnostics);
    let read = |item: &Fields<'_>| {
        let name = required_text(item, "name", diagnostics);
        Some(Variable { expression: item.expression("expression", diagnostics)?, name: name?.into() })
    };
    items.iter().filter_map(read).collect()
}

pub(super) fn required_text<'a>(item: &Fields<'a>, key: &str, diagnostics: &mut Diagnostics) -> Option<&'a str> {
    item.required(key, diagnostics)?;
    item.typed(key, "a string", Value::as_str, diagnostics)
}

/// Warns of the parts of a rule that Kyverno accepts and that match nothing. The runtime's reader checks their types.
fn check_rules(spec: &Fields<'_>, diagnostics: &mut Diagnostics) {
    let Some(constraints) = spec.get("matchConstraints") else { return };
    let mut warn = |site: Site, fault: &str, help: &str| {
        let message = format!("`{}` {fault}, so it matches nothing", site.field());
        diagnostics.push(site.diagnostic(Code::KyvernoPitfall, message).with_help(help));
    };
    for list in ["resourceRules", "excludeResourceRules"] {
        for (position, rule) in constraints[list].as_array().into_iter().flatten().enumerate() {
            let site = spec.site_of("matchConstraints").child(list).item(position);
            for key in ["apiGroups", "apiVersions", "operations", "resources"] {
                if rule.is_object() && (rule[key].is_null() || rule[key].as_array().is_some_and(Vec::is_empty)) {
                    warn(site.clone(), &format!("has no `{key}`"), "list some; '*' stands for all");
                }
            }
            for (at, operation) in rule["operations"].as_array().into_iter().flatten().enumerate() {
                if !matches!(operation.as_str(), None | Some("CREATE" | "UPDATE" | "DELETE" | "CONNECT" | "*")) {
                    let help = "use CREATE, UPDATE, DELETE, CONNECT or '*'";
                    warn(site.child("operations").item(at), "is no operation", help);
                }
            }
            if !matches!(rule["scope"].as_str(), None | Some("Cluster" | "Namespaced" | "*")) {
                warn(site.child("scope"), "is no scope", "use Cluster, Namespaced or '*'");
            }
        }
    }
}
