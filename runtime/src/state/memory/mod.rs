//! Cluster state in memory: what was embedded at build time, under what was given since.

mod apply;
mod definitions;
mod lookups;
#[cfg(feature = "admit")]
mod plugins;
mod remove;
mod replace;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use super::convert::CompiledCrds;
use super::pods::Pods;
use super::rbac::Rbac;
use super::rego::RegoData;
use super::retention::KindPlans;
use super::schedule::Prepared;
use super::versions::Versions;
use super::{Cluster, Object, Params, PolicyId, Retention};
use crate::program::binding::Binding;
use crate::program::{Embedded, LookedUp, Policy, Program, split_api_version};
use crate::values::{AccessCheck, Authorization, Lookup};

pub(super) const BINDING: &str = "ValidatingAdmissionPolicyBinding";
pub(super) const MUTATING_BINDING: &str = "MutatingAdmissionPolicyBinding";
const REGISTRATION: &str = "admissionregistration.k8s.io";

/// Bindings, params, namespaces and RBAC in memory. [`PolicySet::cluster`](crate::PolicySet::cluster) makes one.
///
/// An object that is applied overrides the embedded one of its kind, namespace and name, which applies again once the
/// override is removed. A namespace that was not applied is taken to exist, with no label but its name. Of a
/// param or Namespace, only what the policies can read is kept. A lookup finds the objects that were applied, and no
/// others.
///
/// `authorizer` is answered from the Roles, ClusterRoles and their bindings that were applied, and from those
/// that every cluster has, such as `view` and `cluster-admin`.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let mut cluster = policies.cluster();
/// cluster.apply_json(br#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}"#)?;
/// assert!(cluster.listed_namespace("shop").is_some());
/// cluster.remove("v1", "Namespace", "", "shop");
/// assert!(cluster.listed_namespace("shop").is_none());
/// # Ok::<(), celadmit::Error>(())
/// ```
#[derive(Clone)]
pub struct MemoryCluster {
    program: &'static Program,
    embedded: Arc<[Object]>,
    /// The validating ones, and then the mutating ones.
    policies: Vec<PolicyState>,
    /// The policy of each binding, by the binding's kind and name.
    bound: BTreeMap<(&'static str, String), usize>,
    /// Those of params, and those that are looked up.
    kinds: Vec<ParamKind>,
    lookups: Arc<[LookedUp]>,
    /// As in [`Versions`], for the kinds that are still to come.
    each_is_applied: bool,
    pub(super) namespaces: HashMap<String, Object>,
    unlisted: Object,
    rbac: Rbac,
    /// `None` without Pod Security.
    pods: Option<Pods>,
    pub(super) rego: Option<RegoData>,
    plans: Arc<KindPlans>,
    /// The CRDs that were applied, by name.
    definitions: BTreeMap<String, Object>,
    compiled: Arc<CompiledCrds>,
    pub(crate) prepared: Prepared,
    #[cfg(feature = "admit")]
    pub(crate) plugins: crate::scheme::StockPlugins,
}

/// Names alone: a param may be a Secret.
impl fmt::Debug for MemoryCluster {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("MemoryCluster")
            .field("bindings", &Vec::from_iter(self.bound.keys().map(|(_, name)| name)))
            .field("params", &self.kinds)
            .field("namespaces", &self.namespaces.keys())
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Debug)]
struct PolicyState {
    policy: &'static Policy,
    bindings: Vec<Object>,
    param_kind: Option<usize>,
}

#[derive(Clone, Debug)]
struct ParamKind {
    group: &'static str,
    /// All its versions share the objects.
    kind: String,
    /// What a CRD or a host has said it is.
    resource: Option<String>,
    /// `None` until the kind is known to exist: as a built-in kind, by its CRD, or by an object of it.
    params: Option<Params>,
    /// Without a CRD, the kind counts as namespaced once one of its objects has a namespace.
    scope_is_known: bool,
    versions: Versions,
}

