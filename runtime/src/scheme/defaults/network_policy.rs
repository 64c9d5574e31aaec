//! A NetworkPolicy's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill, fill_zero, is_zero, list};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec", |spec| {
        let egress = (!is_zero(spec.at("egress"))).then_some("Egress");
        fill_zero(arena, spec, "policyTypes", list(arena, ["Ingress"].into_iter().chain(egress).map(Value::text)));
        for ports in ["ingress.ports", "egress.ports"] {
            each(arena, spec, ports, |port| fill(arena, port, "protocol", "TCP"));
        }
    });
}
