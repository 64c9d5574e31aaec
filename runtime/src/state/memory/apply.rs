//! Checks an object, prunes it, and puts it wherever evaluation looks for it.

use bumpalo::Bump;
use serde::Serialize;

use super::definitions::is_definition;
use super::{MemoryCluster, kind_of, param_kind};
use crate::decoding::{decode_json, decode_struct};
use crate::program::binding::{Problem, read_binding};
use crate::program::{Store, split_api_version};
use crate::state::convert::Definition;
use crate::state::{Identity, Object, Owned, Params, pruned, rbac, stored};
use crate::values::{Error, Value};

impl MemoryCluster {
    /// Adds or replaces an object: a k8s-openapi or kube-derived struct, or a `serde_json::Value`.
    ///
    /// Returns whether evaluation can use it: whether it is a binding of one of the set's policies, a Namespace, an
    /// RBAC object, an object of a `paramKind`, such a kind's CRD or one with several versions,
    /// under Pod Security a Pod, a constraint of one of the
    /// set's templates, Gatekeeper's `Config` or `SyncSet`, or an object of a kind that Rego or a Kyverno policy looks up.
    ///
    /// That answer leaves out `Evaluator::admit`, which also uses any CRD and what the stock admission plugins read.
    ///
    /// # Errors
    ///
    /// If it has no kind or name, or is a binding or constraint that a cluster would refuse. Nothing has changed then.
    pub fn apply(&mut self, object: &impl Serialize) -> Result<bool, Error> {
        self.add(true, |arena| decode_struct(object, arena))
    }

    /// Like [`MemoryCluster::apply`], for an object in JSON.
    ///
    /// # Errors
    ///
    /// As for `apply`, and if the JSON is malformed.
    pub fn apply_json(&mut self, json: &[u8]) -> Result<bool, Error> {
        self.add(true, |arena| decode_json(arena.alloc_slice_copy(json), arena))
    }

    /// Like [`MemoryCluster::apply_json`], for what a cluster holds already. A constraint that is invalid is taken, and
    /// gives an error for each request of its kinds: passing over it would enforce less than was asked for.
    pub fn apply_stored(&mut self, json: &[u8]) -> Result<bool, Error> {
        self.add(false, |arena| decode_json(arena.alloc_slice_copy(json), arena))
    }

    pub(super) fn add(
        &mut self,
        strictly: bool,
        decode: impl for<'a> FnOnce(&'a Bump) -> Result<Value<'a>, Error>,
    ) -> Result<bool, Error> {
        let whole = Owned::build(0, |arena| self.store(arena.alloc(decode(arena)?), arena))?;
        let for_rego = self.rego.as_mut().map_or(Ok(false), |rego| rego.receive(&whole, strictly))?;
        let plan = self.plans.plan(whole.get().value);
        let object = Object::given(plan.and_then(|plan| pruned(whole.get().value, plan)).unwrap_or(whole));
        let usable = match object.binding() {
            Some(binding) => self.position(binding).is_some(),
            None => {
                let value = object.value();
                let (api_version, kind) = (value.str_at("apiVersion"), value.str_at("kind"));
                self.make_room(split_api_version(api_version).0, kind);
                self.learn_scope(value) | ((api_version, kind) == ("v1", "Namespace"))
                    || (is_definition(api_version, kind) && Definition::of(&object).versions("").nth(1).is_some())
                    || rbac::Kind::of(api_version, kind).is_some()
                    || param_kind(&mut self.kinds, api_version, kind).is_some()
                    || self.pods_if(api_version, kind).is_some()
            }
        };
        self.insert(object);
        Ok(usable || for_rego)
    }

    /// Validates an object, and gives it what the API server would have added on storing it.
    fn store<'a>(&self, value: &'a Value<'a>, arena: &'a Bump) -> Result<Store<'a>, Error> {
        let (api_version, kind) = (value.str_at("apiVersion"), value.str_at("kind"));
        let name = value.at("metadata").str_at("name");
        if api_version.is_empty() || kind.is_empty() || name.is_empty() {
            return Err(Error::invalid("an object needs an apiVersion, a kind and a metadata.name"));
        }
        let binding = (self.binding_kind(api_version, kind))
            .map(|_| read_binding(value, arena))
            .transpose()
            .map_err(|problems| Error::invalid(Problem::listed("binding", name, &problems)))?;
        let namespaced = (self.kinds.iter())
            .filter(|known| known.is(split_api_version(api_version).0, kind))
            .any(|known| known.params.as_ref().is_some_and(|params| params.namespaced));
        let namespaced = namespaced
            || (self.rego.is_some() && self.program.kind(api_version, kind).is_some_and(|known| known.namespaced));
        let binding = binding.map(|binding| &*arena.alloc(binding));
        Ok(Store { value: stored(arena, value, namespaced), binding })
    }

    /// If the object is the CRD of a `paramKind` or of what is looked up, notes that the kind exists.
    fn learn_scope(&mut self, object: &Value<'_>) -> bool {
        let (spec, names) = (object.at("spec"), object.at("spec").at("names"));
        let namespaced = spec.str_at("scope") != "Cluster";
        object.str_at("kind") == "CustomResourceDefinition"
            && self.declare_resource(spec.str_at("group"), names.str_at("plural"), names.str_at("kind"), namespaced)
    }

    pub(super) fn insert(&mut self, object: Object) {
        self.rbac.insert(&object);
        #[cfg(feature = "admit")]
        self.give_to_plugins(object.value());
        if let Some(rego) = &mut self.rego {
            rego.set(Identity::of(object.value()), Some(&object));
        }
        if let Some(binding) = object.binding() {
            self.unbind(kind_of(binding), binding.name);
            if let Some(policy) = self.position(binding) {
                self.bound.insert((kind_of(binding), binding.name.into()), policy);
                let bindings = &mut self.policies[policy].bindings;
                bindings.insert(bindings.partition_point(|other| other.name() < binding.name), object.clone());
            }
        }
        let (api_version, kind) = (object.value().str_at("apiVersion"), object.value().str_at("kind"));
        if (api_version, kind) == ("v1", "Namespace") {
            self.namespaces.insert(object.name().into(), object.clone());
        }
        if is_definition(api_version, kind) {
            self.define(object.name(), Some(&object));
        }
        let namespace = object.value().at("metadata").str_at("namespace");
        if let Some(pods) = self.pods_if(api_version, kind) {
            pods.set(namespace, object.name(), Some(object.clone()));
        }
        self.make_room(split_api_version(api_version).0, kind);
        if let Some(known) = param_kind(&mut self.kinds, api_version, kind) {
            let params = known.params.get_or_insert_with(|| Params::new(false));
            if !known.scope_is_known && !namespace.is_empty() {
                params.set_scope(true);
            }
            params.scope_is_assumed = !known.scope_is_known && !params.namespaced;
            params.insert(namespace, &object, &known.versions);
            self.params_changed();
        }
    }
}
