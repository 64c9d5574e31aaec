//! Role bindings, and the ServiceAccounts that they name.

use serde_json::Value;

use super::edit::{each, fill_zero, remove};

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn binding(object: &mut Value) {
    each(object, "roleRef", &mut |role| fill_zero(role, "apiGroup", GROUP));
    each(object, "subjects", &mut |subject| {
        if subject["kind"] == "User" || subject["kind"] == "Group" {
            fill_zero(subject, "apiGroup", GROUP);
        }
    });
}

/// Of each reference to a Secret, only the name is kept.
pub(super) fn service_account(object: &mut Value) {
    each(object, "secrets", &mut |secret| {
        remove(secret, &["apiVersion", "fieldPath", "kind", "namespace", "resourceVersion", "uid"]);
    });
}
