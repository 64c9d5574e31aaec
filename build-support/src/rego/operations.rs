//! The operations that code is for. Gatekeeper and OPA register for creates and updates. Code that names another in a string,
//! other than to say `!=`, is for that too. The same strings tell whether OPA's rules are about a subresource.

use celadmit::__private::Operation;
use celadmit::__private::rego;

use super::ir::{Atom, Op, Step, walk};
use super::unit::Unit;
use crate::load::{Policy, Source};

/// The kinds that only subresources have.
const SUBRESOURCE_KINDS: [&str; 10] = [
    "Binding",
    "Eviction",
    "Scale",
    "TokenRequest",
    "NodeProxyOptions",
    "PodAttachOptions",
    "PodExecOptions",
    "PodPortForwardOptions",
    "PodProxyOptions",
    "ServiceProxyOptions",
];

pub(super) fn of_rego(unit: &Unit<'_>, entry: usize) -> Vec<Operation> {
    named_in(&strings(unit, entry))
}

/// The strings by which a rule picks out requests for subresources: their kinds, the fields that name them, and the
/// one field that only a subresource can fill.
pub(super) fn subresource_words<'a>(unit: &Unit<'a>, entry: usize) -> Vec<&'a str> {
    let mut words = strings(unit, entry);
    words.retain(|word| {
        SUBRESOURCE_KINDS.contains(word)
            || matches!(*word, "subResource" | "requestSubResource" | "ephemeralContainers")
    });
    words.sort_unstable();
    words.dedup();
    words
}

/// Those that a rule and all that it calls hold, but for operands of `!=`.
fn strings<'a>(unit: &Unit<'a>, entry: usize) -> Vec<&'a str> {
    let mut constants = Vec::new();
    let mut note = |step: &Step<'a>| {
        let atoms: &[Atom<'a>] = match step {
            Step::Let(_, Op::Builtin(builtin, _)) if builtin.name == "neq" => &[],
            Step::Let(_, Op::Builtin(_, atoms) | Op::Rule(_, _, atoms) | Op::Build(_, atoms)) => atoms,
            Step::Let(_, Op::Get(left, right, _)) | Step::Equal(left, right) => &[*left, *right],
            Step::Scan(scan) | Step::Every(scan, _) => &[scan.source],
            Step::Give(value) | Step::Put(_, value, _) => &[*value],
            _ => &[],
        };
        constants
            .extend(atoms.iter().filter_map(|atom| if let Atom::Constant(value) = atom { Some(*value) } else { None }));
    };
    for rule in unit.reached(vec![entry]).into_iter().map(|rule| &unit.rules[rule]) {
        rule.blocks().for_each(|block| walk(block, &mut note));
    }
    let mut strings = Vec::new();
    while let Some(value) = constants.pop() {
        strings.extend(value.as_str());
        constants.extend(rego::members(&value).map(|(_, member)| *member));
        constants.extend(value.entries().iter().map(|(key, _)| *key));
    }
    strings
}

pub(super) fn of_cel(policy: &Policy) -> Vec<Operation> {
    let sources = (policy.match_conditions.iter())
        .chain(policy.variables.iter().map(|of| &of.expression))
        .chain(policy.validations.iter().map(|of| &of.expression));
    let mut strings = Vec::new();
    for Source { text, .. } in sources {
        let pieces = text.split(['"', '\'']);
        let after_others = pieces.clone().zip(pieces.skip(1)).filter(|(before, _)| !before.trim_end().ends_with("!="));
        strings.extend(after_others.map(|(_, piece)| piece));
    }
    named_in(&strings)
}

/// A pattern such as `^(UPDATE|DELETE)$` names it too, and a sentence does not.
fn named_in(strings: &[&str]) -> Vec<Operation> {
    let is_named = |operation: &Operation| {
        (strings.iter().filter(|text| !text.contains(' ')))
            .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
            .any(|word| word == operation.as_str())
    };
    let further = [Operation::Delete, Operation::Connect].into_iter().filter(is_named);
    [Operation::Create, Operation::Update].into_iter().chain(further).collect()
}

#[cfg(test)]
mod tests {
    use crate::driver::{Input, Options, compile};

    #[test]
    fn a_delete_is_registered_only_where_code_names_it() {
        for (test, is_named) in [
            (r#"input.request.operation == "DELETE""#, true),
            (r#"op := "DELETE"; input.request.operation == op"#, true),
            (r#"{"UPDATE", "DELETE"}[input.request.operation]"#, true),
            (r#"regex.match("^(UPDATE|DELETE)$", input.request.operation)"#, true),
            (r#"input.request.operation != "DELETE""#, false),
            (r#"input.request.name == "DELETED""#, false),
            ("input.request.name # never for \"DELETE\"\n", false),
        ] {
            let text = format!("package kubernetes.admission\ndeny [\"no\"] {{ {test} }}");
            let (report, code) = compile(&[Input::Inline { name: "a.rego".into(), text }], &Options::default());
            assert_eq!(code.map(|code| code.contains("Operation::Delete")), Some(is_named), "{test}: {report:?}");
        }
    }
}
