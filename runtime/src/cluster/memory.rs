//! Cluster state in memory: what was embedded at build time, under what was given since.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bumpalo::Bump;
use serde::Serialize;

use super::kept::Kept;
use super::pods::Pods;
use super::rbac::{self, Rbac};
use super::{AccessCheck, Authorization, Cluster, Lookup, Object, Param, Params, PolicyId};
use crate::binding::{Binding, MatchResources, Problem, read_binding};
use crate::decode::{Plan, decode_json, decode_struct, pruned};
use crate::error::{Error, ErrorKind};
use crate::evaluate::shapes::stored;
use crate::program::{Kind, Policy, Program, split_api_version};
#[cfg(feature = "rego")]
use crate::rego::{Bundle, Identity, RegoData};
use crate::set::Settings;
use crate::value::{Owned, Store, Value};

const BINDING: &str = "ValidatingAdmissionPolicyBinding";
const REGISTRATION: &str = "admissionregistration.k8s.io";

/// Stands for any namespace that is not listed. Evaluation gives it the name that it asked for.
static UNLISTED: Store<'static> = Store { value: &Value::Null, binding: None };

/// Bindings, params, namespaces and RBAC in memory. [`PolicySet::cluster`](crate::PolicySet::cluster) makes one.
///
/// An object that is applied overrides the embedded one of its kind, namespace and name, which applies again once the
/// override is removed. A namespace that was not applied is taken to exist, with no label but its name. Of a
/// param or Namespace, only what the policies can read is kept.
///
/// `authorizer` is answered from the Roles, ClusterRoles and their bindings that were applied, and from those
/// that every cluster has, such as `view` and `cluster-admin`.
#[derive(Clone, Debug)]
pub struct MemoryCluster {
    program: &'static Program,
    policies: Vec<PolicyState>,
    /// The policy of each binding.
    bound: BTreeMap<String, usize>,
    kinds: Vec<ParamKind>,
    namespaces: HashMap<String, Object>,
    unlisted: Object,
    rbac: Rbac,
    /// `None` without Pod Security.
    pods: Option<Pods>,
    #[cfg(feature = "rego")]
    rego: Option<RegoData>,
    kept: Arc<Kept>,
}

#[derive(Clone, Debug)]
struct PolicyState {
    bindings: Vec<Object>,
    param_kind: Option<usize>,
}

#[derive(Clone, Debug)]
struct ParamKind {
    /// A group and a kind. All its versions share the objects.
    name: (&'static str, &'static str),
    /// `None` until the kind is known to exist: as a built-in kind, by its CRD, or by an object of it.
    params: Option<Params>,
    /// Without a CRD, the kind counts as namespaced once one of its objects has a namespace.
    scope_is_known: bool,
}

