//! Plans each definition of a `test_` rule once more, as a rule of its own: of two that share a name, either would
//! otherwise pass for both. The rule as written stays whole, since a policy may use one of that name.

use super::{Planner, Setting};
use crate::rego::ast::{self, Span};
use crate::rego::ir::{Block, Definition, Rule};
use crate::rego::resolve::{RuleKind, resolve};

pub(in crate::rego) struct Test {
    pub module: usize,
    pub span: Span,
    pub is_todo: bool,
    pub rule: usize,
    /// If it has computed keys, a rule with the key of each case that it starts on. One that fails gives no result.
    pub cases: Option<usize>,
}

/// Adds the tests' rules. Their mistakes are those of the rules as written, and are not reported again.
pub(in crate::rego) fn plan_tests<'a>(setting: Setting<'_, 'a>, rules: &mut Vec<Rule<'a>>) -> Vec<Test> {
    let mut tests = Vec::new();
    for node in setting.rules.0.iter().filter(|node| node.arity() == 0) {
        let own = (node.definitions.iter()).filter(|(_, written)| !written.is_default || node.definitions.len() == 1);
        for (earlier, &(module, written)) in own.enumerate() {
            let is_test = |key: &&String| key.trim_start_matches("todo_").starts_with("test_");
            let Some(key) = written.path.iter().find(is_test) else { continue };
            let name = if earlier == 0 { node.name() } else { format!("{}#{earlier:02}", node.name()) };
            let mut add = |branches| {
                let definitions = vec![Definition { place: None, branches }];
                rules.push(Rule { name: name.clone(), kind: node.kind(), arity: 0, definitions, default: None });
                rules.len() - 1
            };
            let rule = add(super::branches(setting, module, written, node.kind(), &mut Vec::new()));
            let cases =
                (node.kind() == RuleKind::Tree).then(|| add(Vec::from_iter(case_names(setting, module, written))));
            tests.push(Test { module, span: written.span.clone(), is_todo: key.starts_with("todo_"), rule, cases });
        }
    }
    tests.sort_by_key(|test| (test.module, test.span.start));
    tests
}

/// The shortest start of the body that binds the keys of the head.
fn case_names<'a>(setting: Setting<'_, 'a>, module: usize, written: &ast::Definition) -> Option<Block<'a>> {
    let mut resolved = resolve(setting.rules, &setting.modules[module], written, written.branches.first()?).ok()?;
    resolved.head.last_mut()?.kind = ast::Kind::Bool(true);
    let mut rest = std::mem::take(&mut resolved.body).into_iter();
    loop {
        match Planner::branch(setting, written, RuleKind::Tree, &resolved) {
            Ok(block) => return Some(block),
            Err(_) => resolved.body.push(rest.next()?),
        }
    }
}
