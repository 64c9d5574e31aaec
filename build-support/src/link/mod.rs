//! The `link` stage: the whole program as plain data. It is the last stage that decides anything, so that a back end
//! only prints or loads it.

pub(crate) mod crds;
mod definitions;
pub(crate) mod expression;
mod function;
mod ids;
mod policy;
mod presence;
mod program;
mod symbols;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use celadmit::__private::{Json, Value};

pub(crate) use self::program::{
    Crd, Expression, FieldId, Kind, Mutating, PatternId, Policy, Probed, Program, Reads, Rule, Shared, Texts,
    Validation, Variable,
};
pub(crate) use self::symbols::Symbols;
use crate::lower::ir::Rules;
use crate::optimise::Optimised;
use crate::rego;

#[derive(Default)]
struct Linker {
    /// For each shared subexpression, the test of the kind alone that makes it true if it is.
    kind_guards: Vec<Option<usize>>,
    symbols: Symbols,
    /// The shared subexpressions that linked code refers to.
    shared_in_use: BTreeSet<usize>,
}

pub(crate) fn link<'a>(optimised: Optimised<'a>, rego: Option<rego::Checked<'a>>, crds: Vec<Rules<'a>>) -> Program<'a> {
    let (Optimised { program, analyses, shared }, mut linker) = (optimised, Linker::default());
    let (loaded, mut objects) = (program.loaded, program.params);
    let kubernetes = loaded.schemas.version();
    for (position, it) in shared.iter().enumerate() {
        linker.kind_guards.push(if it.of_kind { Some(position) } else { linker.kind_guard(&it.node) });
    }
    let policies = program.policies.iter().zip(&analyses);
    let policies = policies.map(|(policy, analysis)| linker.policy(policy, analysis, kubernetes)).collect();

    // Backwards, since one can bring earlier ones into use.
    let shared = shared.iter().enumerate().rev().map(|(position, shared)| {
        let function = linker.shared_in_use.contains(&position).then(|| linker.function(&shared.node, &[], None));
        Shared { hash: shared.hash, function }
    });
    let mut shared: Vec<_> = shared.collect();
    shared.reverse();

    let rego = rego.map(|checked| rego::link(checked, &mut linker.symbols, &mut objects));
    // With no mutating policy here, a mutating binding is kept among the others, for a set that this one may join.
    let mutates = program.policies.iter().any(|policy| policy.source.is_mutating());
    let (mutating_bindings, bindings) = (program.bindings.into_iter())
        .partition(|binding| mutates && binding.str_at("kind") == "MutatingAdmissionPolicyBinding");
    let embedded: BTreeSet<_> = objects.iter().map(|it| (it.str_at("apiVersion"), it.str_at("kind"))).collect();
    let unused = loaded.gatekeeper.iter().filter(|it| !embedded.contains(&(it.api_version(), it.kind())));
    let left_out = unused.map(crate::load::kind_of).chain(loaded.left_out.iter().cloned()).collect();
    Program {
        kubernetes,
        policies,
        shared,
        rego,
        bindings: json(bindings),
        mutating_bindings: json(mutating_bindings),
        objects: json(sorted(objects)),
        left_out,
        kinds: definitions::kinds(&loaded.schemas),
        definitions: loaded.definitions.iter().map(definitions::definition).collect(),
        crds: crds.into_iter().map(|rules| linker.crd(rules)).collect(),
        texts: linker.symbols.into_texts(),
    }
}

/// In the order of the runtime's lists, which it can then fill in linear time.
fn sorted<'a>(mut objects: Vec<&'a Value<'a>>) -> Vec<&'a Value<'a>> {
    objects.sort_by_cached_key(|object| {
        let metadata = object.at("metadata");
        (object.str_at("kind"), metadata.str_at("namespace"), metadata.str_at("name"))
    });
    objects
}

fn json(objects: Vec<&Value<'_>>) -> Vec<String> {
    objects.into_iter().map(|object| Json(object).to_string()).collect()
}
