//! Reads bindings and `matchConstraints`, refusing what the API server refuses under strict field validation. The
//! compiler and the run-time cluster state both come through here.

use std::fmt::Display;

use bumpalo::Bump;

use super::names::{is_dns_subdomain, is_label_value, is_path_segment, is_qualified_name};
use super::{
    Action, Binding, MatchResources, Operation, Operator, ParamRef, ParamTarget, Requirement, Rule, Scope, Selector,
};
use crate::value::Value;

/// What is wrong with one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Such as `spec.validationActions[0]`.
    pub field: String,
    /// What is wrong, and what is allowed.
    pub message: String,
}

/// Reads a ValidatingAdmissionPolicyBinding.
pub fn read_binding<'a>(object: &'a Value<'a>, arena: &'a Bump) -> Result<Binding<'a>, Vec<Problem>> {
    let mut reader: Reader<'a> = Reader { arena, problems: Vec::new() };
    let binding: Binding<'a> = reader.binding(&Node { value: object, path: String::new() });
    if reader.problems.is_empty() { Ok(binding) } else { Err(reader.problems) }
}

/// Reads the `matchConstraints` of a policy.
pub fn read_constraints<'a>(value: &'a Value<'a>, arena: &'a Bump) -> Result<MatchResources<'a>, Vec<Problem>> {
    let mut reader: Reader<'a> = Reader { arena, problems: Vec::new() };
    let node: Node<'a> = Node { value, path: "spec.matchConstraints".into() };
    let resources: MatchResources<'a> = reader.match_resources(&node);
    if resources.rules.is_empty() {
        reader.refuse(&node.at("resourceRules"), "is required: a policy needs at least one rule");
    }
    if reader.problems.is_empty() { Ok(resources) } else { Err(reader.problems) }
}

#[derive(Clone)]
struct Node<'a> {
    value: &'a Value<'a>,
    path: String,
}

impl<'a> Node<'a> {
    fn at(&self, key: &str) -> Node<'a> {
        let path: String = if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) };
        Node { value: self.value.at(key), path }
    }

    fn item(&self, position: usize) -> Node<'a> {
        Node {
            value: self.value.items().get(position).unwrap_or(&Value::Null),
            path: format!("{}[{position}]", self.path),
        }
    }
}

