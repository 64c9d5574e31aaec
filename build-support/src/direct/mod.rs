//! The `direct` stage loads a linked program into this process. Each node of an expression becomes a closure that calls
//! what the code from `emit` would call, so both give the same answers at the same cost.

mod calls;
mod comprehensions;
pub(crate) mod crds;
pub(crate) mod eval;
mod evidence;
mod expression;
mod function;
mod literals;
mod node;
mod paths;
mod policy;
mod statics;

use celadmit::__private::{Embedded, Kind, Program, Shared};
use celadmit::PolicySet;

use self::function::Scope;
pub(crate) use self::statics::Statics;
use crate::{link, rego};

pub(crate) fn load(linked: &link::Program<'_>) -> PolicySet {
    let statics = Statics::new(&linked.texts);
    let mut shared = Vec::new();
    for (it, id) in linked.shared.iter().zip(1..) {
        let scope = Scope { statics: &statics, shared: &shared, variables: &[] };
        shared.push(it.function.as_ref().map(|function| statics.keep(Shared { id, code: scope.value(function) })));
    }
    let policies: Vec<_> = linked.policies.iter().map(|it| policy::load(it, &statics, &shared)).collect();

    let of_cluster = linked.policies.iter().zip(&policies).filter(|(it, _)| !it.is_template);
    let kind = |it: &link::Kind<'_>| Kind::new(it.names.map(|name| statics.text(name)), it.namespaced, it.relabels);
    let program = statics.keep(Program {
        policies: statics.slice(of_cluster.map(|(_, policy)| *policy)),
        embedded: Embedded { bindings: statics.texts(&linked.bindings), objects: statics.texts(&linked.objects) },
        custom_kinds: statics.slice(linked.kinds.iter().map(kind)),
        definitions: statics.texts(&linked.definitions),
        minor: linked.kubernetes.minor(),
    });
    let set = match &linked.rego {
        Some(bundle) => rego::load(bundle, &statics, &policies, program),
        None => PolicySet::new(program),
    };
    set.with_crds(statics.slice(linked.crds.iter().map(|crd| crds::load(crd, &statics))))
}
