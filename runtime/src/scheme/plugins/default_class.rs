//! DefaultStorageClass and DefaultIngressClass: an object that names no class gets the one marked as the default.

use std::cmp::Reverse;

use bumpalo::Bump;

use super::State;
use crate::scheme::edit::{annotation, fill, within};
use crate::values::Value;

pub(super) fn of_claim<'a>(arena: &'a Bump, claim: &mut Value<'a>, state: &'a State) {
    let marks = ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
    if annotation(claim, "volume.beta.kubernetes.io/storage-class").is_null()
        && let Some(name) = default(state, "StorageClass", &marks)
    {
        within(arena, claim, "spec", |spec| fill(arena, spec, "storageClassName", name));
    }
}

pub(super) fn of_ingress<'a>(arena: &'a Bump, ingress: &mut Value<'a>, state: &'a State) {
    if annotation(ingress, "kubernetes.io/ingress.class").is_null()
        && let Some(name) = default(state, "IngressClass", &["ingressclass.kubernetes.io/is-default-class"])
    {
        within(arena, ingress, "spec", |spec| fill(arena, spec, "ingressClassName", name));
    }
}

/// Of several, the newest, and then the first by name.
fn default<'s>(state: &'s State, kind: &str, marks: &[&str]) -> Option<&'s str> {
    (state.list(kind, ""))
        .map(|class| class.at("metadata"))
        .filter(|metadata| marks.iter().any(|mark| metadata.at("annotations").str_at(mark) == "true"))
        .min_by_key(|metadata| Reverse(metadata.str_at("creationTimestamp")))
        .map(|metadata| metadata.str_at("name"))
}
