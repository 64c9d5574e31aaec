//! The tree of documents that modules define under `data`.

use std::collections::BTreeMap;

use crate::diagnostic::Code;
use crate::rego::ast::{Definition, Module};
use crate::rego::source::ModuleError;

/// What sort of value a rule has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::rego) enum RuleKind {
    /// One value, or none. A function is of this kind, for each list of arguments.
    Single,
    Set,
    /// An object: a rule with computed keys, or a package.
    Tree,
}

/// A rule, a function or a package.
pub(in crate::rego) struct Node<'m> {
    pub path: Vec<String>,
    /// Each with the position of its module.
    pub definitions: Vec<(usize, &'m Definition)>,
    pub children: BTreeMap<String, usize>,
}

/// The root, `data`, comes first.
pub(in crate::rego) struct Rules<'m>(pub Vec<Node<'m>>);

fn kind(definition: &Definition) -> RuleKind {
    match (definition.keys.is_empty(), definition.contains) {
        (true, false) => RuleKind::Single,
        (true, true) => RuleKind::Set,
        (false, _) => RuleKind::Tree,
    }
}

impl Node<'_> {
    pub fn kind(&self) -> RuleKind {
        self.definitions.first().map_or(RuleKind::Tree, |(_, first)| kind(first))
    }

    /// It is 0 unless it is a function.
    pub fn arity(&self) -> usize {
        self.definitions.first().map_or(0, |(_, first)| first.arguments.len())
    }

    pub fn name(&self) -> String {
        ["data"].into_iter().chain(self.path.iter().map(String::as_str)).collect::<Vec<&str>>().join(".")
    }

    /// Why a further definition cannot be one of this rule.
    fn clash(&self, definition: &Definition) -> Option<&'static str> {
        let is_default = |(_, other): &(usize, &Definition)| other.is_default;
        if self.definitions.is_empty() {
            None
        } else if self.kind() != kind(definition) {
            Some("they must all give one value, all add to a set, or all add to an object")
        } else if self.arity() != definition.arguments.len() {
            Some("they must all take the same number of arguments")
        } else {
            (definition.is_default && self.definitions.iter().any(is_default)).then_some("only one can be the default")
        }
    }
}

impl<'m> Rules<'m> {
    /// Each mistake comes with the position of its module.
    pub fn gather(modules: &'m [Module], mistakes: &mut Vec<(usize, ModuleError)>) -> Self {
        let mut rules = Rules(vec![Node { path: Vec::new(), definitions: Vec::new(), children: BTreeMap::new() }]);
        let mut conflict = |module, definition: &Definition, name, help| {
            let mistake = ModuleError::new(Code::Type, &definition.span, format!("conflicting rules {name} found"));
            mistakes.push((module, mistake.with_help(help)));
        };
        for (position, module) in modules.iter().enumerate() {
            rules.make(&module.package);
            for definition in &module.rules {
                let node = rules.make(&[&module.package[..], &definition.path].concat());
                let node = &mut rules.0[node];
                match node.clash(definition) {
                    Some(help) => conflict(position, definition, node.name(), help),
                    None => node.definitions.push((position, definition)),
                }
            }
        }
        for node in rules.0.iter().filter(|node| node.kind() != RuleKind::Tree && !node.children.is_empty()) {
            for (module, definition) in node.definitions.iter().take(1) {
                conflict(*module, definition, node.name(), "another rule or a package lies inside this one");
            }
        }
        rules
    }

    fn make(&mut self, path: &[String]) -> usize {
        path.iter().enumerate().fold(0, |parent, (at, key)| {
            let fresh = self.0.len();
            let child = *self.0[parent].children.entry(key.clone()).or_insert(fresh);
            if child == fresh {
                self.0.push(Node { path: path[..=at].into(), definitions: Vec::new(), children: BTreeMap::new() });
            }
            child
        })
    }

    pub fn find(&self, path: &[impl AsRef<str>]) -> Option<usize> {
        path.iter().try_fold(0, |node, key| self.0[node].children.get(key.as_ref()).copied())
    }

    /// Whether a rule at or below a node was written in the package of this depth above it.
    pub fn is_defined_in(&self, node: usize, package_depth: usize) -> bool {
        let Node { path, definitions, children } = &self.0[node];
        definitions.iter().any(|(_, own)| path.len() - own.path.len() == package_depth)
            || children.values().any(|child| self.is_defined_in(*child, package_depth))
    }

    /// The rule or package that a path leads into, and how many keys lead there. `None` for a base document.
    pub fn enter(&self, constant_keys: &[&str]) -> Option<(usize, usize)> {
        let mut node = 0;
        for (used, key) in constant_keys.iter().enumerate() {
            if !self.0[node].definitions.is_empty() {
                return Some((node, used));
            }
            node = *self.0[node].children.get(*key)?;
        }
        Some((node, constant_keys.len()))
    }
}
