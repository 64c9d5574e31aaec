//! Loads the mutating policies of a program.

use celadmit::__private::crd::CompiledCrd;
use celadmit::__private::{Expression, MutatingPolicy, Mutation, Mutations, PatchType, Program, Shared};
use celadmit::PolicySet;

use super::{Statics, policy};
use crate::{link, load};

pub(super) fn add(
    set: PolicySet,
    linked: &link::Program<'_>,
    statics: &Statics,
    shared: &[Option<&'static Shared>],
    program: &'static Program,
) -> PolicySet {
    if !linked.has_mutations() {
        return set;
    }
    let policies = linked.policies.iter().filter_map(|it| {
        let link::Mutating { reinvokes, mutations } = it.mutating.as_ref()?;
        let (policy, scope) = policy::load(it, statics, shared, false);
        let mutation = |(patch_type, it): &(load::PatchType, link::Expression<'_>)| Mutation {
            patch_type: match patch_type {
                load::PatchType::ApplyConfiguration => PatchType::ApplyConfiguration,
                load::PatchType::JsonPatch => PatchType::JsonPatch,
            },
            expression: Expression(statics.text(it.source), scope.value(&it.function)),
        };
        let mutations = statics.slice(mutations.iter().map(mutation));
        Some(statics.keep(MutatingPolicy { policy, reinvokes: *reinvokes, mutations }))
    });
    set.with_mutations(statics.keep(Mutations {
        policies: statics.slice(policies),
        bindings: statics.texts(&linked.mutating_bindings),
        crds: statics.slice(program.definitions.iter().map(|json| CompiledCrd { json, rules: &[] })),
    }))
}
