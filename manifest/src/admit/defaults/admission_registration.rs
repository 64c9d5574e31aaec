//! The defaults of webhook configurations, admission policies and their bindings, which share their matching rules.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill};

pub(super) fn apply(kind: &str, object: &mut Value) {
    each(object, "webhooks", &mut |webhook| {
        matching(webhook);
        fill(webhook, "failurePolicy", "Fail");
        fill(webhook, "timeoutSeconds", 10);
        if kind == "MutatingWebhookConfiguration" {
            fill(webhook, "reinvocationPolicy", "Never");
        }
        each(webhook, "clientConfig.service", &mut service_port);
    });
    if kind.ends_with("AdmissionPolicy") {
        each(object, "spec", &mut |spec| fill(spec, "failurePolicy", "Fail"));
    }
    each(object, "spec.matchConstraints", &mut matching);
    each(object, "spec.matchResources", &mut matching);
}

/// The default in any reference to a Service that the API server calls.
pub(super) fn service_port(service: &mut Value) {
    fill(service, "port", 443);
}

fn matching(criteria: &mut Value) {
    fill(criteria, "matchPolicy", "Equivalent");
    fill(criteria, "namespaceSelector", json!({}));
    fill(criteria, "objectSelector", json!({}));
    for rules in ["rules", "resourceRules", "excludeResourceRules"] {
        each(criteria, rules, &mut |rule| fill(rule, "scope", "*"));
    }
}

// No webhook is called for these kinds, so the recorded corpus cannot hold them. The values are those of a dry run.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn webhooks_get_their_defaults() {
        for (kind, reinvocation) in
            [("ValidatingWebhookConfiguration", None), ("MutatingWebhookConfiguration", Some("Never"))]
        {
            let mut object = json!({"webhooks": [{"clientConfig": {"service": {}}, "rules": [{}]}]});
            apply(kind, &mut object);
            let mut want = json!({
                "clientConfig": {"service": {"port": 443}}, "rules": [{"scope": "*"}], "failurePolicy": "Fail",
                "matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}, "timeoutSeconds": 10,
            });
            if let Some(policy) = reinvocation {
                want["reinvocationPolicy"] = policy.into();
            }
            assert_eq!(object, json!({"webhooks": [want]}));
        }
    }
}
