//! DefaultStorageClass and DefaultIngressClass: an object that names no class gets the one marked as the default.

use std::cmp::Reverse;

use serde_json::Value;

use super::State;
use crate::admit::edit::{fill, text, within};

pub(super) fn of_claim(state: &State, claim: &mut Value) {
    let marks = ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
    if claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].is_null()
        && let Some(name) = default(state, "StorageClass", &marks)
    {
        within(claim, "spec", |spec| fill(spec, "storageClassName", name));
    }
}

pub(super) fn of_ingress(state: &State, ingress: &mut Value) {
    if ingress["metadata"]["annotations"]["kubernetes.io/ingress.class"].is_null()
        && let Some(name) = default(state, "IngressClass", &["ingressclass.kubernetes.io/is-default-class"])
    {
        within(ingress, "spec", |spec| fill(spec, "ingressClassName", name));
    }
}

/// Of several, the newest, and then the first by name.
fn default<'s>(state: &'s State, kind: &str, marks: &[&str]) -> Option<&'s str> {
    (state.list(kind, ""))
        .map(|class| &class["metadata"])
        .filter(|metadata| marks.iter().any(|mark| metadata["annotations"][mark] == "true"))
        .min_by_key(|metadata| Reverse(text(&metadata["creationTimestamp"])))
        .map(|metadata| text(&metadata["name"]))
}
