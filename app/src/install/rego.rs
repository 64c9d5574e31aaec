//! What an install needs for Gatekeeper's templates and OPA's rules: their registration, and the constraints' CRDs.

use celadmit::__private::{self as runtime, Operation, lists};
use celadmit::rego::{ADMISSION, Bundle, CONNECTIONS, CONSTRAINTS, SUBRESOURCES, Template};
use serde_json::{Value, json};

use super::entries::{Entry, Role};
use super::rules::Target;
use super::wanted::Wanted;
use crate::share::Share;

/// The subresources by which a cluster schedules, drains and scales.
const UPKEEP: [&str; 3] = ["binding", "eviction", "scale"];
const FAILS_OPEN: &str = "for constraints, the subresources binding, eviction and scale fail open, as in \
                          Gatekeeper's own install: while the webhook is down, they pass unjudged";

/// Adds to what the policies want. Constraints can name any kind and change later, so none is read.
///
/// Returns an entry that fails open for the cluster's upkeep, and a note on it. What a policy wants too is not in it, so
/// that no request is judged twice.
pub(super) fn register<'a>(bundle: &'static Bundle, wanted: &mut Vec<Wanted<'a>>) -> Option<(Entry<'a>, String)> {
    let claimed: Vec<_> = wanted.iter().flat_map(|of| &of.targets).copied().collect();
    let fails_open = |target: &Target<'a>| {
        UPKEEP.contains(&target.subresource)
            && !claimed.iter().any(|other| {
                other.operation == target.operation
                    && lists(&[other.resource], target.resource)
                    && lists(&[other.subresource], target.subresource)
            })
    };
    let mut upkeep = Entry {
        prefix: "upkeep.policies".into(),
        path: Share::All.path(),
        role: Role::Policies,
        targets: Default::default(),
        fails_closed: false,
    };
    for &Template { name, operations, .. } in bundle.templates {
        let (open, targets): (Vec<_>, Vec<_>) = targets(operations).partition(fails_open);
        upkeep.targets.extend(open);
        wanted.push(Wanted { name: name.into(), targets, namespaces: None, fails_closed: true, is_static: false });
    }
    if let Some((_, operations)) = bundle.admission {
        // OPA's usual registration has no subresource, but rules that name CONNECT can mean nothing else.
        let is_sent = |target: &Target<'a>| {
            target.subresource.is_empty()
                || (target.operation == Operation::Connect.as_str() && CONNECTIONS.contains(&target.subresource))
        };
        let targets = targets(operations).filter(is_sent).collect();
        wanted.push(Wanted { name: ADMISSION.into(), targets, namespaces: None, fails_closed: true, is_static: false });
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

/// The CRD of a template's constraints, under the names that Gatekeeper would give it.
pub(super) fn definition(template: &Template, labels: &Value) -> Value {
    let open = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
    // An older template's schema need not be structural, as a CRD's must. `serve` checks the parameters in any case.
    let is_structural = template.schema.prunes && !template.schema.value.str_at("type").is_empty();
    let parameters = match is_structural {
        true => to_json(template.schema.value),
        false => json!({ "x-kubernetes-preserve-unknown-fields": true }),
    };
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

fn to_json(value: &runtime::Value<'_>) -> Value {
    match *value {
        runtime::Value::Bool(truth) => truth.into(),
        runtime::Value::Int(number) => number.into(),
        runtime::Value::Double(number) => number.into(),
        runtime::Value::List(items) => items.iter().map(to_json).collect(),
        runtime::Value::Map(_) => {
            (value.entries().iter()).map(|(key, member)| (key.as_str().unwrap_or_default(), to_json(member))).collect()
        }
        _ => value.as_str().into(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use celadmit::__private::Operation::{Connect, Create, Update};
    use celadmit::__private::Reads;
    use celadmit::rego::{Bundle, Entry};

    #[test]
    fn opas_rules_are_registered_for_no_subresource_but_to_judge_connections() {
        let connections = "attach CONNECT, exec CONNECT, portforward CONNECT, proxy CONNECT";
        for (operations, expected) in [(&[Create, Update][..], ""), (&[Create, Update, Connect], connections)] {
            let entry = Entry { code: |_| None, slots: 0, input: Reads::Whole, data: Reads::Whole };
            let admission = Some((entry, operations));
            let bundle = Bundle { templates: &[], admission, modules: &[] };
            let mut wanted = Vec::new();
            assert!(super::register(Box::leak(Box::new(bundle)), &mut wanted).is_none());
            let (whole, parts): (Vec<_>, Vec<_>) =
                wanted[0].targets.iter().copied().partition(|target| target.subresource.is_empty());
            assert_eq!(whole.len(), operations.len());
            let parts: BTreeSet<_> = parts.iter().map(|of| format!("{} {}", of.subresource, of.operation)).collect();
            assert_eq!(Vec::from_iter(parts).join(", "), expected);
        }
    }
}
