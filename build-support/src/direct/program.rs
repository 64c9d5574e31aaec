//! Loads a whole program: its policies, its Rego and its CRDs.

use std::collections::BTreeMap;

use celadmit::__private::{Embedded, Kind, Program, Shared};
use celadmit::PolicySet;

use super::function::Scope;
use super::{Statics, crds, policy};
use crate::{link, rego};

pub(crate) fn load(linked: &link::Program<'_>, blames_every_clause: bool) -> PolicySet {
    let statics = Statics::new(&linked.texts);
    let mut shared = Vec::new();
    for (it, id) in linked.shared.iter().zip(linked.shared_ids()) {
        let scope = Scope { statics: &statics, shared: &shared, variables: &[] };
        shared.push(it.function.as_ref().map(|function| statics.keep(Shared { id, code: scope.value(function) })));
    }
    let validating = linked.policies.iter().enumerate().filter(|(_, it)| it.mutating.is_none());
    let policies: BTreeMap<_, _> = validating
        .map(|(position, it)| (position, statics.keep(policy::load(it, &statics, &shared, blames_every_clause).0)))
        .collect();

    let of_cluster = policies.iter().filter(|(position, _)| linked.policies[**position].is_validating());
    let kind = |it: &link::Kind<'_>| Kind::new(it.names.map(|name| statics.text(name)), it.namespaced, it.relabels);
    let program = statics.keep(Program {
        policies: statics.slice(of_cluster.map(|(_, policy)| *policy)),
        embedded: Embedded { bindings: statics.texts(&linked.bindings), objects: statics.texts(&linked.objects) },
        custom_kinds: statics.slice(linked.kinds.iter().map(kind)),
        definitions: statics.texts(&linked.definitions),
        minor: linked.kubernetes.minor(),
        shared_ids: statics.slice([linked.shared_ids()].map(|ids| (ids.start, ids.end))),
        left_out: statics.slice(linked.left_out.iter().map(|(group, kind)| (statics.text(group), statics.text(kind)))),
    });
    let set = match &linked.rego {
        Some(bundle) => rego::load(bundle, &statics, &policies, program),
        None => PolicySet::new(program),
    };
    #[cfg(feature = "mutation")]
    let set = super::mutations::add(set, linked, &statics, &shared, program);
    set.with_crds(statics.slice(linked.crds.iter().map(|crd| crds::load(crd, &statics))))
}
