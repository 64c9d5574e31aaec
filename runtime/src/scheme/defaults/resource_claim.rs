//! The defaults of a ResourceClaim and a ResourceClaimTemplate.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill_zero, is_zero};
use crate::values::Value;

/// `path` leads to the claim's spec, which a template holds one level down.
pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>, version: &str, path: &'a str) {
    each(arena, object, path, |spec| {
        each(arena, spec, "devices.requests", |request| {
            each(arena, request, "exactly", |exactly| devices(arena, exactly));
            each(arena, request, "firstAvailable", |choice| devices(arena, choice));
            // v1beta1 has the fields of `exactly` in the request itself.
            if version == "v1beta1" && !is_zero(request.at("deviceClassName")) {
                devices(arena, request);
            }
        });
    });
}

fn devices<'a>(arena: &'a Bump, request: &mut Value<'a>) {
    fill_zero(arena, request, "allocationMode", "ExactCount");
    if request.str_at("allocationMode") == "ExactCount" {
        fill_zero(arena, request, "count", Value::Int(1));
    }
    each(arena, request, "tolerations", |toleration| fill_zero(arena, toleration, "operator", "Equal"));
}
