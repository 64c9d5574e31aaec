//! The CRDs that the cluster holds, by which objects are converted between versions.

use bumpalo::Bump;
use serde::Serialize;

use super::MemoryCluster;
use crate::decoding::decode_struct;
use crate::program::split_api_version;
use crate::state::Object;
use crate::state::convert::{Definition, through_storage};
use crate::values::Json;

pub(super) fn is_definition(api_version: &str, kind: &str) -> bool {
    kind == "CustomResourceDefinition" && split_api_version(api_version).0 == "apiextensions.k8s.io"
}

impl MemoryCluster {
    /// Adds, replaces or removes the CRD of this name, and converts the params anew.
    pub(super) fn define(&mut self, name: &str, crd: Option<&Object>) {
        let earlier = match crd {
            Some(crd) => self.definitions.insert(name.into(), crd.as_definition()),
            None => self.definitions.remove(name),
        };
        let Some(name) = crd.or(earlier.as_ref()).map(|crd| Definition::of(crd).name("kind")) else { return };
        if let Some(known) = self.kinds.iter_mut().find(|known| known.is(name.0, name.1)) {
            known.versions.definition = crd.or_else(|| self.compiled.find("kind", name)).cloned();
            known.params.iter_mut().for_each(|params| params.convert(&known.versions));
            self.params_changed();
        }
    }

    /// `name` is as [`Definition::name`] gives it for `which`.
    pub(crate) fn applied_definition(&self, which: &str, name: (&str, &str)) -> Option<&Object> {
        self.definitions.values().find(|crd| Definition::of(crd).name(which) == name)
    }

    /// For a host that watches each version that a `paramKind` names: an object then replaces only its own version.
    pub fn expect_each_version(&mut self) {
        self.each_is_applied = true;
        self.kinds.iter_mut().for_each(|known| known.versions.each_is_applied = true);
    }

    /// The JSON of a stored object as it is read in `api_version`. `None` if it needs no conversion, or one that only
    /// the API server can make.
    pub fn read_as(&self, object: &impl Serialize, api_version: &str) -> Option<String> {
        let arena = Bump::new();
        let object = decode_struct(object, &arena).ok()?;
        let name = (split_api_version(api_version).0, object.str_at("kind"));
        let crd = self.applied_definition("kind", name).or_else(|| self.compiled.find("kind", name));
        Some(Json(&through_storage(&arena, &object, api_version, crd.map(Definition::of))?).to_string())
    }
}
