//! The objects of a cluster that the plugins read.

use std::collections::BTreeMap;

use crate::decoding::decode_json;
use crate::program::Owned;
use crate::values::{Json, Value};

/// Whether a kind's objects live in a namespace; `None` for a kind that no plugin reads.
pub(super) fn is_namespaced(api_version: &str, kind: &str) -> Option<bool> {
    match (api_version, kind) {
        ("v1", "ServiceAccount" | "LimitRange") => Some(true),
        ("scheduling.k8s.io/v1", "PriorityClass")
        | ("node.k8s.io/v1", "RuntimeClass")
        | ("storage.k8s.io/v1", "StorageClass")
        | ("networking.k8s.io/v1", "IngressClass") => Some(false),
        _ => None,
    }
}

type ByName<T> = BTreeMap<String, T>;

/// By kind, namespace and name. The namespace of a cluster-scoped object is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct State(ByName<ByName<ByName<Owned>>>);

impl State {
    pub fn insert(&mut self, object: &Value<'_>) {
        let json = Json(object).to_string();
        let Ok(copy) = Owned::of_value(json.len(), |arena| decode_json(arena.alloc_slice_copy(json.as_bytes()), arena))
        else {
            return;
        };
        let metadata = object.at("metadata");
        let [kind, namespace, name] =
            [object.str_at("kind"), metadata.str_at("namespace"), metadata.str_at("name")].map(str::to_owned);
        self.0.entry(kind).or_default().entry(namespace).or_default().insert(name, copy);
    }

    pub fn remove(&mut self, kind: &str, namespace: &str, name: &str) {
        if let Some(objects) = self.0.get_mut(kind).and_then(|it| it.get_mut(namespace)) {
            objects.remove(name);
        }
    }

    pub fn clear(&mut self, kind: &str) {
        self.0.remove(kind);
    }

    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value<'_>> {
        Some(self.0.get(kind)?.get(namespace)?.get(name)?.get().value)
    }

    /// In the order of their names.
    pub fn list<'s>(&'s self, kind: &str, namespace: &str) -> impl Iterator<Item = &'s Value<'s>> + use<'s> {
        let objects = self.0.get(kind).and_then(|it| it.get(namespace));
        objects.into_iter().flat_map(BTreeMap::values).map(|object| object.get().value)
    }
}
