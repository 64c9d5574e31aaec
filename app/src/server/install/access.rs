//! The ServiceAccount, and a role for just what `serve` asks of the cluster.

use celadmit_kube::host::Access;
use serde_json::{Value, json};

use super::Arguments;

const RBAC: &str = "rbac.authorization.k8s.io";

pub(super) fn objects(access: &Access, arguments: &Arguments) -> [Value; 3] {
    let rules = access.rules();
    // The prefix keeps a name such as `admin` or `view` from replacing the cluster's own role.
    let role = format!("celadmit:{}", arguments.name);
    let (version, metadata) = (format!("{RBAC}/v1"), json!({ "name": role, "labels": arguments.labels() }));
    [
        json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": arguments.metadata(&arguments.name) }),
        // Printed even with no rule, so that an update takes away what an earlier install was granted.
        json!({ "apiVersion": version, "kind": "ClusterRole", "metadata": metadata, "rules": rules }),
        json!({
            "apiVersion": version,
            "kind": "ClusterRoleBinding",
            "metadata": metadata,
            "roleRef": { "apiGroup": RBAC, "kind": "ClusterRole", "name": role },
            "subjects": [{ "kind": "ServiceAccount", "name": arguments.name, "namespace": arguments.namespace }],
        }),
    ]
}

pub(super) fn notes(access: &Access) -> Vec<String> {
    let guess = |(version, kind): &(&str, &str)| {
        format!("the ClusterRole guesses the resource name of the kind {kind} ({version}): compile its CRD in")
    };
    let mut notes: Vec<_> = access.guessed.iter().map(guess).chain(access.notes.iter().cloned()).collect();
    if access.watched.iter().any(|(group, resource)| group.is_empty() && resource == "secrets") {
        notes.push(
            "the ClusterRole can read every Secret in the cluster, since they are params or a policy looks them up"
                .into(),
        );
    }
    notes
}
