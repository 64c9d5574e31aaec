//! Which requests each part of the binary wants to be sent.

use celadmit::PolicySet;
use celadmit::host::pod_security::POD_RESOURCES;
use celadmit::host::{Operation, Policy, Selector};
use celadmit::pod_security::NAME;
use celadmit_kube::host::Stage;

use super::rules::Target;
use crate::server::handler::Registration;

/// What one policy or handler asks for.
pub(super) struct Wanted<'a> {
    /// What notes call it.
    pub(super) name: String,
    pub(super) targets: Vec<Target<'a>>,
    /// Its own `namespaceSelector`, if it has one.
    pub(super) namespaces: Option<Selector<'a>>,
    /// The one namespace that it is for, if it is a namespaced policy of Kyverno's.
    pub(super) home: Option<&'a str>,
    pub(super) fails_closed: bool,
    /// Whether it is a policy of `staticManifestsDir`.
    pub(super) is_static: bool,
}

impl<'a> Wanted<'a> {
    /// These requests in every namespace, failing closed.
    pub(super) fn everywhere(name: &str, targets: Vec<Target<'a>>) -> Self {
        Wanted { name: name.into(), targets, namespaces: None, home: None, fails_closed: true, is_static: false }
    }

    /// What each of a stage's policies wants. Bindings only narrow a policy, and can change later, so none is read.
    pub(super) fn by_policies(stage: Stage, policies: &PolicySet) -> Vec<Self> {
        // A mutating policy's `*` does not include DELETE.
        let is_judged =
            |target: &Target<'a>| stage == Stage::Validating || target.operation != Operation::Delete.as_str();
        let wanted = |policy: &'static Policy| Wanted {
            name: policy.name.into(),
            targets: policy.constraints.rules.iter().flat_map(Target::all_of).filter(is_judged).collect(),
            namespaces: Some(policy.constraints.namespaces),
            home: policy.kyverno.map(|kyverno| kyverno.namespace).filter(|namespace| !namespace.is_empty()),
            fails_closed: policy.fails_closed,
            is_static: policy.is_static,
        };
        let is_asked = |policy: &&Policy| policy.kyverno.is_none_or(|kyverno| kyverno.admission);
        stage.policies(policies).into_iter().filter(is_asked).map(wanted).collect()
    }

    /// Not `pods/*`: Pod Security ignores the other subresources, and an outage would stop their binding and status.
    pub(super) fn by_pod_security() -> Self {
        let others = [["", "pods", "ephemeralcontainers"], ["", "pods", "resize"], ["", "namespaces", ""]];
        let mut targets = Vec::new();
        for [group, resource, subresource] in POD_RESOURCES.iter().map(|of| [of.group, of.resource, ""]).chain(others) {
            for operation in ["CREATE", "UPDATE"] {
                targets.push(Target { group, version: "v1", resource, subresource, scope: "*", operation });
            }
        }
        Wanted::everywhere(NAME, targets)
    }

    pub(super) fn by_handler(handler: &'a Registration) -> Self {
        let (resource, subresource) = handler.resource.split_once('/').unwrap_or((&handler.resource, ""));
        let target = |operation: &&'static str| Target {
            group: &handler.group,
            version: &handler.version,
            resource,
            subresource,
            scope: "*",
            operation,
        };
        Wanted::everywhere(&format!("the handler {}", handler.name), handler.operations.iter().map(target).collect())
    }
}
