//! Decides when a policy for Pods gets rules for pod controllers, and for which.

use serde_json::{Value, json};

use super::policy::is_enabled;
use crate::diagnostic::{Code, Diagnostics, did_you_mean};
use crate::load::Policy;
use crate::load::fields::Fields;

const TEMPLATE: &str = "spec.template";
const CRON_TEMPLATE: &str = "spec.jobTemplate.spec.template";

/// Each controller's resource, its group, and where its pod template is.
const CONTROLLERS: [(&str, &str, &str); 6] = [
    ("cronjobs", "batch", CRON_TEMPLATE),
    ("daemonsets", "apps", TEMPLATE),
    ("deployments", "apps", TEMPLATE),
    ("jobs", "batch", TEMPLATE),
    ("replicasets", "apps", TEMPLATE),
    ("statefulsets", "apps", TEMPLATE),
];

/// A copy of the policy for each place of a pod template. `fields` are those of `spec.autogen`, and `rewrite` is given
/// each copy with its place.
pub(super) fn rules(
    policy: &Policy,
    spec: &Fields<'_>,
    fields: &[&str],
    diagnostics: &mut Diagnostics,
    rewrite: impl Fn(&mut Policy, &'static str),
) -> Vec<Policy> {
    let autogen = spec.object("autogen", fields, diagnostics);
    let listed = autogen.as_ref().and_then(|autogen| {
        // Whether Kyverno has the API server enforce a copy in its place changes no verdict here.
        for key in fields.iter().filter(|key| **key != "podControllers") {
            is_enabled(autogen, key, diagnostics);
        }
        listed(&autogen.object("podControllers", &["controllers"], diagnostics)?, diagnostics)
    });
    let constraints = &policy.match_constraints;
    if let Some(obstacle) = obstacle(constraints) {
        if listed.is_some_and(|names| !names.is_empty()) && constraints.is_object() {
            let message = format!("Kyverno generates no rules for pod controllers, since the policy {obstacle}");
            let diagnostic = spec.site_of("autogen.podControllers").key_diagnostic(Code::KyvernoPitfall, message);
            diagnostics.push(diagnostic.with_help("match Pods alone, and narrow the policy with `matchConditions`"));
        }
        return Vec::new();
    }
    let operations = &constraints["resourceRules"][0]["operations"];
    let generate = |template: &'static str| {
        let rule = |group: &str| {
            let here = CONTROLLERS.iter().filter(|it| (it.1, it.2) == (group, template)).map(|it| it.0);
            let resources: Vec<_> = here.filter(|it| listed.as_ref().is_none_or(|names| names.contains(it))).collect();
            (!resources.is_empty()).then(
                || json!({"apiGroups": [group], "apiVersions": ["v1"], "operations": operations, "resources": resources}),
            )
        };
        let rules: Vec<_> = ["apps", "batch"].into_iter().filter_map(rule).collect();
        if rules.is_empty() || items(operations).is_empty() {
            return None;
        }
        let match_constraints = json!({"resourceRules": rules, "namespaceSelector": constraints["namespaceSelector"]});
        let mut generated = Policy { match_constraints, ..policy.clone() };
        generated.kyverno.as_mut()?.template = Some(template);
        rewrite(&mut generated, template);
        Some(generated)
    };
    [TEMPLATE, CRON_TEMPLATE].into_iter().filter_map(generate).collect()
}

/// The controllers that the policy lists, if it has a list. An empty one turns the rules off.
fn listed(pod_controllers: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<Vec<&'static str>> {
    pod_controllers.get("controllers")?;
    let (known, mut names) = (CONTROLLERS.map(|it| it.0), Vec::new());
    for written in pod_controllers.texts("controllers", diagnostics) {
        match known.into_iter().find(|name| *name == written.text) {
            Some(name) => names.push(name),
            // It is unknown too, and so does what it says.
            None if written.text == "none" => {}
            None => {
                let help = did_you_mean(&written.text.to_lowercase(), known)
                    .unwrap_or_else(|| format!("the controllers are `{}`", known.join("`, `")));
                let message = format!("Kyverno generates no rule for `{}`", written.text);
                diagnostics.push(written.site.diagnostic(Code::KyvernoPitfall, message).with_help(help));
            }
        }
    }
    Some(names)
}

/// Why Kyverno generates nothing for these constraints, as the end of a sentence.
fn obstacle(constraints: &Value) -> Option<&'static str> {
    let selector = &constraints["objectSelector"];
    let has_labels = selector["matchLabels"].as_object().is_some_and(|labels| !labels.is_empty());
    let is_for_pods = |rule: &Value| {
        [("apiGroups", ""), ("apiVersions", "v1"), ("resources", "pods")]
            .into_iter()
            .all(|(key, only)| matches!(items(&rule[key]), [item] if item == only))
    };
    match items(&constraints["resourceRules"]) {
        _ if has_labels || !items(&selector["matchExpressions"]).is_empty() => Some("has an `objectSelector`"),
        _ if !items(&constraints["excludeResourceRules"]).is_empty() => Some("has `excludeResourceRules`"),
        [rule] if !items(&rule["resourceNames"]).is_empty() => Some("has `resourceNames`"),
        [rule] if is_for_pods(rule) => None,
        _ => Some("does not have just one rule, for `pods` of `v1` alone"),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
