//! Replaces all objects of a kind at once.

use std::ops::Deref;

use bumpalo::Bump;
use serde::Serialize;

use super::definitions::is_definition;
use super::{MemoryCluster, kind_of, param_kind};
use crate::decoding::{Plan, Reads, decode_struct, parts, serialize};
use crate::program::split_api_version;
use crate::state::{Identity, Object, rbac};
use crate::values::{Error, with};

static IDENTITY: Reads = parts!(
    "apiVersion": Reads::SURFACE,
    "kind": Reads::SURFACE,
    "metadata": parts!("name": Reads::SURFACE, "namespace": Reads::SURFACE),
);

impl MemoryCluster {
    /// Makes these the only applied objects of a kind. An embedded object applies unless one of them overrides it.
    ///
    /// It takes references or `Arc`s, so a reflector's `store.state()` can be passed as it is. An object with no
    /// `apiVersion` or `kind`, as in a list of `DynamicObject`s, gets the given ones. Each is taken as by
    /// [`apply_stored`](MemoryCluster::apply_stored).
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # let policies = celadmit::PolicySet::empty();
    /// let mut cluster = policies.cluster();
    /// cluster.replace("v1", "Namespace", &[json!({"metadata": {"name": "shop"}})])?;
    /// cluster.replace("v1", "Namespace", &[json!({"metadata": {"name": "bank"}})])?;
    /// assert!(cluster.listed_namespace("shop").is_none() && cluster.listed_namespace("bank").is_some());
    /// # Ok::<(), celadmit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an object has another kind or `apiVersion`, has no name, or is a binding that a cluster would refuse. Nothing
    /// has changed then.
    pub fn replace(
        &mut self,
        api_version: &str,
        kind: &str,
        objects: impl IntoIterator<Item: Deref<Target: Serialize>>,
    ) -> Result<(), Error> {
        if api_version.is_empty() || kind.is_empty() {
            return Err(Error::invalid("objects are replaced by an apiVersion and a kind"));
        }
        let (arena, plan) = (Bump::new(), Plan::union(&[&IDENTITY]));
        let mut sorted = Vec::new();
        for object in objects {
            let own = Identity::of(&serialize(&*object, &arena, &plan)?);
            if !(["", api_version].contains(&own.api_version) && ["", kind].contains(&own.kind)) {
                let Identity { api_version: own_version, kind: own_kind, name, .. } = own;
                let why =
                    format!("the object {name:?} is a {own_kind} of {own_version}, not a {kind} of {api_version}");
                return Err(Error::invalid(why));
            }
            sorted.push(((own.namespace, own.name), object));
        }
        // A store lists in any order, and the state's sorted lists fill in linear time only in theirs.
        sorted.sort_by_key(|(key, _)| *key);
        let mut draft = self.clone();
        draft.clear(api_version, kind);
        for (_, object) in sorted {
            draft.add(false, |arena| {
                let types = [("apiVersion", api_version), ("kind", kind)];
                let types = types.map(|(key, text)| (key, (&*arena.alloc_str(text)).into()));
                Ok(with(arena, &decode_struct(&&*object, arena)?, &types))
            })?;
        }
        *self = draft;
        Ok(())
    }

    /// Leaves only the embedded objects of a kind.
    fn clear(&mut self, api_version: &str, kind: &str) {
        #[cfg(feature = "admit")]
        self.plugins.forget(api_version, kind, None);
        let binding_kind = self.binding_kind(api_version, kind);
        if let Some(kind) = binding_kind {
            self.prepared = Default::default();
            self.bound.retain(|(own, _), _| *own != kind);
            for state in self.policies.iter_mut().filter(|state| state.policy.kyverno.is_none()) {
                state.bindings.retain(|object| object.binding().map(kind_of) != Some(kind));
            }
        } else if (api_version, kind) == ("v1", "Namespace") {
            self.namespaces.clear();
        } else if is_definition(api_version, kind) {
            Vec::from_iter(self.definitions.keys().cloned()).iter().for_each(|name| self.define(name, None));
        } else if let Some(kind) = rbac::Kind::of(api_version, kind) {
            self.rbac.clear(kind);
        } else if let Some(pods) = self.pods_if(api_version, kind) {
            *pods = Default::default();
        }
        if let Some(rego) = &mut self.rego {
            rego.clear(api_version, kind);
        }
        if let Some(params) = param_kind(&mut self.kinds, api_version, kind).and_then(|known| known.params.as_mut()) {
            params.clear();
            self.params_changed();
        }
        let is_of_kind = |embedded: &&Object| match embedded.binding() {
            Some(binding) => binding_kind == Some(kind_of(binding)),
            None => {
                let own = Identity::of(embedded.value());
                (split_api_version(own.api_version).0, own.kind) == (split_api_version(api_version).0, kind)
            }
        };
        self.embedded.clone().iter().filter(is_of_kind).for_each(|object| self.insert(object.clone()));
    }
}
