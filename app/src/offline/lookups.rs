//! What each policy reads besides the object, as far as its read plans tell.

use std::collections::HashMap;

use celadmit::PolicySet;
use celadmit::host::{Policy, Reads};

/// The groups and kinds that one constraint matches.
pub(crate) type Kinds<'c> = &'c [(&'c [&'c str], &'c [&'c str])];

pub(crate) struct Lookups {
    /// Whether it reads more of its Namespace than the name.
    pub(crate) namespace: bool,
    /// Whether it can find Namespaces in `data`.
    pub(crate) stored_namespaces: bool,
    /// Whether it may read who makes the request.
    pub(crate) user: bool,
    /// Whether it runs on objects of every kind, as OPA's rules do.
    pub(crate) is_unscoped: bool,
    /// The kinds of the stored objects that it looks up, or `None` if they cannot be listed.
    pub(crate) kinds: Option<Vec<&'static str>>,
}

impl Lookups {
    pub(crate) fn of(policy: &Policy) -> Self {
        let namespace = policy.reads_namespace && reads_beyond(&policy.namespace_object, &["metadata", "name"]);
        Lookups {
            namespace,
            stored_namespaces: false,
            user: policy.reads_request,
            is_unscoped: false,
            kinds: Some(Vec::new()),
        }
    }

    pub(crate) fn by_policy(policies: &PolicySet) -> HashMap<&'static str, Lookups> {
        let mut all = HashMap::new();
        // Kyverno's policies can share a name.
        for policy in policies.program().policies {
            let (own, known) = (Lookups::of(policy), all.entry(policy.name).or_insert_with(|| Lookups::of(policy)));
            known.namespace |= own.namespace;
            known.user |= own.user;
        }
        all.extend(super::rego::lookups(policies));
        all
    }
}

fn reads_beyond(reads: &Reads, path: &[&str]) -> bool {
    let Some((key, rest)) = path.split_first() else { return false };
    let Reads::Parts(fields, None) = reads else { return true };
    fields.iter().any(|(field, reads)| field.name != *key || reads_beyond(reads, rest))
}