impl ParamKind {
    fn new((group, kind): (&'static str, &str), params: Option<Params>, versions: Versions) -> Self {
        ParamKind { group, kind: kind.into(), resource: None, scope_is_known: params.is_some(), params, versions }
    }

    fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }
}

impl MemoryCluster {
    pub(crate) fn new(retention: Retention) -> Self {
        let program = retention.program;
        let mut kinds: Vec<ParamKind> = Vec::new();
        let compiled = CompiledCrds::new(program);
        let mut place = |(api_version, kind): (&'static str, &'static str)| -> Option<usize> {
            let name = (split_api_version(api_version).0, kind);
            let known = program.kind_in_group(name.0, kind);
            if known.is_some() && program.kind(api_version, kind).is_none() {
                return None;
            }
            let position = kinds.iter().position(|placed| placed.is(name.0, kind)).unwrap_or_else(|| {
                let params = known.map(|known| Params::new(known.namespaced));
                let definition =
                    known.filter(|known| known.relabels).and_then(|_| compiled.find("kind", name)).cloned();
                let versions = Versions { definition, ..Versions::default() };
                kinds.push(ParamKind::new(name, params, versions));
                kinds.len() - 1
            });
            kinds[position].versions.want(api_version);
            Some(position)
        };
        let policies: Vec<_> = (retention.policies())
            .map(|policy| PolicyState {
                policy,
                bindings: Vec::from_iter(Object::own_binding(policy)),
                param_kind: policy.param_kind.and_then(&mut place),
            })
            .collect();
        let mut lookups = Vec::from_iter(retention.policies().flat_map(Policy::lookups).copied());
        // Where one policy names the kind and another does not, the kind counts.
        lookups.sort_unstable_by(|a, b| b.cmp(a));
        lookups.dedup_by_key(|lookup| (lookup.api_version, lookup.resource));
        for lookup in &lookups {
            lookup.kind.and_then(|kind| place((lookup.api_version, kind)));
        }
        // The compiler has read each with the same code, and refuses one that cannot be read.
        let Embedded { bindings, objects } = program.embedded;
        let bindings = bindings.iter().chain(retention.mutating_bindings).copied().filter_map(Object::of_binding);
        let embedded: Arc<[Object]> = bindings.chain(objects.iter().copied().filter_map(Object::of_json)).collect();
        let mut cluster = MemoryCluster {
            program,
            embedded: embedded.clone(),
            policies,
            bound: BTreeMap::new(),
            kinds,
            lookups: lookups.into(),
            each_is_applied: false,
            namespaces: HashMap::new(),
            unlisted: Object::unlisted(),
            rbac: Rbac::default(),
            pods: retention.pods.map(|_| Pods::default()),
            plans: Arc::new(KindPlans::new(&retention)),
            rego: retention.rego,
            definitions: BTreeMap::new(),
            compiled: Arc::new(compiled),
            prepared: Prepared::default(),
            #[cfg(feature = "admit")]
            plugins: Default::default(),
        };
        // They are sorted, so each goes at the end of its list.
        embedded.iter().for_each(|object| cluster.insert(object.clone()));
        cluster
    }

    /// Notes that a `paramKind` exists, as its CRD would.
    pub fn declare(&mut self, group: &str, kind: &str, namespaced: bool) -> bool {
        let Some(known) = self.kinds.iter_mut().find(|known| known.is(group, kind)) else {
            return false;
        };
        known.params.get_or_insert_with(|| Params::new(false)).set_scope(namespaced);
        known.scope_is_known = true;
        self.params_changed();
        true
    }

    /// Whether Pod Security, a policy or one of its bindings looks at Namespaces.
    pub fn reads_namespaces(&self) -> bool {
        if self.rego.as_ref().is_some_and(RegoData::reads_namespaces) {
            return true;
        }
        let selects = |object: &Object| {
            let resources = object.binding().and_then(|binding| binding.resources);
            resources.is_some_and(|resources| !resources.namespaces.is_empty())
        };
        self.pods.is_some()
            || self.policies.iter().any(|PolicyState { policy, bindings, .. }| {
                !bindings.is_empty()
                    && (policy.reads_namespace
                        || !policy.constraints.namespaces.is_empty()
                        || bindings.iter().any(selects))
            })
    }

