//! Finds the array literals that are only compared, as in `[a, b] != [c, d]`. They can live on the stack. In the arena,
//! each round of a loop would leave one behind until the request ends.

use crate::rego::ir::{Atom, Op, Step};

/// The built-ins that keep nothing of their operands, and so take them with any lifetime.
const COMPARISONS: [&str; 6] = ["equal", "neq", "lt", "lte", "gt", "gte"];

/// Whether any of these steps does more with the variable than compare it.
pub(super) fn escapes(var: usize, steps: &[Step<'_>]) -> bool {
    let is_it = |atom: &Atom<'_>| matches!(atom, Atom::Var(other) if *other == var);
    steps.iter().any(|step| match step {
        Step::Equal(..) | Step::Let(_, Op::Input(_) | Op::Data(_) | Op::Now(_)) => false,
        Step::Let(_, Op::Stored { path, collection, key, .. }) => path.iter().chain([collection, key]).any(is_it),
        Step::Let(_, Op::Builtin(builtin, _)) if COMPARISONS.contains(&builtin.name) => false,
        Step::Let(_, Op::Builtin(_, atoms) | Op::Rule(_, _, atoms) | Op::Build(_, atoms)) => atoms.iter().any(is_it),
        Step::Let(_, Op::Get(collection, key, _)) => is_it(collection) || is_it(key),
        Step::Let(_, Op::Collect(_, block)) | Step::Not(block) => escapes(var, block),
        Step::Scan(scan) => is_it(&scan.source),
        Step::Every(scan, block) => is_it(&scan.source) || escapes(var, block),
        Step::Truthy(atom) | Step::Has(atom, ..) | Step::Give(atom) => is_it(atom),
        Step::With(_, _, changes) => changes.iter().any(|(_, atom)| is_it(atom)),
        Step::Put(path, value, _) => path.iter().any(is_it) || is_it(value),
    })
}
