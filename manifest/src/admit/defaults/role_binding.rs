//! The defaults of a RoleBinding and a ClusterRoleBinding.

use serde_json::Value;

use crate::admit::edit::{each, fill_zero};

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn apply(object: &mut Value) {
    each(object, "roleRef", &mut |role| fill_zero(role, "apiGroup", GROUP));
    each(object, "subjects", &mut |subject| {
        if subject["kind"] == "User" || subject["kind"] == "Group" {
            fill_zero(subject, "apiGroup", GROUP);
        }
    });
}
