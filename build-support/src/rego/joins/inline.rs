//! Puts the steps of a helper that reads `data` in place of its use, so that the steps after that can narrow its scans.

use super::effects::{Effects, any, is_under_with};
use super::{first_unused, instantiate};
use crate::rego::ast::Shape;
use crate::rego::builtins;
use crate::rego::ir::{Atom, Block, Op, Rule, Step, Var};
use crate::rego::resolve::RuleKind;

/// The most definitions that are copied for one use, those of helpers within helpers included.
const MAX_COPIES: usize = 16;

pub(super) struct Inliner<'r, 'a> {
    rules: &'r [Rule<'a>],
    effects: &'r [Effects],
    next: Var,
    copies: usize,
}

impl<'r, 'a> Inliner<'r, 'a> {
    pub fn new(rules: &'r [Rule<'a>], effects: &'r [Effects], branch: &Block<'a>, arity: usize) -> Self {
        Inliner { rules, effects, next: first_unused(branch, arity), copies: 0 }
    }

    /// Replaces the step at a position, if it uses such a helper. Returns the position after the new steps.
    pub fn inline(&mut self, block: &mut Block<'a>, at: usize) -> Option<usize> {
        let Step::Let(result, Op::Rule(0, position, arguments)) = &block[at] else { return None };
        let (result, rule, effects) = (*result, self.rules.get(*position)?, self.effects[*position]);
        // The error of an object's conflict names the rule that it stands in.
        let is_fixed = |step| is_under_with(step) || any(step, |step| matches!(step, Step::Put(..)));
        if !effects.reads_data || effects.is_replaced || rule.default.is_some() || rule.blocks().flatten().any(is_fixed)
        {
            return None;
        }
        self.copies += rule.blocks().count();
        let (steps, value) = match (rule.kind, &Vec::from_iter(rule.blocks())[..]) {
            _ if self.copies > MAX_COPIES => return None,
            (RuleKind::Single, [only]) if !only.iter().any(|step| matches!(step, Step::Scan(_))) => {
                let mut steps = self.copy(only, arguments);
                let Some(Step::Give(value)) = steps.pop() else { return None };
                (steps, value)
            }
            (RuleKind::Set, definitions) => self.union(definitions)?,
            _ => return None,
        };
        let end = at + steps.len();
        block.splice(at..=at, steps);
        for step in &mut block[end..] {
            step.substitute(&mut |var| if var == result { value } else { Atom::Var(var) });
        }
        Some(end)
    }

    fn copy(&mut self, block: &Block<'a>, arguments: &[Atom<'a>]) -> Block<'a> {
        let mut copy = instantiate(block, arguments, &mut self.next);
        self.inline_each(&mut copy);
        copy
    }

    fn inline_each(&mut self, block: &mut Block<'a>) {
        let mut at = 0;
        while at < block.len() {
            if let Step::Let(_, Op::Collect(_, inner)) = &mut block[at] {
                self.inline_each(inner);
            }
            at = self.inline(block, at).unwrap_or(at + 1);
        }
    }

    /// A comprehension for each definition of a set, and their union.
    fn union(&mut self, definitions: &[&Block<'a>]) -> Option<(Block<'a>, Atom<'a>)> {
        let (mut steps, mut all) = (Vec::new(), None);
        for definition in definitions {
            let members = Op::Collect(Shape::Set, self.copy(definition, &[]));
            let members = self.compute(&mut steps, members);
            all = Some(match all {
                Some(earlier) => self.compute(&mut steps, Op::Builtin(builtins::find("or")?, vec![earlier, members])),
                None => members,
            });
        }
        Some((steps, all?))
    }

    fn compute(&mut self, steps: &mut Block<'a>, op: Op<'a>) -> Atom<'a> {
        steps.push(Step::Let(self.next, op));
        self.next += 1;
        Atom::Var(self.next - 1)
    }
}
