//! Paths under `data`: which lead into rules and which into base documents, what a package holds, and what `with` replaces.

use celadmit::__private::rego::Leaf;

use super::{Planned, Planner, Setting, Stuck};
use crate::diagnostic::{Code, did_you_mean};
use crate::rego::ast::{Kind, Module, Term};
use crate::rego::ir::{Atom, Definition, Op, Step, Target};
use crate::rego::resolve::{Node, RuleKind};
use crate::rego::source::ModuleError;

const ONLY_RULES: &str = "besides rules, there is only";

impl<'a> Planner<'_, 'a> {
    /// The value at a path under `data`.
    pub(super) fn document(&mut self, whole: &Term, keys: &[Term]) -> Planned<Atom<'a>> {
        let constant: Vec<_> = keys.iter().map_while(Term::text).collect();
        let rules = self.setting.rules;
        match rules.enter(&constant).or_else(|| self.object_on(&constant)) {
            Some((node, _)) if rules.0[node].arity() > 0 => {
                let message = format!("the function {} is used without arguments", rules.0[node].name());
                Err(Stuck::Refused(ModuleError::new(Code::Type, &whole.span, message)))
            }
            Some((node, used)) => {
                let rule = self.compute(Op::Rule(self.env, node, Vec::new()));
                self.follow(rule, &keys[used..], None)
            }
            None if self.is_given(&constant) || self.setting.data.is_some() => {
                self.warn_if_absent(whole, &constant);
                let data = self.compute(Op::Data(self.env));
                self.follow(data, keys, Some(Vec::new()))
            }
            None => Err(Stuck::Refused(self.never_defined(whole, &constant))),
        }
    }

    /// The object that a path leads into, if rules with constant keys make it up. Unlike a package, it may lack a key.
    fn object_on(&self, path: &[&str]) -> Option<(usize, usize)> {
        let rules = self.setting.rules;
        let (node, used) = (1..path.len()).rev().find_map(|used| Some((rules.find(&path[..used])?, used)))?;
        let is_package = |module: &Module| module.package.starts_with(&rules.0[node].path);
        (!self.setting.modules.iter().any(is_package)).then_some((node, used))
    }

    /// Whether a cluster can fill the path. Below a package there are only rules.
    fn is_given(&self, path: &[&str]) -> bool {
        path.first().is_some_and(|root| [self.setting.base, "inventory"].contains(root))
            && path.get(..2).and_then(|start| self.setting.rules.find(start)).is_none()
    }

    /// conftest's libraries read data that is optional, so there this is no error.
    fn warn_if_absent(&self, whole: &Term, path: &[&str]) {
        let Setting { rules, data: Some(data), warnings, .. } = self.setting else { return };
        let known = (0..path.len()).take_while(|length| rules.find(&path[..=*length]).is_some()).count();
        let is_there = path.iter().take(known + 1).try_fold(data, |value, key| value.get(key)).is_some();
        let mut warnings = warnings.borrow_mut();
        if !is_there && path.first() != Some(&"conftest") && warnings.iter().all(|own| own.span != whole.span) {
            let mut warning = ModuleError { code: Code::UndeclaredField, ..self.never_defined(whole, path) };
            if warning.help.as_ref().is_some_and(|help| help.starts_with(ONLY_RULES)) {
                warning.help = Some("it is undefined, as in conftest; `--data` gives data files".into());
            }
            warnings.push(warning);
        }
    }

    /// OPA would find it undefined, and the rule that reads it would pass every request.
    fn never_defined(&self, whole: &Term, path: &[&str]) -> ModuleError {
        let rules = self.setting.rules;
        let known = (0..path.len()).take_while(|length| rules.find(&path[..=*length]).is_some()).count();
        let siblings = rules.find(&path[..known]).into_iter().flat_map(|parent| rules.0[parent].children.keys());
        let siblings = siblings.map(String::as_str).chain((known == 0).then_some(self.setting.base));
        let help = (path.get(known).and_then(|key| did_you_mean(key, siblings)))
            .unwrap_or_else(|| format!("{ONLY_RULES} `data.{}`; write other data as a rule", self.setting.base));
        let name = path.get(..=known).unwrap_or(path).join(".");
        ModuleError::new(Code::Unsupported, &whole.span, format!("nothing defines `data.{name}`")).with_help(help)
    }

    /// Replacing a package replaces every rule in it.
    pub(super) fn targets(&self, target: &Term) -> Planned<Vec<Target>> {
        if matches!(target.kind, Kind::Call(..)) {
            return Ok(vec![Target::Clock]);
        }
        let path: Vec<_> = target.parts().filter_map(Term::text).map(String::from).collect();
        if target.parts().any(|root| matches!(root.kind, Kind::Input)) {
            return Ok(vec![Target::Input(path)]);
        }
        let mut targets = Vec::new();
        for (position, node) in self.setting.rules.0.iter().enumerate() {
            let refusal = match node.path.strip_prefix(&path[..]) {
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
            return Err(Stuck::Refused(ModuleError::new(Code::Unsupported, &target.span, refusal)));
        }
        targets.push(Target::Data(path));
        Ok(targets)
    }
}

/// What an object holds besides its own definitions: the rules and packages in it, and what a cluster puts there.
pub(super) fn contents<'a>(setting: Setting<'_, 'a>, node: &Node<'_>) -> Vec<Definition<'a>> {
    let mut blocks = Vec::new();
    // A rule's computed keys may add to any set or object below it. Nothing adds to what a package holds.
    let is_open = !node.definitions.is_empty();
    let mut waiting: Vec<_> = node.children.values().rev().copied().collect();
    while let Some(position) = waiting.pop() {
        let inner = &setting.rules.0[position];
        if inner.arity() > 0 {
            continue;
        } else if is_open && inner.definitions.is_empty() {
            waiting.extend(inner.children.values().rev());
            continue;
        }
        let mut planner = Planner::new(setting, &[], 0);
        let whole = planner.compute(Op::Rule(0, position, Vec::new()));
        let (value, leaf) = match inner.kind() {
            RuleKind::Set if is_open => (Atom::Var(planner.scan(whole).value), Leaf::Member),
            RuleKind::Set | RuleKind::Single => (whole, Leaf::Value),
            RuleKind::Tree => (whole, Leaf::Branch),
        };
        let path: Vec<_> = inner.path.iter().skip(node.path.len()).map(|key| planner.text(key)).collect();
        planner.steps.push(Step::Put(path, value, leaf));
        blocks.push(planner.steps);
    }
    let holds_base = node.path == [setting.base] || (node.path.is_empty() && !node.children.contains_key(setting.base));
    let given = setting.data.and_then(|data| node.path.iter().try_fold(data, |value, key| value.get(key)));
    if given.is_some_and(serde_json::Value::is_object) && !is_open {
        let mut planner = Planner::new(setting, &[], 0);
        let mut value = planner.compute(Op::Data(0));
        for key in &node.path {
            value = planner.compute(Op::Get(value, planner.text(key), 0..0));
        }
        planner.steps.push(Step::Put(Vec::new(), value, Leaf::Branch));
        blocks.push(planner.steps);
    } else if holds_base {
        let mut planner = Planner::new(setting, &[], 0);
        let data = planner.compute(Op::Data(0));
        let base = planner.compute(Op::Get(data, planner.text(setting.base), 0..0));
        planner.steps.push(Step::Put(
            Vec::from_iter(node.path.is_empty().then(|| planner.text(setting.base))),
            base,
            Leaf::Branch,
        ));
        blocks.push(planner.steps);
    }
    blocks.into_iter().map(|block| Definition { place: None, branches: vec![block] }).collect()
}
