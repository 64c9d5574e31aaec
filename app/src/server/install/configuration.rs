//! The webhook configurations, which tell the API server what to send where.

use celadmit_kube::host::Stage;
use serde_json::{Value, json};

use super::certificates::Certificates;
use super::entries::{Role, Webhook};
use super::{Arguments, exclusions, rules};

pub(super) fn objects(entries: &[Webhook<'_>], certificates: &Certificates, arguments: &Arguments) -> Vec<Value> {
    let mut metadata = json!({ "name": arguments.name, "labels": arguments.labels() });
    if let Certificates::CertManager = certificates {
        let source = format!("{}/{}", arguments.namespace, arguments.secret());
        metadata["annotations"] = json!({ "cert-manager.io/inject-ca-from": source });
    }
    let mut objects = Vec::new();
    for stage in Stage::BOTH {
        let kind = match stage {
            Stage::Validating => "ValidatingWebhookConfiguration",
            Stage::Mutating => "MutatingWebhookConfiguration",
        };
        let webhooks: Vec<_> = (entries.iter())
            .filter(|entry| entry.stage == stage && !entry.targets.is_empty())
            .map(|entry| webhook(entry, certificates, arguments))
            .collect();
        if !webhooks.is_empty() {
            let version = "admissionregistration.k8s.io/v1";
            objects.push(json!({ "apiVersion": version, "kind": kind, "metadata": metadata, "webhooks": webhooks }));
        }
    }
    objects
}

fn webhook(entry: &Webhook<'_>, certificates: &Certificates, arguments: &Arguments) -> Value {
    let mut client = match &arguments.url {
        Some(authority) => json!({ "url": format!("https://{authority}{}", entry.path) }),
        None => json!({
            "service": { "name": arguments.name, "namespace": arguments.namespace, "path": entry.path, "port": 443 },
        }),
    };
    if let Some(bundle) = certificates.bundle() {
        client["caBundle"] = bundle.into();
    }
    let mut webhook = json!({
        "name": format!("{}.{}.celadmit.dev", entry.prefix, arguments.name),
        "admissionReviewVersions": ["v1", "v1beta1"],
        "clientConfig": client,
        "failurePolicy": if entry.fails_closed { "Fail" } else { "Ignore" },
        "matchPolicy": "Equivalent",
        "namespaceSelector": exclusions::selector(arguments),
        "rules": rules::written(&entry.targets),
        "sideEffects": if entry.role == Role::Policies { "None" } else { "NoneOnDryRun" },
        "timeoutSeconds": arguments.timeout,
    });
    if (entry.stage, entry.role) == (Stage::Mutating, Role::Policies) {
        // One call makes both passes. A second would look like a first, and run every policy again.
        webhook["reinvocationPolicy"] = "Never".into();
    }
    let conditions = exclusions::conditions(entry, arguments);
    if !conditions.is_empty() {
        webhook["matchConditions"] = conditions.into();
    }
    webhook
}
