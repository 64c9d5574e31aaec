//! The objects of a cluster that the plugins read.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::admit::edit::text;

const READ: [(&str, &str); 6] = [
    ("v1", "ServiceAccount"),
    ("v1", "LimitRange"),
    ("scheduling.k8s.io/v1", "PriorityClass"),
    ("node.k8s.io/v1", "RuntimeClass"),
    ("storage.k8s.io/v1", "StorageClass"),
    ("networking.k8s.io/v1", "IngressClass"),
];

type ByName<T> = BTreeMap<String, T>;

/// By kind, namespace and name. The namespace of a cluster-scoped object is empty.
#[derive(Clone, Debug, Default)]
pub(in crate::admit) struct State(ByName<ByName<ByName<Value>>>);

impl State {
    pub fn reads(api_version: &str, kind: &str) -> bool {
        READ.contains(&(api_version, kind))
    }

    pub fn insert(&mut self, object: Value) {
        let [kind, namespace, name] = [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]]
            .map(|part| text(part).to_owned());
        self.0.entry(kind).or_default().entry(namespace).or_default().insert(name, object);
    }

    pub(super) fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value> {
        self.0.get(kind)?.get(namespace)?.get(name)
    }

    /// In the order of their names.
    pub(super) fn list<'s>(&'s self, kind: &str, namespace: &str) -> impl Iterator<Item = &'s Value> + use<'s> {
        let objects = self.0.get(kind).and_then(|it| it.get(namespace));
        objects.into_iter().flat_map(BTreeMap::values)
    }
}
