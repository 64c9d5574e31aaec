//! `matchConstraints` and `matchResources`.

use super::{NO_PATH_SEGMENT, Node, Reader};
use crate::program::binding::{MatchResources, Rule, Scope};
use crate::values::{Operation, is_path_segment};

pub(super) const RULE_FIELDS: &[&str] =
    &["apiGroups", "apiVersions", "resources", "operations", "resourceNames", "scope"];
pub(super) const OPERATIONS: [Operation; 4] =
    [Operation::Create, Operation::Update, Operation::Delete, Operation::Connect];

impl<'a> Reader<'a> {
    pub(super) fn constraints(&mut self, node: &Node<'a>) -> MatchResources<'a> {
        let resources = self.match_resources(node);
        self.with_rules(node, resources)
    }

    pub(super) fn with_rules(&mut self, node: &Node<'a>, resources: MatchResources<'a>) -> MatchResources<'a> {
        if resources.rules.is_empty() {
            self.refuse(&node.at("resourceRules"), "is required: a policy needs at least one rule");
        }
        resources
    }

    /// Nothing is mutated as it is deleted: a rule cannot name `DELETE`, and its `*` leaves that out. An exclusion can.
    pub(super) fn for_mutation(&mut self, node: &Node<'a>, resources: MatchResources<'a>) -> MatchResources<'a> {
        let rules = self.arena.alloc_slice_copy(resources.rules);
        for (position, rule) in rules.iter_mut().enumerate() {
            let operations = node.at("resourceRules").item(position).at("operations");
            if let Some(at) = operations.value.items().iter().position(|name| name.as_str() == Some("DELETE")) {
                self.refuse(&operations.item(at), "cannot be \"DELETE\"; it must be one of CREATE, UPDATE, CONNECT, *");
            } else if rule.operations.contains(&Operation::Delete) {
                rule.operations = &[Operation::Create, Operation::Update, Operation::Connect];
            }
        }
        MatchResources { rules, ..resources }
    }

    pub(super) fn match_resources(&mut self, node: &Node<'a>) -> MatchResources<'a> {
        let (resources, policy) = (self.match_resources_with(node, true, Self::rule), node.at("matchPolicy"));
        let choices = [("Equivalent", true), ("Exact", false)];
        MatchResources { equivalent: policy.value.is_null() || self.choice(&policy, &choices, true), ..resources }
    }

    pub(super) fn match_resources_with(
        &mut self,
        node: &Node<'a>,
        equivalent: bool,
        rule: fn(&mut Self, &Node<'a>) -> Rule<'a>,
    ) -> MatchResources<'a> {
        self.object(
            node,
            &["resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy"],
        );
        MatchResources {
            rules: self.list(&node.at("resourceRules"), rule),
            exclusions: self.list(&node.at("excludeResourceRules"), rule),
            namespaces: self.selector(&node.at("namespaceSelector")),
            objects: self.selector(&node.at("objectSelector")),
            equivalent,
        }
    }

    fn rule(&mut self, node: &Node<'a>) -> Rule<'a> {
        self.object(node, RULE_FIELDS);
        let (names, scope, versions) = (node.at("resourceNames"), node.at("scope"), node.at("apiVersions"));
        let scopes = [("*", Scope::Any), ("Cluster", Scope::Cluster), ("Namespaced", Scope::Namespaced)];
        let rule = Rule {
            groups: self.wildcard_list(&node.at("apiGroups")),
            versions: self.wildcard_list(&versions),
            resources: self.resources(&node.at("resources")),
            names: self.list(&names, Self::text),
            operations: self.operations(&node.at("operations")),
            scope: if scope.value.is_null() { Scope::Any } else { self.choice(&scope, &scopes, Scope::Any) },
        };
        if let Some(position) = rule.versions.iter().position(|version| version.is_empty()) {
            self.refuse(&versions.item(position), "cannot be empty");
        }
        if let Some(position) = rule.names.iter().position(|name| !is_path_segment(name)) {
            self.refuse(&names.item(position), NO_PATH_SEGMENT);
        }
        self.distinct(&names);
        rule
    }

    fn wildcard_list(&mut self, node: &Node<'a>) -> &'a [&'a str] {
        let names = self.list(node, Self::text);
        if names.is_empty() {
            self.refuse(node, "is required; '*' stands for all");
        } else if names.len() > 1 && names.contains(&"*") {
            self.refuse(node, "cannot list anything beside '*'");
        }
        names
    }

    fn operations(&mut self, node: &Node<'a>) -> &'a [Operation] {
        let names = self.wildcard_list(node);
        if names.is_empty() || names.contains(&"*") {
            return &OPERATIONS;
        }
        let choices = OPERATIONS.map(|operation| (operation.as_str(), operation));
        self.list(node, |reader, item| reader.choice(item, &choices, Operation::Create))
    }

    fn resources(&mut self, node: &Node<'a>) -> &'a [(&'a str, &'a str)] {
        let written = self.list(node, Self::text);
        for (position, resource) in written.iter().enumerate() {
            // The API server sees an overlap only when the wildcard comes first.
            let covers = |earlier: &&&str| {
                matches!((earlier.split_once('/'), resource.split_once('/')), (Some(wide), Some(narrow))
                    if wide == (narrow.0, "*") || wide == ("*", narrow.1))
            };
            if resource.is_empty() {
                self.refuse(&node.item(position), "cannot be empty");
            } else if let Some(wildcard) = written[..position].iter().find(covers) {
                self.refuse(&node.item(position), format_args!("is already covered by '{wildcard}'"));
            }
        }
        // Likewise it holds only the last plain resource against '*'.
        let last_plain = written.iter().rfind(|resource| !resource.contains('/'));
        if written.is_empty() {
            self.refuse(node, "is required; '*' stands for all");
        } else if written.len() > 1 && written.contains(&"*/*") {
            self.refuse(node, "cannot list anything beside '*/*'");
        } else if written.contains(&"*") && last_plain != Some(&"*") {
            self.refuse(node, "cannot list anything but subresources beside '*'");
        }
        self.arena.alloc_slice_fill_iter(written.iter().map(|text| text.split_once('/').unwrap_or((text, ""))))
    }
}
