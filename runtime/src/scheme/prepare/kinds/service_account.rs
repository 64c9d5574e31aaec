//! What the API server keeps of a ServiceAccount.

use bumpalo::Bump;

use crate::scheme::edit::{each, remove_all};
use crate::values::Value;

/// Of each reference to a Secret, only the name is kept.
pub(super) fn prepare<'a>(arena: &'a Bump, account: &mut Value<'a>) {
    each(arena, account, "secrets", |secret| {
        remove_all(arena, secret, &["apiVersion", "fieldPath", "kind", "namespace", "resourceVersion", "uid"]);
    });
}
