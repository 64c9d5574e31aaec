//! Joins two sets, engine by engine.

use super::PolicySet;
use super::engines::Engines;
use crate::program::join::{Joined, Side, clash};
use crate::values::Error;

impl PolicySet {
    /// One set of both, such as a library crate's and your own. It answers as if they had been compiled together: policies
    /// run in the order of their names, and a binding in one set can bind a policy of the other.
    ///
    /// Join sets once, at start-up, since the tables that this makes are never freed. The result needs a
    /// [`cluster`](PolicySet::cluster) of its own: with that of either input, its policies give an error.
    ///
    /// ```
    /// # let (library, own) = (celadmit::PolicySet::empty(), celadmit::PolicySet::empty());
    /// let policies = library.join(&own)?;
    /// assert_eq!(policies.names().len(), library.names().len() + own.names().len());
    /// # Ok::<(), celadmit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error names what is in the way:
    ///
    /// - Both have a policy, binding or template of one name, or both have OPA's rules.
    /// - They have different params, constraints or CRDs under one name. Equal ones are kept once.
    /// - They are for different versions of Kubernetes, or have different configurations of Pod Security.
    /// - One has a param without its CRD, and the other has that CRD.
    /// - The compiler left an object out of one as unused, and the other reads objects of its kind.
    pub fn join(&self, other: &PolicySet) -> Result<PolicySet, Error> {
        let sets = [self, other];
        let minor = match sets.map(|set| set.program().minor) {
            [own, _] if other.is_blank() => own,
            [_, theirs] if self.is_blank() => theirs,
            [own, theirs] if own == theirs => own,
            [own, theirs] => {
                return Err(clash(format_args!("one is for Kubernetes 1.{own}, the other for 1.{theirs}")));
            }
        };
        #[cfg(feature = "pod-security")]
        if self.pod_security().zip(other.pod_security()).is_some_and(|(own, theirs)| own != theirs) {
            return Err(clash("they have different configurations of Pod Security"));
        }
        #[cfg(feature = "rego")]
        rego::check(sets)?;
        let joined = Joined::new(&self.side(), &other.side())?;
        joined.check_ids()?;

        #[cfg(feature = "mutation")]
        let mutating_bindings = joined.mutating_bindings.clone();
        let mut engines = Engines::new(joined.keep(minor));
        engines.pod_security = sets.iter().find_map(|set| set.router().engines.pod_security.clone());
        #[cfg(feature = "rego")]
        rego::add(&mut engines, sets);
        #[cfg(feature = "mutation")]
        mutation::add(&mut engines, sets, mutating_bindings);
        let set = PolicySet::with(engines, sets.iter().any(|set| set.router().keep_everything));
        #[cfg(feature = "crd")]
        let set = set.with_crds(self.crds.joined(&other.crds).leak());
        Ok(set)
    }

    /// Whether it has nothing that depends on a version of Kubernetes, as [`PolicySet::empty`] has not.
    fn is_blank(&self) -> bool {
        let (engines, program) = (&self.router().engines, self.program());
        (program.policies.is_empty() && engines.mutating().is_empty())
            && (engines.pod_security.is_none() && engines.gatekeeper.is_none())
            && [program.embedded.bindings, program.embedded.objects, program.definitions].iter().all(|it| it.is_empty())
    }

    fn side(&self) -> Side<'_> {
        let engines = &self.router().engines;
        Side {
            program: self.program(),
            mutating: engines.mutating(),
            #[cfg(feature = "mutation")]
            mutating_bindings: engines.mutator.as_ref().map_or(&[], |mutator| mutator.mutations.bindings),
            #[cfg(not(feature = "mutation"))]
            mutating_bindings: &[],
            #[cfg(feature = "rego")]
            constraint_kinds: self.rego().map(|bundle| bundle.templates.iter().map(|it| it.kind).collect()),
            #[cfg(not(feature = "rego"))]
            constraint_kinds: None,
        }
    }
}

#[cfg(feature = "mutation")]
mod mutation {
    use std::sync::Arc;

    use super::{Engines, PolicySet};
    use crate::engines::mutation::Mutator;
    use crate::program::crd::CompiledCrd;
    use crate::program::mutation::{MutatingPolicy, Mutations};

    /// The policies are copies, as the validating ones are.
    pub(super) fn add(engines: &mut Engines, sets: [&PolicySet; 2], bindings: Vec<&'static str>) {
        let all = sets.iter().flat_map(|set| set.mutating_policies());
        let mut policies: Vec<_> = all.map(|mutating| MutatingPolicy::clone(mutating)).collect();
        if policies.is_empty() {
            return;
        }
        policies.sort_by_key(|mutating| mutating.policy.name);
        let crds = engines.program().definitions.iter().map(|json| CompiledCrd { json, rules: &[] });
        let mutations = Box::leak(Box::new(Mutations {
            policies: Vec::from_iter(&*policies.leak()).leak(),
            bindings: bindings.leak(),
            crds: Vec::from_iter(crds).leak(),
        }));
        engines.mutator = Some(Arc::new(Mutator::new(engines.program(), mutations)));
    }
}

/// Each template is compiled with its own libraries and has its own slots, so it runs the same in any bundle.
#[cfg(feature = "rego")]
mod rego {
    use super::{Engines, Error, PolicySet, clash};
    use crate::engines::gatekeeper::Gatekeeper;
    use crate::program::join::distinct;
    use crate::program::rego::{ADMISSION, Bundle};

    pub(super) fn check(sets: [&PolicySet; 2]) -> Result<(), Error> {
        let [Some(a), Some(b)] = sets.map(PolicySet::rego) else { return Ok(()) };
        if a.admission.is_some() && b.admission.is_some() {
            // One's rules could refer to the other's, which only the compiler can resolve.
            return Err(clash(format_args!("both have Rego rules in {ADMISSION}; compile those together")));
        }
        let templates = a.templates.iter().chain(b.templates);
        distinct("ConstraintTemplate", templates.clone().map(|template| template.name))?;
        distinct("template for the kind", templates.map(|template| template.kind))
    }

    pub(super) fn add(engines: &mut Engines, sets: [&PolicySet; 2]) {
        let bundles = Vec::from_iter(sets.into_iter().filter_map(PolicySet::rego));
        if bundles.is_empty() {
            return;
        }
        let mut templates = Vec::from_iter(bundles.iter().flat_map(|bundle| bundle.templates).cloned());
        templates.sort_by_key(|template| template.kind);
        engines.gatekeeper = Some(Gatekeeper(Box::leak(Box::new(Bundle {
            templates: templates.leak(),
            conftest: bundles.iter().find_map(|bundle| bundle.conftest),
            admission: bundles.iter().find_map(|bundle| bundle.admission.clone()),
            modules: Vec::from_iter(bundles.iter().flat_map(|bundle| bundle.modules).cloned()).leak(),
        }))));
    }
}
