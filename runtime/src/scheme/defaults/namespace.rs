//! A Namespace's name label and phase.

use bumpalo::Bump;

use crate::scheme::edit::{fill_zero, set, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, namespace: &mut Value<'a>) {
    label_with_name(arena, namespace);
    within(arena, namespace, "status", |status| fill_zero(arena, status, "phase", "Active"));
}

pub(in crate::scheme) fn label_with_name<'a>(arena: &'a Bump, namespace: &mut Value<'a>) {
    within(arena, namespace, "metadata", |metadata| {
        let name = metadata.at("name");
        if !name.is_null() {
            within(arena, metadata, "labels", |labels| set(arena, labels, "kubernetes.io/metadata.name", *name));
        }
    });
}
