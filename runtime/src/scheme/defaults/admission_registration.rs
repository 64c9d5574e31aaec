//! The defaults of webhook configurations, admission policies and their bindings, which share their matching rules.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill};
use crate::values::{EMPTY_MAP, Value};

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>, kind: &str) {
    each(arena, object, "webhooks", |webhook| {
        matching(arena, webhook);
        fill(arena, webhook, "failurePolicy", "Fail");
        fill(arena, webhook, "timeoutSeconds", Value::Int(10));
        if kind == "MutatingWebhookConfiguration" {
            fill(arena, webhook, "reinvocationPolicy", "Never");
        }
        service_port(arena, webhook, "clientConfig.service");
    });
    if kind.ends_with("AdmissionPolicy") {
        each(arena, object, "spec", |spec| fill(arena, spec, "failurePolicy", "Fail"));
    }
    for path in ["spec.matchConstraints", "spec.matchResources"] {
        each(arena, object, path, |criteria| matching(arena, criteria));
    }
}

/// The default in any reference to a Service that the API server calls.
pub(super) fn service_port<'a>(arena: &'a Bump, object: &mut Value<'a>, path: &'a str) {
    each(arena, object, path, |service| fill(arena, service, "port", Value::Int(443)));
}

fn matching<'a>(arena: &'a Bump, criteria: &mut Value<'a>) {
    fill(arena, criteria, "matchPolicy", "Equivalent");
    fill(arena, criteria, "namespaceSelector", EMPTY_MAP);
    fill(arena, criteria, "objectSelector", EMPTY_MAP);
    for rules in ["rules", "resourceRules", "excludeResourceRules"] {
        each(arena, criteria, rules, |rule| fill(arena, rule, "scope", "*"));
    }
}
