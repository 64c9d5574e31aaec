//! Notices a compiled mutating policy that the cluster holds too, so that objects may be mutated twice.
//!
//! The webhook goes on mutating. It cannot see whether the API server's plugin is on, and standing aside for one that is
//! off would let objects pass unchanged.

use std::collections::BTreeSet;
use std::sync::Arc;

use celadmit::PolicySet;

use crate::live::stage::Stage;

#[derive(Clone)]
pub(super) struct Duplicates {
    compiled: Arc<BTreeSet<&'static str>>,
    found: BTreeSet<&'static str>,
}

impl Duplicates {
    pub(super) fn new(policies: &PolicySet) -> Self {
        let own = Stage::Mutating.policies(policies).into_iter().filter(|policy| policy.kyverno.is_none());
        let compiled = own.map(|policy| policy.name).collect();
        Duplicates { compiled: Arc::new(compiled), found: BTreeSet::new() }
    }

    /// The cluster has a MutatingAdmissionPolicy of this name.
    pub(super) fn add(&mut self, policy: &str) {
        if self.compiled.get(policy).is_some_and(|compiled| self.found.insert(compiled)) {
            tracing::warn!(policy, "the cluster holds this mutating policy too, so objects may be mutated twice");
        }
    }

    pub(super) fn remove(&mut self, policy: &str) {
        self.found.remove(policy);
    }

    pub(super) fn count(&self) -> usize {
        self.found.len()
    }
}