impl MemoryCluster {
    pub(crate) fn new(program: &'static Program, settings: &Settings) -> Self {
        let mut kinds: Vec<ParamKind> = Vec::new();
        let mut place = |(api_version, kind): (&'static str, &'static str)| -> Option<usize> {
            let name: (&'static str, &'static str) = (split_api_version(api_version).0, kind);
            let known: Option<&Kind> = program.kinds.iter().find(|known: &&Kind| (known.group, known.kind) == name);
            if known.is_some() && program.kind(api_version, kind).is_none() {
                return None;
            }
            kinds.iter().position(|placed: &ParamKind| placed.name == name).or_else(|| {
                let params: Option<Params> = known.map(|known: &Kind| Params::new(known.namespaced));
                kinds.push(ParamKind { name, scope_is_known: params.is_some(), params });
                Some(kinds.len() - 1)
            })
        };
        let policies: Vec<PolicyState> = (program.policies.iter())
            .map(|policy: &&Policy| PolicyState {
                bindings: Vec::new(),
                param_kind: policy.param_kind.and_then(&mut place),
            })
            .collect();
        let unlisted: Object = Object::embedded(&UNLISTED);
        let mut cluster: Self = MemoryCluster {
            program,
            policies,
            bound: BTreeMap::new(),
            kinds,
            namespaces: HashMap::new(),
            unlisted,
            rbac: Rbac::default(),
            pods: settings.judges_pods().then(Pods::default),
            #[cfg(feature = "rego")]
            rego: settings.rego.map(|bundle: &'static Bundle| RegoData::new(bundle, program, settings.keep_everything)),
            kept: Arc::new(Kept::new(program, settings)),
        };
        program.embedded.iter().for_each(|store: &'static Store<'static>| cluster.insert(Object::embedded(store)));
        cluster
    }

    /// Adds or replaces an object: a k8s-openapi or kube-derived struct, or a `serde_json::Value`.
    ///
    /// Returns whether evaluation can use it: whether it is a binding of one of the set's policies, a Namespace, an
    /// RBAC object, an object of a `paramKind`, such a kind's CRD, under Pod Security a Pod, a constraint of one of the
    /// set's templates, Gatekeeper's `Config` or `SyncSet`, or an object of a kind that Rego looks up.
    ///
    /// # Errors
    ///
    /// If it has no kind or name, or is a binding or constraint that a cluster would refuse. Nothing has changed then.
    pub fn apply(&mut self, object: &impl Serialize) -> Result<bool, Error> {
        self.add(true, |arena: &Bump| decode_struct(object, arena))
    }

    /// Like [`MemoryCluster::apply`], for an object in JSON.
    ///
    /// # Errors
    ///
    /// As for `apply`, and if the JSON is malformed.
    pub fn apply_json(&mut self, json: &[u8]) -> Result<bool, Error> {
        self.add(true, |arena: &Bump| decode_json(arena.alloc_slice_copy(json), arena))
    }

    /// Like [`MemoryCluster::apply_json`], for what a cluster holds already. A constraint that is invalid is taken, and
    /// gives an error for each request of its kinds: passing over it would enforce less than was asked for.
    #[doc(hidden)]
    #[cfg(feature = "rego")]
    pub fn apply_stored(&mut self, json: &[u8]) -> Result<bool, Error> {
        self.add(false, |arena: &Bump| decode_json(arena.alloc_slice_copy(json), arena))
    }

    /// Removes an object that was applied. `namespace` is empty for a cluster-scoped one.
    pub fn remove(&mut self, api_version: &str, kind: &str, namespace: &str, name: &str) {
        let is_binding: bool = (split_api_version(api_version).0, kind) == (REGISTRATION, BINDING);
        if is_binding {
            self.unbind(name);
        } else if (api_version, kind) == ("v1", "Namespace") {
            self.namespaces.remove(name);
        } else if let Some(kind) = rbac::Kind::of(api_version, kind) {
            self.rbac.remove(kind, namespace, name);
        } else if let Some(pods) = self.pods_if(api_version, kind) {
            pods.set(namespace, name, None);
        }
        #[cfg_attr(not(feature = "rego"), allow(unused_mut))]
        let mut has_no_home: bool = false;
        #[cfg(feature = "rego")]
        if let Some(rego) = &mut self.rego {
            let identity: Identity<'_> = Identity { api_version, kind, namespace, name };
            rego.restore(identity, None);
            has_no_home = rego.is_own(identity);
        }
        let mut home: Option<&Params> = None;
        if let Some(ParamKind { params: Some(params), .. }) = param_kind(&mut self.kinds, api_version, kind) {
            params.set(namespace, name, None);
            home = Some(params);
        }
        let overridden = |store: &&Store<'_>| -> bool {
            let (object, metadata): (&Value<'_>, &Value<'_>) = (store.value, store.value.at("metadata"));
            match store.binding {
                Some(binding) => is_binding && binding.name == name,
                None => {
                    (split_api_version(object.str_at("apiVersion")).0, object.str_at("kind"), metadata.str_at("name"))
                        == (split_api_version(api_version).0, kind, name)
                        && (has_no_home
                            || home
                                .is_some_and(|of: &Params| of.home(metadata.str_at("namespace")) == of.home(namespace)))
                }
            }
        };
        if let Some(store) = self.program.embedded.iter().find(overridden) {
            self.insert(Object::embedded(store));
        }
    }

    /// Like [`MemoryCluster::remove`], but what `base` holds under that name applies again.
    #[doc(hidden)]
    pub fn revert(&mut self, base: &MemoryCluster, api_version: &str, kind: &str, namespace: &str, name: &str) {
        self.remove(api_version, kind, namespace, name);
        #[cfg(feature = "rego")]
        if let (Some(rego), Some(base)) = (&mut self.rego, &base.rego) {
            rego.restore(Identity { api_version, kind, namespace, name }, Some(base));
        }
        let wanted: (&str, &str) = (split_api_version(api_version).0, kind);
        let earlier: Option<&Object> = match wanted {
            (REGISTRATION, BINDING) => (base.policies.iter().flat_map(|state: &PolicyState| &state.bindings))
                .find(|binding: &&Object| binding.name() == name),
            ("", "Namespace") => base.namespaces.get(name),
            _ => (base.kinds.iter().filter(|known: &&ParamKind| known.name == wanted))
                .filter_map(|known: &ParamKind| known.params.as_ref())
                .find_map(|params: &Params| params.get(params.home(namespace), name))
                .map(|param: &Param| &param.object),
        };
        earlier.into_iter().for_each(|object: &Object| self.insert(object.clone()));
    }

