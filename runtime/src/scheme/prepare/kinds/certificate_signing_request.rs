//! A CertificateSigningRequest records who asked for it, whatever its manifest says.

use bumpalo::Bump;

use crate::scheme::edit::{copy, remove_all, set, within};
use crate::scheme::prepare::Kind;
use crate::values::Value;

pub(in crate::scheme::prepare) fn is(kind: Kind<'_>) -> bool {
    (kind.group, kind.name) == ("certificates.k8s.io", "CertificateSigningRequest")
}

/// `user` is a `userInfo`. An update cannot change anything in the spec.
pub(in crate::scheme::prepare) fn record_requester<'a>(
    arena: &'a Bump,
    request: &mut Value<'a>,
    user: &Value<'a>,
    old: Option<&Value<'a>>,
) {
    if let Some(old) = old {
        return copy(arena, request, "spec", old);
    }
    within(arena, request, "spec", |spec| {
        for field in ["username", "uid", "groups", "extra"] {
            match *user.at(field) {
                Value::Null => remove_all(arena, spec, &[field]),
                value => set(arena, spec, field, value),
            }
        }
    });
}
