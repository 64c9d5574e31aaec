//! The role and the subjects of a RoleBinding and a ClusterRoleBinding.

use serde_json::Value;

use super::Field;
use super::forms::{DNS_SUBDOMAIN, PATH_SEGMENT};

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn check(binding: &Field<'_>, old: Option<&Value>) {
    let is_namespaced = binding.value["kind"] == "RoleBinding";
    let role = binding.get("roleRef");
    role.get("apiGroup").one_of(&[GROUP]);
    role.get("kind").one_of(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    if role.get("name").require("name the role to grant") {
        role.get("name").form(PATH_SEGMENT);
    }
    if let Some(old) = old {
        role.immutable(&old["roleRef"]);
    }
    binding.each("subjects", |subject| {
        let (name, kind, group) = (subject.get("name"), subject.get("kind"), subject.get("apiGroup"));
        let is_named = name.require("name the user, group or ServiceAccount");
        match kind.text() {
            "ServiceAccount" => {
                if is_named {
                    name.form(DNS_SUBDOMAIN);
                }
                group.one_of(&[""]);
                if !is_namespaced {
                    subject.get("namespace").require("a ClusterRoleBinding must give the ServiceAccount's namespace");
                }
            }
            "User" | "Group" => group.one_of(&[GROUP]),
            _ => kind.unsupported(&["ServiceAccount", "User", "Group"]),
        }
    });
}
