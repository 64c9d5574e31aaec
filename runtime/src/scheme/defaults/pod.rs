//! The defaults that a Pod gets and a template does not.

use bumpalo::Bump;

use super::pod_resources;
use crate::scheme::edit::{each, each_container, fill, integer, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>) {
    within(arena, pod, "spec", |spec| {
        pod_resources::fill_in(arena, spec);
        fill(arena, spec, "enableServiceLinks", true);
        if spec.is_true_at("hostNetwork") {
            each_container(arena, spec, |container| each(arena, container, "ports", |port| expose(arena, port)));
        }
    });
}

fn expose<'a>(arena: &'a Bump, port: &mut Value<'a>) {
    if let Some(number @ 1..) = integer(port.at("containerPort")) {
        fill(arena, port, "hostPort", number);
    }
}
