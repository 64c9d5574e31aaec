//! Finds the resource of a kind that the set has no CRD for. A wrong guess must never skip a policy.

use super::router::Routing;
use crate::program::binding::{Rule, lists};
use crate::values::Error;

/// Objects of these kinds are sent to a subresource of another kind's resource.
const OF_SUBRESOURCES: [(&str, &str); 9] = [
    ("", "NodeProxyOptions"),
    ("", "PodAttachOptions"),
    ("", "PodExecOptions"),
    ("", "PodPortForwardOptions"),
    ("", "PodProxyOptions"),
    ("", "ServiceProxyOptions"),
    ("authentication.k8s.io", "TokenRequest"),
    ("autoscaling", "Scale"),
    ("policy", "Eviction"),
];

/// The resource, and whether it is namespaced if a CRD in the cluster tells.
pub(super) fn find(
    routing: Routing<'_>,
    group: &str,
    kind: &str,
    subresource: &str,
) -> Result<(String, Option<bool>), Error> {
    let held = routing.cluster.in_memory().and_then(|cluster| cluster.applied_definition("kind", (group, kind)));
    if let Some(spec) = held.map(|crd| crd.value().at("spec"))
        && let Some(plural) = spec.at("names").at("plural").as_str()
    {
        return Ok((plural.into(), Some(spec.str_at("scope") != "Cluster")));
    }
    Ok((guess(routing, group, kind, subresource)?, None))
}

/// The kind's regular plural: if a rule for its group names that, or if nothing could match the kind under any resource.
fn guess(routing: Routing<'_>, group: &str, kind: &str, subresource: &str) -> Result<String, Error> {
    let (engines, program) = (&routing.router.engines, routing.router.engines.program());
    let rules = program.policies.iter().chain(engines.mutating()).flat_map(|policy| policy.constraints.rules);
    let resources = |rule: &Rule<'static>| rule.resources.iter().map(|resource| resource.0);

    let singular = kind.to_ascii_lowercase();
    let plurals = [format!("{singular}s"), format!("{singular}es"), format!("{}ies", singular.trim_end_matches('y'))];
    let mut named = rules.clone().filter(|rule| rule.groups.contains(&group)).flat_map(resources);
    if let Some(resource) = named.find(|resource| plurals.iter().any(|plural| plural == resource)) {
        return Ok(resource.into());
    }

    // A CRD may choose any plural, except one that another kind of its group has.
    let is_taken = |resource| program.kinds().any(|known| (known.group, known.resource) == (group, resource));
    let in_doubt = rules.filter(|rule| lists(rule.groups, group)).flat_map(resources).any(|name| !is_taken(name))
        || !matches!(subresource, "" | "status")
        || OF_SUBRESOURCES.contains(&(group, kind))
        || rego_judges(routing, kind);
    if in_doubt {
        let advice = "compile its CRD with the policies, or name it with Request::resource";
        return Err(Error::invalid(format!("the resource of the kind {kind} in {group:?} is not known: {advice}")));
    }
    Ok(crate::program::regular_plural(kind))
}

/// Rego matches by kind, but may read the resource.
#[cfg(feature = "rego")]
fn rego_judges(routing: Routing<'_>, kind: &str) -> bool {
    routing.router.engines.gatekeeper.is_some_and(|engine| {
        engine.0.admission.is_some()
            || routing.cluster.rego().is_none_or(|state| !state.for_kind(kind).constraints.is_empty())
    })
}

#[cfg(not(feature = "rego"))]
fn rego_judges(_: Routing<'_>, _: &str) -> bool {
    false
}
