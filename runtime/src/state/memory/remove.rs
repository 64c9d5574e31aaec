//! Takes an object away, and brings back the one that it overrode.

use super::definitions::is_definition;
use super::{MemoryCluster, ParamKind, kind_of, param_kind};
use crate::program::split_api_version;
use crate::state::{Identity, Object, Params, rbac};

impl MemoryCluster {
    /// Removes an object that was applied. `namespace` is empty for a cluster-scoped one.
    pub fn remove(&mut self, api_version: &str, kind: &str, namespace: &str, name: &str) {
        #[cfg(feature = "admit")]
        self.plugins.forget(api_version, kind, Some((namespace, name)));
        let binding_kind = self.binding_kind(api_version, kind);
        if let Some(kind) = binding_kind {
            self.unbind(kind, name);
        } else if (api_version, kind) == ("v1", "Namespace") {
            self.namespaces.remove(name);
        } else if is_definition(api_version, kind) {
            self.define(name, None);
        } else if let Some(kind) = rbac::Kind::of(api_version, kind) {
            self.rbac.remove(kind, namespace, name);
        } else if let Some(pods) = self.pods_if(api_version, kind) {
            pods.set(namespace, name, None);
        }
        let mut has_no_home = false;
        if let Some(rego) = &mut self.rego {
            let identity = Identity { api_version, kind, namespace, name };
            rego.restore(identity, None);
            has_no_home = rego.is_own(identity);
        }
        let mut home: Option<&Params> = None;
        if let Some(ParamKind { params: Some(params), .. }) = param_kind(&mut self.kinds, api_version, kind) {
            params.remove(namespace, name);
            self.prepared.schedules = Default::default();
            home = Some(params);
        }
        let overridden = |embedded: &&Object| {
            let (object, metadata) = (embedded.value(), embedded.value().at("metadata"));
            match embedded.binding() {
                Some(binding) => binding_kind == Some(kind_of(binding)) && binding.name == name,
                None => {
                    (split_api_version(object.str_at("apiVersion")).0, object.str_at("kind"), metadata.str_at("name"))
                        == (split_api_version(api_version).0, kind, name)
                        && (has_no_home
                            || home.is_some_and(|of| of.home(metadata.str_at("namespace")) == of.home(namespace)))
                }
            }
        };
        if let Some(embedded) = self.embedded.iter().find(overridden) {
            self.insert(embedded.clone());
        }
    }

    /// Like [`MemoryCluster::remove`], but what `base` holds under that name applies again.
    pub fn revert(&mut self, base: &MemoryCluster, api_version: &str, kind: &str, namespace: &str, name: &str) {
        self.remove(api_version, kind, namespace, name);
        if let (Some(rego), Some(base)) = (&mut self.rego, &base.rego) {
            rego.restore(Identity { api_version, kind, namespace, name }, Some(base));
        }
        let wanted = (split_api_version(api_version).0, kind);
        let earlier = match wanted {
            _ if self.binding_kind(api_version, kind).is_some() => (base
                .policies
                .iter()
                .filter(|state| state.policy.kyverno.is_none()))
            .flat_map(|state| &state.bindings)
            .find(|object| object.binding().is_some_and(|binding| (kind_of(binding), binding.name) == (kind, name))),
            ("", "Namespace") => base.namespaces.get(name),
            _ if is_definition(api_version, kind) => base.definitions.get(name),
            _ => (base.kinds.iter().filter(|known| known.is(wanted.0, kind)))
                .filter_map(|known| known.params.as_ref())
                .find_map(|params| params.get(params.home(namespace), name))
                .map(|param| &param.object),
        };
        earlier.into_iter().for_each(|object| self.insert(object.clone()));
    }
}
