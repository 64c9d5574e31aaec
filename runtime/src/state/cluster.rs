//! The interface through which evaluation reads cluster state.

use super::rego::RegoData;
use super::{MemoryCluster, Object, Params};
use crate::program::Policy;
use crate::values::{AccessCheck, Authorization, Lookup};

/// Cluster state: bindings, params, namespaces and authorization. No method blocks; one that cannot answer yet says
/// [`Lookup::Pending`].
///
/// [`MemoryCluster`](crate::MemoryCluster) implements it. A host with a live cluster wraps one, and overrides
/// what it fetches on demand:
///
/// ```
/// use celadmit::{AccessCheck, Authorization, Cluster, Lookup, MemoryCluster, Object, Params, PolicyId};
///
/// struct Live(MemoryCluster);
///
/// impl Cluster for Live {
///     fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
///         self.0.bindings(policy)
///     }
///     fn params(&self, policy: PolicyId) -> Lookup<&Params> {
///         self.0.params(policy)
///     }
///     fn namespace(&self, name: &str) -> Lookup<&Object> {
///         self.0.listed_namespace(name).map_or(Lookup::Pending, Lookup::Found)
///     }
///     fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
///         self.0.authorize(check)
///     }
/// }
/// ```
pub trait Cluster {
    /// The bindings of a policy, validating or mutating, in the order of their names. A Kyverno policy binds itself:
    /// it runs whatever this gives, and a [`MemoryCluster`] gives one binding of the policy's own name.
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]>;

    /// The objects of a policy's `paramKind`. `Absent` means that the cluster has no such kind.
    fn params(&self, policy: PolicyId) -> Lookup<&Params>;

    /// A Namespace.
    fn namespace(&self, name: &str) -> Lookup<&Object>;

    /// The answer to a policy's `authorizer` check. `Absent` is a refusal with no reason; `Failed` is one for which
    /// `errored()` is true.
    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization>;

    /// The Pods of a namespace, for Pod Security's warnings when its `enforce` label tightens. By default they cannot be
    /// listed, which gives a warning that says so.
    fn pods(&self, _namespace: &str) -> Lookup<&[Object]> {
        Lookup::Failed("this Cluster lists no pods".into())
    }

    /// The objects of a resource that a Kyverno policy reads with `resource.Get` or `resource.List`: pass on those of a
    /// [`MemoryCluster`]. `Absent` means that the cluster has no such resource. `Failed`, which is the default, leaves the
    /// request undecided.
    fn objects(&self, _api_version: &str, _resource: &str) -> Lookup<&Params> {
        Lookup::Failed("this Cluster does not implement `objects`".into())
    }

    /// The [`MemoryCluster`] whose `bindings` and `params` this one gives for every policy, if there is one. Evaluation
    /// is then faster: it reads them once after each change, and decodes only what the policies that are bound read.
    fn in_memory(&self) -> Option<&MemoryCluster> {
        None
    }

    /// The CRD of a resource, where it may differ from the one that was compiled in.
    fn definition(&self, _group: &str, _resource: &str) -> Option<&Object> {
        None
    }

    /// Called in a traced evaluation when a namespaceSelector goes by labels other than the namespace's name.
    fn on_label_selector(&self) {}

    /// Called when a policy finds no params of its kind.
    fn on_missing_params(&self, _policy: &'static str, _kind: &'static str) {}

    /// Called when a policy lists a resource, or does not find the object that it asks for.
    fn on_search(&self, _api_version: &str, _resource: &str) {}

    /// Why the objects that the template of this name, or `kubernetes.admission`, looks up are not all there. Its rule
    /// then fails with this text.
    fn inventory_gap(&self, _policy: &str) -> Option<&str> {
        None
    }

    /// Gatekeeper's constraints and the objects that Rego looks up: pass on those of a
    /// [`MemoryCluster`](crate::MemoryCluster). Without them, a set with templates or OPA's rules decides nothing.
    fn rego(&self) -> Option<&RegoData> {
        None
    }
}

/// Names a policy of a set to a [`Cluster`].
#[derive(Clone, Copy, Debug)]
pub struct PolicyId {
    /// The mutating policies are counted after the validating ones.
    pub(crate) position: u32,
    pub(crate) is_mutating: bool,
    pub(crate) policy: &'static Policy,
}

impl PolicyId {
    /// The policy's name.
    pub fn name(self) -> &'static str {
        self.policy.name
    }

    /// Whether it is a MutatingAdmissionPolicy. One of those may have the name of a validating policy.
    pub fn is_mutating(self) -> bool {
        self.is_mutating
    }

    /// The `apiVersion` and `kind` of its params.
    pub fn param_kind(self) -> Option<(&'static str, &'static str)> {
        self.policy.param_kind
    }
}