struct Reader<'a> {
    arena: &'a Bump,
    problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    /// Reports a field once, for its first fault.
    fn refuse(&mut self, node: &Node<'a>, message: impl Display) {
        if self.problems.last().is_none_or(|last: &Problem| last.field != node.path) {
            self.problems.push(Problem { field: node.path.clone(), message: message.to_string() });
        }
    }

    fn object(&mut self, node: &Node<'a>, known: &[&str]) {
        if !matches!(node.value, Value::Null | Value::Map(_)) {
            self.refuse(node, "must be an object");
        }
        for key in node.value.entries().iter().filter_map(|entry: &(Value<'a>, Value<'a>)| entry.0.as_str()) {
            if !known.is_empty() && !known.contains(&key) {
                self.refuse(
                    &node.at(key),
                    format_args!("is an unknown field; the fields here are {}", known.join(", ")),
                );
            }
        }
    }

    fn text(&mut self, node: &Node<'a>) -> &'a str {
        if !matches!(node.value, Value::Null | Value::Str(..)) {
            self.refuse(node, "must be a string; put it in quotes");
        }
        node.value.as_str().unwrap_or_default()
    }

    fn choice<T: Copy>(&mut self, node: &Node<'a>, choices: &[(&str, T)], default: T) -> T {
        let text: &str = self.text(node);
        let chosen: Option<&(&str, T)> = choices.iter().find(|choice: &&(&str, T)| choice.0 == text);
        if chosen.is_none() {
            let names: Vec<&str> = choices.iter().map(|choice: &(&str, T)| choice.0).collect();
            let fault: String = if node.value.is_null() { "is required".into() } else { format!("cannot be {text:?}") };
            self.refuse(node, format_args!("{fault}; it must be one of {}", names.join(", ")));
        }
        chosen.map_or(default, |choice: &(&str, T)| choice.1)
    }

    fn list<T: Copy>(&mut self, node: &Node<'a>, mut read: impl FnMut(&mut Self, &Node<'a>) -> T) -> &'a [T] {
        if !matches!(node.value, Value::Null | Value::List(_)) {
            self.refuse(node, "must be a list");
        }
        self.arena.alloc_slice_fill_with(node.value.items().len(), |at: usize| read(self, &node.item(at)))
    }

    fn distinct(&mut self, node: &Node<'a>) {
        let mut seen: std::collections::BTreeSet<Option<&str>> = std::collections::BTreeSet::new();
        for (position, item) in node.value.items().iter().enumerate() {
            if !seen.insert(item.as_str()) {
                self.refuse(&node.item(position), "is listed twice");
            }
        }
    }

    fn name(&mut self, node: &Node<'a>) -> &'a str {
        let name: &'a str = self.text(node);
        if name.is_empty() {
            self.refuse(node, "is required");
        } else if !is_dns_subdomain(name) {
            self.refuse(
                node,
                "must be at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end",
            );
        }
        name
    }

    fn binding(&mut self, root: &Node<'a>) -> Binding<'a> {
        self.object(root, &["apiVersion", "kind", "metadata", "spec"]);
        let spec: Node<'a> = root.at("spec");
        self.object(&spec, &["policyName", "paramRef", "matchResources", "validationActions"]);
        let (resources, params): (Node<'a>, Node<'a>) = (spec.at("matchResources"), spec.at("paramRef"));
        Binding {
            name: self.name(&root.at("metadata").at("name")),
            policy: self.name(&spec.at("policyName")),
            actions: self.actions(&spec.at("validationActions")),
            resources: (!resources.value.is_null()).then(|| &*self.arena.alloc(self.match_resources(&resources))),
            params: (!params.value.is_null()).then(|| self.param_ref(&params)),
        }
    }

    fn actions(&mut self, node: &Node<'a>) -> &'a [Action] {
        let choices: [(&str, Action); 3] = [("Deny", Action::Deny), ("Warn", Action::Warn), ("Audit", Action::Audit)];
        let actions: &'a [Action] =
            self.list(node, |reader: &mut Self, item: &Node<'a>| reader.choice(item, &choices, Action::Audit));
        self.distinct(node);
        if actions.is_empty() {
            self.refuse(node, "is required: list Deny, Warn or Audit");
        } else if actions.contains(&Action::Deny) && actions.contains(&Action::Warn) {
            self.refuse(node, "cannot hold both Deny and Warn");
        }
        actions
    }

    fn param_ref(&mut self, node: &Node<'a>) -> ParamRef<'a> {
        self.object(node, &["name", "namespace", "selector", "parameterNotFoundAction"]);
        let (name, selector): (&'a str, Node<'a>) = (self.text(&node.at("name")), node.at("selector"));
        match (name.is_empty(), selector.value.is_null()) {
            (true, true) => self.refuse(node, "needs a name or a selector"),
            (false, false) => self.refuse(&node.at("name"), "cannot be given together with a selector"),
            _ if !is_path_segment(name) => self.refuse(&node.at("name"), NO_PATH_SEGMENT),
            _ => {}
        }
        ParamRef {
            namespace: self.text(&node.at("namespace")),
            target: if name.is_empty() {
                ParamTarget::Selector(self.selector(&selector))
            } else {
                ParamTarget::Name(name)
            },
            required: self.choice(&node.at("parameterNotFoundAction"), &[("Allow", false), ("Deny", true)], true),
        }
    }

    fn match_resources(&mut self, node: &Node<'a>) -> MatchResources<'a> {
        self.object(
            node,
            &["resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy"],
        );
        let policy: Node<'a> = node.at("matchPolicy");
        MatchResources {
            rules: self.list(&node.at("resourceRules"), Self::rule),
            exclusions: self.list(&node.at("excludeResourceRules"), Self::rule),
            namespaces: self.selector(&node.at("namespaceSelector")),
            objects: self.selector(&node.at("objectSelector")),
            equivalent: policy.value.is_null() || self.choice(&policy, &[("Equivalent", true), ("Exact", false)], true),
        }
    }

    fn rule(&mut self, node: &Node<'a>) -> Rule<'a> {
        self.object(node, &["apiGroups", "apiVersions", "resources", "operations", "resourceNames", "scope"]);
        let (names, scope, versions): (Node<'a>, Node<'a>, Node<'a>) =
            (node.at("resourceNames"), node.at("scope"), node.at("apiVersions"));
        let scopes: [(&str, Scope); 3] =
            [("*", Scope::Any), ("Cluster", Scope::Cluster), ("Namespaced", Scope::Namespaced)];
        let rule: Rule<'a> = Rule {
            groups: self.wildcard_list(&node.at("apiGroups")),
            versions: self.wildcard_list(&versions),
            resources: self.resources(&node.at("resources")),
            names: self.list(&names, Self::text),
            operations: self.operations(&node.at("operations")),
            scope: if scope.value.is_null() { Scope::Any } else { self.choice(&scope, &scopes, Scope::Any) },
        };
        if let Some(position) = rule.versions.iter().position(|version: &&str| version.is_empty()) {
            self.refuse(&versions.item(position), "cannot be empty");
        }
        if let Some(position) = rule.names.iter().position(|name: &&str| !is_path_segment(name)) {
            self.refuse(&names.item(position), NO_PATH_SEGMENT);
        }
        self.distinct(&names);
        rule
    }

    fn wildcard_list(&mut self, node: &Node<'a>) -> &'a [&'a str] {
        let names: &'a [&'a str] = self.list(node, Self::text);
        if names.is_empty() {
            self.refuse(node, "is required; '*' stands for all");
        } else if names.len() > 1 && names.contains(&"*") {
            self.refuse(node, "cannot list anything beside '*'");
        }
        names
    }

    fn operations(&mut self, node: &Node<'a>) -> &'a [Operation] {
        const ALL: [Operation; 4] = [Operation::Create, Operation::Update, Operation::Delete, Operation::Connect];
        let names: &[&str] = self.wildcard_list(node);
        if names.is_empty() || names.contains(&"*") {
            return &ALL;
        }
        let choices: [(&str, Operation); 4] = ALL.map(|operation: Operation| (operation.as_str(), operation));
        self.list(node, |reader: &mut Self, item: &Node<'a>| reader.choice(item, &choices, Operation::Create))
    }

    fn resources(&mut self, node: &Node<'a>) -> &'a [(&'a str, &'a str)] {
        let written: &'a [&'a str] = self.list(node, Self::text);
        for (position, resource) in written.iter().enumerate() {
            // The API server sees an overlap only when the wildcard comes first.
            let covers = |earlier: &&&str| -> bool {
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
        let last_plain: Option<&&str> = written.iter().rfind(|resource: &&&str| !resource.contains('/'));
        if written.is_empty() {
            self.refuse(node, "is required; '*' stands for all");
        } else if written.len() > 1 && written.contains(&"*/*") {
            self.refuse(node, "cannot list anything beside '*/*'");
        } else if written.contains(&"*") && last_plain != Some(&"*") {
            self.refuse(node, "cannot list anything but subresources beside '*'");
        }
        self.arena
            .alloc_slice_fill_iter(written.iter().map(|text: &&'a str| text.split_once('/').unwrap_or((text, ""))))
    }

    fn selector(&mut self, node: &Node<'a>) -> Selector<'a> {
        self.object(node, &["matchLabels", "matchExpressions"]);
        let labels: Node<'a> = node.at("matchLabels");
        self.object(&labels, &[]);
        let mut requirements: Vec<Requirement<'a>> = Vec::new();
        for key in labels.value.entries().iter().filter_map(|entry: &(Value<'a>, Value<'a>)| entry.0.as_str()) {
            let label: Node<'a> = Node { value: labels.value.at(key), ..labels.clone() };
            self.label_key(&label, key);
            let value: &'a str = self.label_value(&label);
            requirements.push(Requirement(key, Operator::In, self.arena.alloc([value])));
        }
        requirements.extend(self.list(&node.at("matchExpressions"), Self::requirement));
        Selector(self.arena.alloc_slice_copy(&requirements))
    }

    fn requirement(&mut self, node: &Node<'a>) -> Requirement<'a> {
        self.object(node, &["key", "operator", "values"]);
        let key: &'a str = self.text(&node.at("key"));
        self.label_key(&node.at("key"), key);
        let values: &'a [&'a str] = self.list(&node.at("values"), Self::label_value);
        let choices: [(&str, Operator); 4] = [
            ("In", Operator::In),
            ("NotIn", Operator::NotIn),
            ("Exists", Operator::Exists),
            ("DoesNotExist", Operator::DoesNotExist),
        ];
        let fitting: Operator = if values.is_empty() { Operator::Exists } else { Operator::In };
        let operator: Operator = self.choice(&node.at("operator"), &choices, fitting);
        match (matches!(operator, Operator::In | Operator::NotIn), values.is_empty()) {
            (true, true) => self.refuse(&node.at("values"), "is required with In and NotIn"),
            (false, false) => self.refuse(&node.at("values"), "cannot be given with Exists and DoesNotExist"),
            _ => {}
        }
        Requirement(key, operator, values)
    }

    fn label_key(&mut self, node: &Node<'a>, key: &str) {
        if !is_qualified_name(key) {
            self.refuse(
                node,
                format_args!("has the invalid label key {key:?}: after an optional DNS prefix and '/', {LABEL_FORM}"),
            );
        }
    }

    fn label_value(&mut self, node: &Node<'a>) -> &'a str {
        let value: &'a str = self.text(node);
        if !is_label_value(value) {
            self.refuse(node, format_args!("has the invalid label value {value:?}: {LABEL_FORM}"));
        }
        value
    }
}

const NO_PATH_SEGMENT: &str = "cannot be '.' or '..', or hold '/' or '%'";
const LABEL_FORM: &str = "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
