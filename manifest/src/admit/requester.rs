//! A CertificateSigningRequest records who asked for it, whatever its manifest says.

use serde_json::{Value, json};

use super::edit::{copy, remove, set, within};
use crate::schema::Kind;

const FIELDS: [&str; 4] = ["username", "uid", "groups", "extra"];

/// The `userInfo` of a request that names nobody.
pub(super) fn administrator() -> Value {
    json!({"username": "admin", "groups": ["system:masters", "system:authenticated"]})
}

pub(super) fn is_recorded_in(kind: &Kind) -> bool {
    kind.group == "certificates.k8s.io" && kind.kind == "CertificateSigningRequest"
}

/// `user` is a `userInfo`. An update cannot change anything in the spec.
pub(super) fn record(request: &mut Value, old: Option<&Value>, user: &Value) {
    if let Some(old) = old {
        return copy(request, "spec", old);
    }
    within(request, "spec", |spec| {
        for field in FIELDS {
            match &user[field] {
                Value::Null => drop(remove(spec, field)),
                value => set(spec, field, value.clone()),
            }
        }
    });
}
