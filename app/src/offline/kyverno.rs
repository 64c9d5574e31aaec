//! Kyverno's objects where they are not compiled in: in `--cluster`, or among the manifests.

use celadmit::PolicySet;
use celadmit_manifest::document::Document;

use super::mutation;

/// What an object of Kyverno's would do in a cluster that runs Kyverno.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Validates,
    Mutates,
    Exempts,
}

impl Role {
    pub(crate) fn of(api_version: &str, kind: &str) -> Option<Role> {
        match (api_version.split_once('/')?.0, kind.strip_prefix("Namespaced").unwrap_or(kind)) {
            ("policies.kyverno.io", "ValidatingPolicy" | "ImageValidatingPolicy")
            | ("kyverno.io", "ClusterPolicy" | "Policy") => Some(Role::Validates),
            ("policies.kyverno.io", "MutatingPolicy") => Some(Role::Mutates),
            ("policies.kyverno.io", "PolicyException") => Some(Role::Exempts),
            _ => None,
        }
    }
}

/// The names of the exceptions that are compiled in, as [`exception_name`] gives them.
pub(crate) fn exceptions(set: &PolicySet) -> impl Iterator<Item = &'static str> {
    let policies = set.program().policies.iter().copied().chain(mutation::policies(set));
    policies.filter_map(|policy| policy.kyverno).flat_map(|kyverno| kyverno.exceptions).map(|exception| exception.name)
}

pub(crate) fn exception_name(namespace: &str, name: &str) -> String {
    format!("{}/{name}", if namespace.is_empty() { "default" } else { namespace })
}

/// The warning for an exception that was given as cluster state, where it exempts nothing.
pub(crate) fn uncompiled_exception(set: &PolicySet, document: &Document) -> Option<String> {
    Role::of(document.api_version(), document.kind()).filter(|role| *role == Role::Exempts)?;
    let name = exception_name(document.namespace(), document.name());
    exceptions(set).all(|own| own != name).then(|| {
        format!("the PolicyException {name:?} is not compiled in, so it does not apply; add it to the policies")
    })
}
