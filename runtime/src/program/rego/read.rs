//! What every Gatekeeper constraint has: its name, its `match` and its enforcement actions.

use bumpalo::Bump;

use super::Criteria;
use crate::program::binding::Scope;
use crate::program::binding::read::{Node, Problem, Reader};
use crate::values::{Action, Value};

const ACTIONS: [(&str, Action); 3] = [("deny", Action::Deny), ("warn", Action::Warn), ("dryrun", Action::Audit)];
/// Each with a bit for each `rego::EnforcementPoint` that it covers.
const POINTS: [(&str, u8); 5] = [
    ("validation.gatekeeper.sh", 1),
    ("audit.gatekeeper.sh", 2),
    ("gator.gatekeeper.sh", 4),
    ("vap.k8s.io", 0),
    ("*", 7),
];
const MATCH_FIELDS: [&str; 8] =
    ["excludedNamespaces", "kinds", "labelSelector", "name", "namespaceSelector", "namespaces", "scope", "source"];

type Spec<'a> = (&'a str, Criteria<'a>, [&'a [Action]; 3]);

/// What cannot be read is taken in its strictest sense.
pub(crate) fn read_constraint_spec<'a>(object: &'a Value<'a>, arena: &'a Bump) -> (Spec<'a>, Vec<Problem>) {
    let mut reader = Reader { arena, problems: Vec::new() };
    let top = Node { value: object, path: String::new() };
    let spec = top.at("spec");
    reader.object(&top, &["apiVersion", "kind", "metadata", "spec", "status"]);
    reader.object(&spec, &["enforcementAction", "match", "parameters", "scopedEnforcementActions"]);
    let read = (reader.metadata(&top.at("metadata")), reader.criteria(&spec.at("match")), reader.enforcement(&spec));
    (read, reader.problems)
}

impl<'a> Reader<'a> {
    fn criteria(&mut self, node: &Node<'a>) -> Criteria<'a> {
        self.object(node, &MATCH_FIELDS);
        let before = self.problems.len();
        let kinds = self.list(&node.at("kinds"), |reader, item| {
            reader.object(item, &["apiGroups", "kinds"]);
            (reader.list(&item.at("apiGroups"), Self::text), reader.list(&item.at("kinds"), Self::text))
        });
        let namespace_selector = node.at("namespaceSelector");
        let sources = [("All", false), ("Original", false), ("Generated", true)];
        Criteria {
            kinds: if self.problems.len() == before { kinds } else { &[] },
            scope: match self.text(&node.at("scope")) {
                "Cluster" => Scope::Cluster,
                "Namespaced" => Scope::Namespaced,
                // Gatekeeper takes a misspelt scope for `*` too.
                _ => Scope::Any,
            },
            name: self.glob(&node.at("name")),
            namespaces: self.list(&node.at("namespaces"), Self::glob),
            excluded_namespaces: self.list(&node.at("excludedNamespaces"), Self::glob),
            labels: self.selector(&node.at("labelSelector")),
            namespace_labels: (!namespace_selector.value.is_null()).then(|| self.selector(&namespace_selector)),
            only_generated: self.optional(&node.at("source"), &sources, false),
        }
    }

    fn glob(&mut self, node: &Node<'a>) -> &'a str {
        let glob = self.text(node);
        let inner = glob.strip_prefix('*').unwrap_or(glob);
        if inner.strip_suffix('*').unwrap_or(inner).contains('*') {
            self.refuse(node, "can have a `*` only at its start and its end");
        }
        glob
    }

    fn optional<T: Copy>(&mut self, node: &Node<'a>, choices: &[(&str, T)], default: T) -> T {
        if matches!(node.value, Value::Null | Value::Str("", _)) {
            default
        } else {
            self.choice(node, choices, default)
        }
    }

    fn enforcement(&mut self, spec: &Node<'a>) -> [&'a [Action]; 3] {
        let mut choices: Vec<_> = ACTIONS.map(|(name, action)| (name, Some(action))).into();
        choices.push(("scoped", None));
        if let Some(action) = self.optional(&spec.at("enforcementAction"), &choices, Some(Action::Deny)) {
            return [std::slice::from_ref(self.arena.alloc(action)); 3];
        }
        let list = spec.at("scopedEnforcementActions");
        let scoped = self.list(&list, Self::scoped_action);
        if !matches!(list.value, Value::List(_)) {
            self.refuse(&list, "is required where enforcementAction is scoped");
            return [&[Action::Deny]; 3];
        }
        [1, 2, 4].map(|point| {
            let applies = |action: &Action| scoped.iter().any(|(own, points)| own == action && points & point != 0);
            let actions: Vec<_> = ACTIONS.into_iter().map(|(_, action)| action).filter(applies).collect();
            &*self.arena.alloc_slice_copy(&actions)
        })
    }

    fn scoped_action(&mut self, node: &Node<'a>) -> (Action, u8) {
        self.object(node, &["action", "enforcementPoints"]);
        let points = self.list(&node.at("enforcementPoints"), |reader, point| {
            reader.object(point, &["name"]);
            reader.choice(&point.at("name"), &POINTS, u8::MAX)
        });
        if points.is_empty() {
            self.refuse(&node.at("enforcementPoints"), "is required");
        }
        let all = points.iter().copied().reduce(|all, point| all | point);
        (self.choice(&node.at("action"), &ACTIONS, Action::Deny), all.unwrap_or(u8::MAX))
    }
}
