//! The defaults of a RoleBinding and a ClusterRoleBinding.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill_zero};
use crate::values::Value;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "roleRef", |role| fill_zero(arena, role, "apiGroup", GROUP));
    each(arena, object, "subjects", |subject| {
        if matches!(subject.str_at("kind"), "User" | "Group") {
            fill_zero(arena, subject, "apiGroup", GROUP);
        }
    });
}
