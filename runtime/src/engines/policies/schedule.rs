//! Makes a route's schedule: binds its policies, and settles the validations that are about other kinds.

use crate::engines::violation::introduce_policy;
use crate::languages::context::Context;
use crate::program::Policy;
use crate::program::binding::ParamTarget;
use crate::state::schedule::{Bound, Check, Checks, Group, Schedule, Turn};
use crate::state::{Cluster, MemoryCluster, Object, PolicyId};
use crate::values::{Action, Lookup, Scratch, Value, exactly};

use super::Candidates;

impl Candidates {
    /// Those that have a binding, or whose bindings cannot be read.
    pub fn bound<'c>(&'c self, cluster: &'c MemoryCluster) -> impl Iterator<Item = (PolicyId, u8)> + 'c {
        self.policies.iter().copied().filter(|(id, _)| !matches!(cluster.bindings(*id), Lookup::Found([])))
    }

    pub fn schedule(&self, cluster: &MemoryCluster) -> Schedule {
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        cx.inputs.object.set(cx.keep(exactly(cx.arena(), [("kind", self.kind.unwrap_or_default().into())])));
        let mut turns = Vec::new();
        for (id, certain) in self.bound(cluster) {
            let checks = checks(&cx, id.policy);
            let all = match cluster.bindings(id) {
                Lookup::Found(bindings) => bindings.iter().map(|it| bind(cluster, id, it).map(Some)).collect(),
                _ => None,
            };
            for (position, bound) in all.unwrap_or_else(|| vec![None]).into_iter().enumerate() {
                turns.push(Turn { id, certain, is_first: position == 0, checks: checks.clone(), bound });
            }
        }
        Schedule { kind: self.kind, turns: turns.into() }
    }
}

/// The context's object has only a kind.
fn checks(cx: &Context<'_>, policy: &Policy) -> Checks {
    let (mut open, mut settled) = (Vec::new(), 0);
    for (index, validation) in policy.validations.iter().enumerate() {
        let before = cx.meter.spent();
        match validation.kind_guard.map(|guard| cx.metered(|cx| cx.shared(guard))) {
            Some(Ok(Value::Bool(true))) => settled += cx.meter.spent() - before,
            _ => {
                // A guard that the kind decides is known to be of no use.
                let is_of_kind = validation.kind_guard.is_some_and(|guard| guard.id == validation.guard);
                let guard = if is_of_kind { 0 } else { validation.guard };
                open.push(Check {
                    guard,
                    settled_before: std::mem::take(&mut settled),
                    ..Check::of(index, validation)
                });
            }
        }
    }
    let mut open = open.into_iter();
    Checks { first: open.next(), more: open.collect(), group: Group { settled_after: settled, ..Group::of(policy) } }
}

/// `None` wherever the request has a say, or something is amiss.
fn bind(cluster: &MemoryCluster, id: PolicyId, object: &Object) -> Option<Bound> {
    let binding = object.binding().filter(|_| object.binds_all && id.policy.is_plain)?;
    let param = match (id.policy.param_kind, cluster.params(id), binding.params) {
        (None, ..) | (_, Lookup::Found(_), None) => None,
        (Some((api_version, _)), Lookup::Found(params), Some(reference)) => {
            let ParamTarget::Name(name) = reference.target else { return None };
            let is_fixed = params.namespaced != reference.namespace.is_empty();
            let param = params.get(reference.namespace, name).filter(|param| is_fixed && param.is_small)?;
            Some(param.in_version(api_version)?.clone())
        }
        _ => return None,
    };
    let mut introduction = String::new();
    introduce_policy(id.policy.name, Some(binding.name), false, |piece| introduction.push_str(piece));
    let start = introduction.rfind(binding.name)?;
    let mut actions = [Action::Deny; 3];
    actions.get_mut(..binding.actions.len())?.copy_from_slice(binding.actions);
    let (name, actions) = (start..start + binding.name.len(), (actions, binding.actions.len()));
    Some(Bound { param, introduction: introduction.into(), name, actions })
}
