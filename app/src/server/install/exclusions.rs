//! What is kept from the webhook so that its outage cannot lock a cluster, and which policies that narrows.

use std::collections::BTreeSet;

use celadmit::host::{Kind, Operator, POLICY_RESOURCES, REVIEW_RESOURCES, Requirement, Resources, Selector};
use serde_json::{Value, json};

use super::Arguments;
use super::entries::{Role, Webhook};
use super::rules::Target;
use super::wanted::Wanted;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";
/// How many policies a note names.
const NAMED: usize = 5;
const LEASES: Resources = ("coordination.k8s.io", &["leases"]);
const NODES: Resources = ("", &["nodes"]);
/// Policies see these, but the API server sends them to no webhook.
const NEVER_SENT: Resources =
    ("admissionregistration.k8s.io", &["mutatingwebhookconfigurations", "validatingwebhookconfigurations"]);
/// The runtime would allow these, but an outage would not, and `authorizer` would call itself.
const EXEMPT: [Resources; 3] = [POLICY_RESOURCES, REVIEW_RESOURCES[0], REVIEW_RESOURCES[1]];

pub(super) fn selector(arguments: &Arguments) -> Value {
    json!({ "matchExpressions": [{ "key": NAME_LABEL, "operator": "NotIn", "values": namespaces(arguments) }] })
}

fn excluded(role: Role, arguments: &Arguments) -> impl Iterator<Item = &'static Resources> + use<> {
    let exempt: &[Resources] = if role == Role::Policies { &EXEMPT } else { &[] };
    (!arguments.include_leases).then_some(&LEASES).into_iter().chain(exempt)
}

/// Drops the rules that name an excluded resource outright.
pub(super) fn narrow(entry: &mut Webhook<'_>, arguments: &Arguments) {
    for (group, names) in excluded(entry.role, arguments) {
        entry.targets.retain(|target| target.group != *group || !names.contains(&target.resource));
    }
}

/// A condition costs the API server time on every request, so there is one only for what a wildcard still reaches.
pub(super) fn conditions(entry: &Webhook<'_>, arguments: &Arguments) -> Vec<Value> {
    let tests: Vec<_> = excluded(entry.role, arguments)
        .filter(|resources| entry.targets.iter().any(|target| reaches(target, resources)))
        .map(|(group, names)| {
            format!("request.resource.group == '{group}' && request.resource.resource in ['{}']", names.join("', '"))
        })
        .collect();
    let condition = || json!({ "name": "not-excluded", "expression": format!("!({})", tests.join(" || ")) });
    (!tests.is_empty()).then(condition).into_iter().collect()
}

pub(super) fn notes(wanted: &[Wanted<'_>], kinds: &[Kind], arguments: &Arguments) -> Vec<String> {
    let note = |fact, is_narrowed: &dyn Fn(&Wanted<'_>) -> bool| {
        let names: Vec<_> = wanted.iter().filter(|of| is_narrowed(of)).map(|of| of.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{fact}, which narrows {}", summary(&names)))
    };
    let wants = |of: &Wanted<'_>, resources| of.targets.iter().any(|target| reaches(target, &resources));
    let excluded: Vec<_> = namespaces(arguments).into_iter().collect();
    let notes = [
        note("the API server sends admission policies and their bindings to no webhook", &|of| {
            of.is_static && wants(of, POLICY_RESOURCES)
        }),
        note(&format!("nothing is judged in {}", excluded.join(" or ")), &|of| {
            of.targets.iter().any(|target| meets_namespaces(target, kinds))
                && (excluded.iter().filter(|name| of.home.is_none_or(|home| home == **name)))
                    .any(|name| of.namespaces.is_none_or(|own| may_select(own, name)))
        }),
        note("Leases are not judged without --include-leases", &|of| !arguments.include_leases && wants(of, LEASES)),
        note("the API server sends webhook configurations to no webhook", &|of| wants(of, NEVER_SENT)),
    ];
    notes.into_iter().flatten().chain(node_note(wanted)).collect()
}

/// No `namespaceSelector` leaves Nodes out, and the webhook needs one to run on.
fn node_note(wanted: &[Wanted<'_>]) -> Option<String> {
    let registers =
        |target: &Target<'_>| target.operation == "CREATE" && target.scope != "Namespaced" && reaches(target, &NODES);
    let names: Vec<_> =
        (wanted.iter()).filter(|of| of.targets.iter().any(registers)).map(|of| of.name.as_str()).collect();
    (!names.is_empty() && wanted.iter().any(|of| of.fails_closed)).then(|| {
        format!("new Nodes are judged for {}, so none may be able to join while the webhook is down", summary(&names))
    })
}

fn namespaces(arguments: &Arguments) -> BTreeSet<&str> {
    let system = (!arguments.include_kube_system).then_some("kube-system");
    arguments.exclude_namespace.iter().chain([&arguments.namespace]).map(String::as_str).chain(system).collect()
}

fn reaches(target: &Target<'_>, (group, names): &Resources) -> bool {
    matches!(target.subresource, "" | "*") && names.iter().any(|name| target.reaches(group, name))
}

/// Whether a `namespaceSelector` has a say: over what lives in a namespace, and over Namespaces themselves.
fn meets_namespaces(target: &Target<'_>, kinds: &[Kind]) -> bool {
    let is_cluster_wide = target.scope == "Cluster"
        || (kinds.iter())
            .any(|kind| (kind.group, kind.resource) == (target.group, target.resource) && !kind.namespaced);
    !is_cluster_wide || target.reaches("", "namespaces")
}

/// The name is the only label of the namespace that is known here.
fn may_select(selector: Selector<'_>, namespace: &str) -> bool {
    selector.0.iter().all(|Requirement(key, operator, values)| match operator {
        _ if *key != NAME_LABEL => true,
        Operator::In => values.contains(&namespace),
        Operator::NotIn => !values.contains(&namespace),
        Operator::Exists => true,
        Operator::DoesNotExist => false,
    })
}

/// Kyverno's generated rules follow their policy, under its name.
fn summary(names: &[&str]) -> String {
    let mut names = names.to_vec();
    names.dedup();
    match names.split_at_checked(NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
