//! The pods that exist, by namespace.

use std::collections::HashMap;

use super::Object;

/// Each namespace's are sorted by name, as the API server lists them.
#[derive(Clone, Debug, Default)]
pub(super) struct Pods(HashMap<String, Vec<Object>>);

impl Pods {
    pub fn set(&mut self, namespace: &str, name: &str, pod: Option<Object>) {
        let namespace = if namespace.is_empty() { "default" } else { namespace };
        let pods = self.0.entry(namespace.into()).or_default();
        let position = pods.binary_search_by(|pod| pod.name().cmp(name));
        let (Ok(start) | Err(start)) = position;
        pods.splice(start..start + usize::from(position.is_ok()), pod);
    }

    pub fn of(&self, namespace: &str) -> &[Object] {
        self.0.get(namespace).map_or(&[], Vec::as_slice)
    }
}
