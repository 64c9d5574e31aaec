//! What is amiss with a constraint that can be enforced all the same.

use crate::program::binding::read::{Node, Problem};
use crate::values::Value;

const MAX_NAME_BYTES: usize = 63;

/// Mistakes in a constraint that do not keep it from being enforced.
#[derive(Debug, Default)]
pub struct Slips {
    /// What Gatekeeper refuses.
    pub refused: Vec<Problem>,
    /// What Gatekeeper accepts, though it cannot be meant.
    pub accepted: Vec<Problem>,
}

/// Finds the slips in a constraint's name, `match` and actions. A value of the wrong type is left to the reader.
pub fn find_slips<'a>(constraint: &'a Value<'a>) -> Slips {
    let top = Node { value: constraint, path: String::new() };
    let mut slips = Slips::default();
    let name = top.at("metadata").at("name");
    if name.value.as_str().is_some_and(|name| name.len() > MAX_NAME_BYTES) {
        slips
            .refused
            .push(problem(&name, format!("is over {MAX_NAME_BYTES} characters long, which Gatekeeper refuses")));
    }
    slips.in_match(&top.at("spec").at("match"));
    slips.in_actions(&top.at("spec"));
    slips
}

fn problem(node: &Node<'_>, message: impl Into<String>) -> Problem {
    Problem { field: node.path.clone(), message: message.into() }
}

fn items<'a>(list: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    (0..list.value.items().len()).map(move |position| list.item(position))
}

fn text(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    Some((node.value.as_str()?, node))
}

impl Slips {
    fn in_match(&mut self, criteria: &Node<'_>) {
        if let Some((scope, node)) = text(criteria.at("scope"))
            && !matches!(scope, "" | "*" | "Cluster" | "Namespaced")
        {
            let message = format!("is {scope:?}, which matches every scope; the scopes are Cluster and Namespaced");
            self.accepted.push(problem(&node, message));
        }
        if let Some(("", node)) = text(criteria.at("source")) {
            self.refused.push(problem(&node, "is empty, which Gatekeeper refuses"));
        }
        let namespaces = items(criteria.at("namespaces")).chain(items(criteria.at("excludedNamespaces")));
        for (glob, node) in namespaces.chain([criteria.at("name")]).filter_map(text) {
            if let Some(letter) = glob.chars().find(|letter| !matches!(letter, 'a'..='z' | '0'..='9' | '-' | ':' | '*'))
            {
                let message =
                    format!("has {letter:?}; Gatekeeper takes only a-z, 0-9, '-' and ':', and `*` at the ends");
                self.refused.push(problem(&node, message));
            }
        }
        items(criteria.at("kinds")).for_each(|entry| self.in_kinds(&entry));
    }

    fn in_kinds(&mut self, entry: &Node<'_>) {
        let is_glob = |name: &str| name != "*" && name.contains('*');
        for (group, node) in items(entry.at("apiGroups")).filter_map(text) {
            let why = match group {
                "core" | "v1" => "the core group is \"\"",
                _ if group.contains('/') => "leave out the version",
                _ if is_glob(group) => "a `*` must stand alone",
                _ if group.contains(char::is_uppercase) => "a group is in lower case",
                _ => continue,
            };
            self.accepted.push(problem(&node, format!("is {group:?}, which matches no group; {why}")));
        }
        for (kind, node) in items(entry.at("kinds")).filter_map(text) {
            let why = match kind {
                _ if is_glob(kind) => "a `*` must stand alone",
                _ if kind.starts_with(char::is_lowercase) => "write it as an object's `kind` has it, such as Pod",
                _ => continue,
            };
            self.accepted.push(problem(&node, format!("is {kind:?}, which is no kind; {why}")));
        }
    }

    fn in_actions(&mut self, spec: &Node<'_>) {
        let (action, scoped) = (spec.at("enforcementAction"), spec.at("scopedEnforcementActions"));
        self.accepted.push(match (action.value.as_str(), scoped.value) {
            (Some(""), _) => problem(&action, "is empty, which denies here and does nothing in Gatekeeper's webhook"),
            (Some("scoped"), Value::List([])) => problem(&scoped, "is empty, so the constraint is enforced nowhere"),
            (Some("scoped"), _) => return,
            (_, Value::List([_, ..])) => problem(&scoped, "has no effect unless enforcementAction is scoped"),
            _ => return,
        });
    }
}