    /// Notes that a `paramKind` exists, as its CRD would.
    #[doc(hidden)]
    pub fn declare(&mut self, group: &str, kind: &str, namespaced: bool) -> bool {
        let Some(known) = self.kinds.iter_mut().find(|known: &&mut ParamKind| known.name == (group, kind)) else {
            return false;
        };
        known.params.get_or_insert_with(|| Params::new(false)).set_scope(namespaced);
        known.scope_is_known = true;
        true
    }

    /// Whether Pod Security, a policy or one of its bindings looks at Namespaces.
    #[doc(hidden)]
    pub fn reads_namespaces(&self) -> bool {
        #[cfg(feature = "rego")]
        if self.rego.as_ref().is_some_and(RegoData::reads_namespaces) {
            return true;
        }
        let selects = |binding: &Object| -> bool {
            binding
                .binding()
                .and_then(|binding: &Binding<'_>| binding.resources)
                .is_some_and(|resources: &MatchResources<'_>| !resources.namespaces.is_empty())
        };
        self.pods.is_some()
            || self.program.policies.iter().zip(&self.policies).any(|(policy, state): (&&Policy, &PolicyState)| {
                !state.bindings.is_empty()
                    && (policy.reads_namespace
                        || !policy.constraints.namespaces.is_empty()
                        || state.bindings.iter().any(selects))
            })
    }

    /// A Namespace that was applied.
    pub fn listed_namespace(&self, name: &str) -> Option<&Object> {
        self.namespaces.get(name)
    }

    #[cfg_attr(not(feature = "rego"), allow(unused_variables))]
    fn add(
        &mut self,
        strictly: bool,
        decode: impl for<'a> FnOnce(&'a Bump) -> Result<Value<'a>, Error>,
    ) -> Result<bool, Error> {
        let whole: Owned = Owned::build(0, |arena: &Bump| self.store(arena.alloc(decode(arena)?), arena))?;
        #[cfg(feature = "rego")]
        let for_rego: bool =
            self.rego.as_mut().map_or(Ok(false), |rego: &mut RegoData| rego.receive(&whole, strictly))?;
        #[cfg(not(feature = "rego"))]
        let for_rego: bool = false;
        let plan: Option<&Plan> = self.kept.plan(whole.get().value);
        let object: Object =
            Object::given(plan.and_then(|plan: &Plan| pruned(whole.get().value, plan)).unwrap_or(whole));
        let usable: bool = match object.binding() {
            Some(binding) => self.position(binding.policy).is_some(),
            None => {
                let value: &Value<'_> = object.value();
                let (api_version, kind): (&str, &str) = (value.str_at("apiVersion"), value.str_at("kind"));
                self.learn_scope(value) | ((api_version, kind) == ("v1", "Namespace"))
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
        let (api_version, kind): (&str, &str) = (value.str_at("apiVersion"), value.str_at("kind"));
        let name: &str = value.at("metadata").str_at("name");
        if api_version.is_empty() || kind.is_empty() || name.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "an object needs an apiVersion, a kind and a metadata.name"));
        }
        let is_binding: bool = (split_api_version(api_version).0, kind) == (REGISTRATION, BINDING);
        let binding: Option<Binding<'a>> =
            is_binding.then(|| read_binding(value, arena)).transpose().map_err(|problems: Vec<Problem>| {
                Error::new(ErrorKind::Invalid, Problem::listed("binding", name, &problems))
            })?;
        let namespaced: bool = (self.kinds.iter())
            .filter(|known: &&ParamKind| known.name == (split_api_version(api_version).0, kind))
            .any(|known: &ParamKind| known.params.as_ref().is_some_and(|params: &Params| params.namespaced));
        #[cfg(feature = "rego")]
        let namespaced: bool = namespaced
            || (self.rego.is_some()
                && self.program.kind(api_version, kind).is_some_and(|known: &Kind| known.namespaced));
        let binding: Option<&Binding<'a>> = binding.map(|binding: Binding<'a>| &*arena.alloc(binding));
        Ok(Store { value: stored(arena, value, namespaced), binding })
    }

    /// If the object is the CRD of a `paramKind`, notes that the kind exists.
    fn learn_scope(&mut self, object: &Value<'_>) -> bool {
        let spec: &Value<'_> = object.at("spec");
        object.str_at("kind") == "CustomResourceDefinition"
            && self.declare(spec.str_at("group"), spec.at("names").str_at("kind"), spec.str_at("scope") != "Cluster")
    }

    fn insert(&mut self, object: Object) {
        self.rbac.insert(&object);
        #[cfg(feature = "rego")]
        if let Some(rego) = &mut self.rego {
            rego.set(Identity::of(object.value()), Some(&object));
        }
        if let Some(binding) = object.binding() {
            self.unbind(binding.name);
            if let Some(policy) = self.position(binding.policy) {
                self.bound.insert(binding.name.into(), policy);
                let bindings: &mut Vec<Object> = &mut self.policies[policy].bindings;
                bindings.insert(bindings.partition_point(|other: &Object| other.name() < binding.name), object.clone());
            }
        }
        let (api_version, kind): (&str, &str) = (object.value().str_at("apiVersion"), object.value().str_at("kind"));
        if (api_version, kind) == ("v1", "Namespace") {
            self.namespaces.insert(object.name().into(), object.clone());
        }
        let namespace: &str = object.value().at("metadata").str_at("namespace");
        if let Some(pods) = self.pods_if(api_version, kind) {
            pods.set(namespace, object.name(), Some(object.clone()));
        }
        if let Some(known) = param_kind(&mut self.kinds, api_version, kind) {
            let params: &mut Params = known.params.get_or_insert_with(|| Params::new(false));
            if !known.scope_is_known && !namespace.is_empty() {
                params.set_scope(true);
            }
            params.set(namespace, object.name(), Some(object.clone()));
        }
    }

    /// The store of pods, if there is one and this is their kind.
    fn pods_if(&mut self, api_version: &str, kind: &str) -> Option<&mut Pods> {
        self.pods.as_mut().filter(|_: &&mut Pods| (api_version, kind) == ("v1", "Pod"))
    }

    fn unbind(&mut self, name: &str) {
        if let Some(policy) = self.bound.remove(name) {
            self.policies[policy].bindings.retain(|binding: &Object| binding.name() != name);
        }
    }

    fn position(&self, policy: &str) -> Option<usize> {
        self.program.policies.binary_search_by(|candidate: &&Policy| candidate.name.cmp(policy)).ok()
    }

    #[inline]
    fn state(&self, id: PolicyId) -> Option<&PolicyState> {
        let own: &&Policy = self.program.policies.get(id.position)?;
        self.policies.get(id.position).filter(|_: &&PolicyState| std::ptr::eq(*own, id.policy))
    }
}

