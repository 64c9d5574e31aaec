//! The `matchConstraints` of Kyverno's policies. Their CRDs fix only the types of a rule's fields, so any list may be
//! empty, and an operation or a scope may be any text. Such a part matches nothing.

use bumpalo::Bump;

use super::{Node, Problem, Reader};
use crate::program::binding::{MatchResources, Rule, Scope};
use crate::values::{Operation, Value};

/// Reads the `matchConstraints` of a policy of Kyverno's.
pub fn read_kyverno_constraints<'a>(value: &'a Value<'a>, arena: &'a Bump) -> Result<MatchResources<'a>, Vec<Problem>> {
    Reader::run(value, "spec.matchConstraints", arena, |reader, node| {
        let equivalent = reader.text(&node.at("matchPolicy")) != "Exact";
        let resources = reader.match_resources_with(node, equivalent, rule);
        reader.with_rules(node, resources)
    })
}

fn rule<'a>(reader: &mut Reader<'a>, node: &Node<'a>) -> Rule<'a> {
    reader.object(node, super::rules::RULE_FIELDS);
    let (arena, written_scope) = (reader.arena, node.at("scope"));
    let scope = match reader.text(&written_scope) {
        "Cluster" => Some(Scope::Cluster),
        "Namespaced" => Some(Scope::Namespaced),
        text => (text == "*" || written_scope.value.is_null()).then_some(Scope::Any),
    };
    let mut texts = |key| reader.list(&node.at(key), Reader::text);
    let written = texts("operations");
    let is_listed = |it: &Operation| scope.is_some() && written.iter().any(|name| ["*", it.as_str()].contains(name));
    let operations: Vec<_> = super::rules::OPERATIONS.into_iter().filter(is_listed).collect();
    let resources = texts("resources").iter().map(|text| text.split_once('/').unwrap_or((text, "")));
    Rule {
        groups: texts("apiGroups"),
        versions: texts("apiVersions"),
        resources: arena.alloc_slice_fill_iter(resources),
        names: texts("resourceNames"),
        operations: arena.alloc_slice_copy(&operations),
        scope: scope.unwrap_or(Scope::Any),
    }
}
