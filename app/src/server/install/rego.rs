//! What an install needs for Gatekeeper's templates and OPA's rules: their registration, and the constraints' CRDs.

use celadmit::PolicySet;
use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::host::rego::{ADMISSION, Bundle, CONNECTIONS, SUBRESOURCES, Template};
use celadmit::host::{Operation, lists};
use celadmit_kube::host::{Partition, Stage};
use serde_json::{Value, json};

use super::entries::{Role, Webhook};
use super::rules::Target;
use super::wanted::Wanted;

/// The subresources by which a cluster schedules, drains and scales.
const UPKEEP: [&str; 3] = ["binding", "eviction", "scale"];
const FAILS_OPEN: &str = "for constraints, the subresources binding, eviction and scale fail open, as in \
                          Gatekeeper's own install: while the webhook is down, they pass unjudged";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Also print the CRD of each Gatekeeper template's constraints, for a cluster without Gatekeeper
    #[arg(long)]
    constraint_crds: bool,
}

/// Adds to what the policies want. Constraints can name any kind and change later, so none is read.
///
/// Returns an entry that fails open for the cluster's upkeep, and a note on it. What a policy wants too is not in it, so
/// that no request is judged twice.
pub(super) fn register<'a>(policies: &PolicySet, wanted: &mut Vec<Wanted<'a>>) -> Option<(Webhook<'a>, String)> {
    register_bundle(policies.rego()?, wanted)
}

fn register_bundle<'a>(bundle: &'static Bundle, wanted: &mut Vec<Wanted<'a>>) -> Option<(Webhook<'a>, String)> {
    let claimed: Vec<_> = wanted.iter().flat_map(|of| &of.targets).copied().collect();
    let fails_open = |target: &Target<'a>| {
        UPKEEP.contains(&target.subresource)
            && !claimed.iter().any(|other| {
                other.operation == target.operation
                    && lists(&[other.resource], target.resource)
                    && lists(&[other.subresource], target.subresource)
            })
    };
    let mut upkeep = Webhook {
        prefix: "upkeep.policies".into(),
        path: Partition::All.path(Stage::Validating),
        stage: Stage::Validating,
        role: Role::Policies,
        targets: Default::default(),
        fails_closed: false,
    };
    for &Template { name, operations, .. } in bundle.templates {
        let (open, targets): (Vec<_>, Vec<_>) = targets(operations).partition(fails_open);
        upkeep.targets.extend(open);
        wanted.push(Wanted::everywhere(name, targets));
    }
    if let Some((_, operations)) = bundle.admission {
        // OPA's usual registration has no subresource, but rules that name CONNECT can mean nothing else.
        let is_sent = |target: &Target<'a>| {
            target.subresource.is_empty()
                || (target.operation == Operation::Connect.as_str() && CONNECTIONS.contains(&target.subresource))
        };
        wanted.push(Wanted::everywhere(ADMISSION, targets(operations).filter(is_sent).collect()));
    }
    (!upkeep.targets.is_empty()).then(|| (upkeep, FAILS_OPEN.into()))
}

fn targets<'a>(operations: &'static [Operation]) -> impl Iterator<Item = Target<'a>> {
    SUBRESOURCES.into_iter().chain([("*", "")]).flat_map(move |(resource, subresource)| {
        operations.iter().map(move |operation| Target {
            group: "*",
            version: "*",
            resource,
            subresource,
            scope: "*",
            operation: operation.as_str(),
        })
    })
}

pub(super) fn definitions(policies: &PolicySet, arguments: &Arguments, labels: &Value) -> Vec<Value> {
    let templates = policies.rego().filter(|_| arguments.constraint_crds).map_or(&[][..], |bundle| bundle.templates);
    templates.iter().map(|template| definition(template, labels)).collect()
}

/// The CRD of a template's constraints, under the names that Gatekeeper would give it.
fn definition(template: &Template, labels: &Value) -> Value {
    let open = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
    // An older template's schema need not be structural, as a CRD's must. `serve` checks the parameters in any case.
    let parameters = (template.structural_schema().and_then(|json| serde_json::from_str(&json).ok()))
        .unwrap_or_else(|| json!({ "x-kubernetes-preserve-unknown-fields": true }));
    let spec = json!({
        "enforcementAction": { "type": "string", "enum": ["deny", "dryrun", "scoped", "warn"] },
        "match": open,
        "parameters": parameters,
        "scopedEnforcementActions": { "type": "array", "items": open },
    });
    let schema =
        json!({ "type": "object", "properties": { "spec": { "type": "object", "properties": spec }, "status": open } });
    let versions = ["v1beta1", "v1"].map(|name| {
        json!({ "name": name, "served": true, "storage": name == "v1beta1", "schema": { "openAPIV3Schema": schema } })
    });
    let resource = template.kind.to_ascii_lowercase();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{resource}.{CONSTRAINTS}"), "labels": labels },
        "spec": {
            "group": CONSTRAINTS,
            "names": { "kind": template.kind, "plural": resource, "categories": ["constraint", "constraints"] },
            "scope": "Cluster",
            "versions": versions,
        },
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use celadmit::host::Operation::{Connect, Create, Update};
    use celadmit::host::Reads;
    use celadmit::host::rego::{Bundle, Entrypoint};

    #[test]
    fn opas_rules_are_registered_for_no_subresource_but_to_judge_connections() {
        let connections = "attach CONNECT, exec CONNECT, portforward CONNECT, proxy CONNECT";
        for (operations, expected) in [(&[Create, Update][..], ""), (&[Create, Update, Connect], connections)] {
            let entry =
                Entrypoint { code: Default::default(), slots: 0, input: Reads::Whole, data: Reads::Whole, joins: &[] };
            let admission = Some((entry, operations));
            let bundle = Bundle { templates: &[], admission, modules: &[], conftest: None };
            let mut wanted = Vec::new();
            assert!(super::register_bundle(Box::leak(Box::new(bundle)), &mut wanted).is_none());
            let (whole, parts): (Vec<_>, Vec<_>) =
                wanted[0].targets.iter().copied().partition(|target| target.subresource.is_empty());
            assert_eq!(whole.len(), operations.len());
            let parts: BTreeSet<_> = parts.iter().map(|of| format!("{} {}", of.subresource, of.operation)).collect();
            assert_eq!(Vec::from_iter(parts).join(", "), expected);
        }
    }
}