    /// The validating policies and then the mutating ones, to ask for their bindings and params.
    pub fn policies(&self) -> impl Iterator<Item = PolicyId> {
        (0..).zip(&self.policies).map(|(position, state)| PolicyId {
            position,
            is_mutating: position as usize >= self.program.policies.len(),
            policy: state.policy,
        })
    }

    /// A Namespace that was applied.
    pub fn listed_namespace(&self, name: &str) -> Option<&Object> {
        self.namespaces.get(name)
    }

    /// The store of pods, if there is one and this is their kind.
    fn pods_if(&mut self, api_version: &str, kind: &str) -> Option<&mut Pods> {
        self.pods.as_mut().filter(|_| (api_version, kind) == ("v1", "Pod"))
    }

    fn params_changed(&mut self) {
        self.prepared.schedules = Arc::default();
    }

    /// The kind, if it is one of the bindings that the set can use.
    fn binding_kind(&self, api_version: &str, kind: &str) -> Option<&'static str> {
        match (split_api_version(api_version).0, kind) {
            (REGISTRATION, BINDING) => Some(BINDING),
            (REGISTRATION, MUTATING_BINDING) if self.policies.len() > self.program.policies.len() => {
                Some(MUTATING_BINDING)
            }
            _ => None,
        }
    }

    /// Every change to the bindings begins here.
    fn unbind(&mut self, kind: &'static str, name: &str) {
        self.prepared = Prepared::default();
        if let Some(policy) = self.bound.remove(&(kind, name.into())) {
            self.policies[policy].bindings.retain(|binding| binding.name() != name);
        }
    }

    /// Where the policy of a binding is. None of Kyverno's is ever that, though it may have the name.
    fn position(&self, binding: &Binding<'_>) -> Option<usize> {
        let (validating, mutating) = self.policies.split_at(self.program.policies.len());
        let (start, states) = if kind_of(binding) == BINDING { (0, validating) } else { (validating.len(), mutating) };
        let first = states.partition_point(|state| state.policy.name < binding.policy);
        let mut named = states[first..].iter().take_while(|state| state.policy.name == binding.policy);
        Some(start + first + named.position(|state| state.policy.kyverno.is_none())?)
    }

    #[inline]
    fn state(&self, id: PolicyId) -> Option<&PolicyState> {
        self.policies.get(id.position as usize).filter(|state| std::ptr::eq(state.policy, id.policy))
    }
}

/// Only a validating binding has actions, and it must have one.
fn kind_of(binding: &Binding<'_>) -> &'static str {
    if binding.actions.is_empty() { MUTATING_BINDING } else { BINDING }
}

fn param_kind<'k>(kinds: &'k mut [ParamKind], api_version: &str, kind: &str) -> Option<&'k mut ParamKind> {
    kinds.iter_mut().find(|known| known.is(split_api_version(api_version).0, kind))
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
        let kind = self.state(policy).and_then(|state| self.kinds.get(state.param_kind?));
        kind.and_then(|kind| kind.params.as_ref()).map_or(Lookup::Absent, Lookup::Found)
    }

    fn objects(&self, api_version: &str, resource: &str) -> Lookup<&Params> {
        self.looked_up(api_version, resource)
    }

    fn namespace(&self, name: &str) -> Lookup<&Object> {
        Lookup::Found(self.listed_namespace(name).unwrap_or(&self.unlisted))
    }

    #[inline]
    fn in_memory(&self) -> Option<&MemoryCluster> {
        Some(self)
    }

    fn definition(&self, group: &str, resource: &str) -> Option<&Object> {
        self.applied_definition("plural", (group, resource))
    }

    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        Lookup::Found(self.rbac.authorize(check))
    }

    #[inline]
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