fn param_kind<'k>(kinds: &'k mut [ParamKind], api_version: &str, kind: &str) -> Option<&'k mut ParamKind> {
    kinds.iter_mut().find(|known: &&mut ParamKind| known.name == (split_api_version(api_version).0, kind))
}

impl Cluster for MemoryCluster {
    #[inline]
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        match self.state(policy) {
            Some(state) => Lookup::Found(&state.bindings),
            None => Lookup::Failed("the MemoryCluster was made for another policy set".into()),
        }
    }

    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        let kind: Option<&ParamKind> =
            self.state(policy).and_then(|state: &PolicyState| self.kinds.get(state.param_kind?));
        kind.and_then(|kind: &ParamKind| kind.params.as_ref()).map_or(Lookup::Absent, Lookup::Found)
    }

    fn namespace(&self, name: &str) -> Lookup<&Object> {
        Lookup::Found(self.listed_namespace(name).unwrap_or(&self.unlisted))
    }

    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        Lookup::Found(self.rbac.authorize(check))
    }

    #[inline]
    #[cfg(feature = "rego")]
    fn rego(&self) -> Option<&RegoData> {
        self.rego.as_ref()
    }

    fn pods(&self, namespace: &str) -> Lookup<&[Object]> {
        match &self.pods {
            Some(pods) => Lookup::Found(pods.of(namespace)),
            None => Lookup::Failed("the MemoryCluster was made for a policy set without Pod Security".into()),
        }
    }
}
