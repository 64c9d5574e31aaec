//! What the API server keeps of a ServiceAccount.

use serde_json::Value;

use crate::admit::edit::{each, remove_all};

/// Of each reference to a Secret, only the name is kept.
pub(super) fn apply(object: &mut Value) {
    each(object, "secrets", &mut |secret| {
        remove_all(secret, &["apiVersion", "fieldPath", "kind", "namespace", "resourceVersion", "uid"]);
    });
}
