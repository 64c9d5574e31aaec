//! Paths under `data`: which lead into rules and which into base documents, what a package holds, and what `with` replaces.

use celadmit::rego::Leaf;

use super::{Planned, Planner, Setting, Stuck};
use crate::check::suggest::did_you_mean;
use crate::diagnostic::Code;
use crate::rego::ast::{Kind, Module, Term};
use crate::rego::ir::{Atom, Block, Definition, Op, Step, Target};
use crate::rego::resolve::{Form, Node, Rules};
use crate::rego::source::Mistake;

impl<'a> Planner<'_, 'a> {
    /// The value at a path under `data`.
    pub(super) fn document(&mut self, whole: &Term, keys: &[Term]) -> Planned<Atom<'a>> {
        let constant: Vec<&str> = keys.iter().map_while(Term::text).collect();
        let rules: &Rules<'_> = self.setting.rules;
        match rules.enter(&constant).or_else(|| self.object_on(&constant)) {
            Some((node, _)) if rules.0[node].arity() > 0 => {
                let message: String = format!("the function {} is used without arguments", rules.0[node].name());
                Err(Stuck::Refused(Mistake::new(Code::Type, &whole.span, message)))
            }
            Some((node, used)) => {
                let rule = self.compute(Op::Rule(self.env, node, Vec::new()));
                self.follow(rule, &keys[used..], None)
            }
            None if self.is_given(&constant) => {
                let data = self.compute(Op::Data(self.env));
                self.follow(data, keys, Some(Vec::new()))
            }
            None => Err(Stuck::Refused(self.never_defined(whole, &constant))),
        }
    }

    /// The object that a path leads into, if rules with constant keys make it up. Unlike a package, it may lack a key.
    fn object_on(&self, path: &[&str]) -> Option<(usize, usize)> {
        let rules: &Rules<'_> = self.setting.rules;
        let (node, used): (usize, usize) =
            (1..path.len()).rev().find_map(|used: usize| Some((rules.find(&path[..used])?, used)))?;
        let is_package = |module: &Module| module.package.starts_with(&rules.0[node].path);
        (!self.setting.modules.iter().any(is_package)).then_some((node, used))
    }

    /// Whether a cluster can fill the path. Below a package there are only rules.
    fn is_given(&self, path: &[&str]) -> bool {
        path.first().is_some_and(|root: &&str| [self.setting.base, "inventory"].contains(root))
            && path.get(..2).and_then(|start: &[&str]| self.setting.rules.find(start)).is_none()
    }

    /// OPA would find it undefined, and the rule that reads it would pass every request.
    fn never_defined(&self, whole: &Term, path: &[&str]) -> Mistake {
        let rules: &Rules<'_> = self.setting.rules;
        let known: usize = (0..path.len()).take_while(|length: &usize| rules.find(&path[..=*length]).is_some()).count();
        let siblings = rules.find(&path[..known]).into_iter().flat_map(|parent: usize| rules.0[parent].children.keys());
        let siblings = siblings.map(String::as_str).chain((known == 0).then_some(self.setting.base));
        let help: String = (path.get(known).and_then(|key: &&str| did_you_mean(key, siblings))).unwrap_or_else(|| {
            format!("besides rules, there is only `data.{}`; write other data as a rule", self.setting.base)
        });
        let name: String = path.get(..=known).unwrap_or(path).join(".");
        Mistake::new(Code::Unsupported, &whole.span, format!("nothing defines `data.{name}`")).with_help(help)
    }

    /// Replacing a package replaces every rule in it.
    pub(super) fn targets(&self, target: &Term) -> Planned<Vec<Target>> {
        if matches!(target.kind, Kind::Call(..)) {
            return Ok(vec![Target::Clock]);
        }
        let path: Vec<String> = target.parts().filter_map(Term::text).map(String::from).collect();
        if target.parts().any(|root: &Term| matches!(root.kind, Kind::Input)) {
            return Ok(vec![Target::Input(path)]);
        }
        let mut targets: Vec<Target> = Vec::new();
        for (position, node) in self.setting.rules.0.iter().enumerate() {
            let refusal: &str = match node.path.strip_prefix(&path[..]) {
                Some([]) if node.arity() > 0 => "`with` cannot replace a function here",
                Some(inside) => {
                    targets.extend((node.arity() == 0).then(|| Target::Rule(position, inside.into())));
                    continue;
                }
                None if path.starts_with(&node.path) && !node.definitions.is_empty() => {
                    "`with` cannot replace a part of a rule"
                }
                None => continue,
            };
            return Err(Stuck::Refused(Mistake::new(Code::Unsupported, &target.span, refusal)));
        }
        targets.push(Target::Data(path));
        Ok(targets)
    }
}

/// What an object holds besides its own definitions: the rules and packages in it, and what a cluster puts there.
pub(super) fn contents<'a>(setting: Setting<'_, 'a>, node: &Node<'_>) -> Vec<Definition<'a>> {
    let mut blocks: Vec<Block<'a>> = Vec::new();
    // A rule's computed keys may add to any set or object below it. Nothing adds to what a package holds.
    let is_open: bool = !node.definitions.is_empty();
    let mut waiting: Vec<usize> = node.children.values().rev().copied().collect();
    while let Some(position) = waiting.pop() {
        let inner: &Node<'_> = &setting.rules.0[position];
        if inner.arity() > 0 {
            continue;
        } else if is_open && inner.definitions.is_empty() {
            waiting.extend(inner.children.values().rev());
            continue;
        }
        let mut planner: Planner<'_, 'a> = Planner::new(setting, &[], 0);
        let whole: Atom<'a> = planner.compute(Op::Rule(0, position, Vec::new()));
        let (value, leaf): (Atom<'a>, Leaf) = match inner.form() {
            Form::Set if is_open => (Atom::Var(planner.scan(whole).value), Leaf::Member),
            Form::Set | Form::Single => (whole, Leaf::Value),
            Form::Tree => (whole, Leaf::Branch),
        };
        let path: Vec<Atom<'a>> =
            inner.path.iter().skip(node.path.len()).map(|key: &String| planner.text(key)).collect();
        planner.steps.push(Step::Put(path, value, leaf));
        blocks.push(planner.steps);
    }
    let holds_base: bool =
        node.path == [setting.base] || (node.path.is_empty() && !node.children.contains_key(setting.base));
    if holds_base {
        let mut planner: Planner<'_, 'a> = Planner::new(setting, &[], 0);
        let data: Atom<'a> = planner.compute(Op::Data(0));
        let base: Atom<'a> = planner.compute(Op::Get(data, planner.text(setting.base), 0..0));
        planner.steps.push(Step::Put(
            Vec::from_iter(node.path.is_empty().then(|| planner.text(setting.base))),
            base,
            Leaf::Branch,
        ));
        blocks.push(planner.steps);
    }
    blocks.into_iter().map(|block: Block<'a>| Definition { place: None, branches: vec![block] }).collect()
}
