//! Turns resolved rules into steps. Rego lets expressions stand in any order, so this also finds one in which each variable
//! is bound before its use; a variable for which there is none is unsafe.

mod documents;
mod literals;
mod terms;
mod test_rules;
mod unify;

use std::cell::RefCell;

use celadmit::__private::rego::Leaf;
use celadmit::__private::{Context, Value};

pub(super) use self::test_rules::{Test, plan_tests};
use super::ast::{self, Callee, Kind, Literal, Module, Shape, Span, Statement, Term};
use super::ir::{Atom, Block, Definition, Env, Op, Rule, Scan, Step, Var};
use super::resolve::{Local, Node, Resolved, RuleKind, Rules, resolve};
use super::source::ModuleError;
use crate::diagnostic::Code;

/// Each scan is a loop inside the one before it, and rustc recurses over those.
const MAX_SCANS: usize = 64;

/// What all rules of a unit are planned with.
#[derive(Clone, Copy)]
pub(super) struct Setting<'p, 'a> {
    /// Its arena holds the constants.
    pub cx: &'p Context<'a>,
    pub modules: &'p [Module],
    pub rules: &'p Rules<'p>,
    /// The base document that a cluster fills: `inventory` or `kubernetes`.
    pub base: &'static str,
    /// For conftest's rules, what `--data` gave. They may read any path, since a test can give it by `with`.
    pub data: Option<&'p serde_json::Value>,
    /// Those of the branch that is being planned.
    pub warnings: &'p RefCell<Vec<ModuleError>>,
}

/// One rule for each node. Each mistake comes with the position of its module.
pub(super) fn plan<'a>(setting: Setting<'_, 'a>, mistakes: &mut Vec<(usize, ModuleError)>) -> Vec<Rule<'a>> {
    let rule = |node: &Node<'_>| {
        let mut rule =
            Rule { name: node.name(), kind: node.kind(), arity: node.arity(), definitions: Vec::new(), default: None };
        for &(module, written) in &node.definitions {
            let branches = branches(setting, module, written, rule.kind, mistakes);
            let definition = Definition { place: Some((module, written.span.clone())), branches };
            if written.is_default { rule.default = Some(definition) } else { rule.definitions.push(definition) }
        }
        if rule.kind == RuleKind::Tree {
            rule.definitions.extend(documents::contents(setting, node));
        }
        rule
    };
    setting.rules.0.iter().map(rule).collect()
}

fn branches<'a>(
    setting: Setting<'_, 'a>,
    module: usize,
    written: &ast::Definition,
    kind: RuleKind,
    mistakes: &mut Vec<(usize, ModuleError)>,
) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for branch in &written.branches {
        let resolved = resolve(setting.rules, &setting.modules[module], written, branch);
        match resolved.and_then(|resolved| Planner::branch(setting, written, kind, &resolved)) {
            Ok(block) => blocks.push(block),
            Err(found) => mistakes.extend(found.into_iter().map(|mistake| (module, mistake))),
        }
        mistakes.extend(setting.warnings.take().into_iter().map(|warning| (module, warning)));
    }
    blocks
}

/// Why something cannot be planned.
enum Stuck {
    /// It needs this variable, which is used here. Another expression may yet bind it.
    Unbound(usize, Span),
    Refused(ModuleError),
}

type Planned<T> = Result<T, Stuck>;
/// Shows each term of something to a visitor.
type Walk<'w> = &'w dyn Fn(&mut dyn FnMut(&Term));

struct Planner<'p, 'a> {
    setting: Setting<'p, 'a>,
    locals: &'p [Local],
    /// By local.
    bound: Vec<Option<Atom<'a>>>,
    /// What [`Kind::Known`] refers to.
    known: Vec<Atom<'a>>,
    steps: Block<'a>,
    /// The variables and environments so far.
    count: usize,
    env: Env,
    /// How many bodies lie around the present one.
    depth: usize,
    is_ordered: bool,
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(setting: Setting<'p, 'a>, locals: &'p [Local], arity: usize) -> Self {
        let (bound, known, steps) = (vec![None; locals.len()], Vec::new(), Vec::new());
        Planner { setting, locals, bound, known, steps, count: arity + 1, env: 0, depth: 0, is_ordered: false }
    }

    fn branch(
        setting: Setting<'p, 'a>,
        written: &ast::Definition,
        kind: RuleKind,
        resolved: &'p Resolved,
    ) -> Result<Block<'a>, Vec<ModuleError>> {
        let mut planner = Planner::new(setting, &resolved.locals, resolved.arguments.len());
        let mut body = Vec::new();
        for (position, pattern) in resolved.arguments.iter().enumerate() {
            let argument = planner.term_for(Atom::Var(position), &pattern.span);
            body.push(Literal::new(Statement::Unify(pattern.clone(), argument)));
        }
        // OPA's rule index tests these first, and so never meets a conflict in a body that is for another kind.
        let (guards, others): (Vec<_>, Vec<_>) = resolved.body.iter().partition(|of| is_guard(of));
        body.extend(guards.into_iter().chain(others).cloned());
        let leaf = (kind == RuleKind::Tree).then_some(if written.contains { Leaf::Member } else { Leaf::Value });
        let mistake = match planner.body(&body, &resolved.head, leaf) {
            Ok(()) if nesting(&planner.steps) <= MAX_SCANS => return Ok(planner.steps),
            Ok(()) => ModuleError::new(
                Code::Unsupported,
                &written.span,
                format!("the rule has more than {MAX_SCANS} nested loops"),
            ),
            Err(stuck) => planner.mistake(stuck),
        };
        Err(vec![mistake])
    }

    /// A body, and the result that it gives or, with a `leaf`, puts. The keys of a head can bind variables too.
    fn body(&mut self, body: &[Literal], head: &[Term], leaf: Option<Leaf>) -> Planned<()> {
        let mut results = vec![Atom::Constant(Value::Null); head.len()];
        self.in_some_order(body.len() + head.len(), &mut |planner, at| match at.checked_sub(body.len()) {
            None => planner.literal(&body[at]),
            Some(at) => planner.value(&head[at]).map(|atom| results[at] = atom),
        })?;
        if let Some(value) = results.pop() {
            self.steps.push(leaf.map_or(Step::Give(value), |leaf| Step::Put(results, value, leaf)));
        }
        Ok(())
    }

    /// Plans each of `count` goals as soon as it can be, in passes over those that are left, as OPA orders a body.
    fn in_some_order(&mut self, count: usize, goal: &mut dyn FnMut(&mut Self, usize) -> Planned<()>) -> Planned<()> {
        let mut waiting: Vec<_> = (0..count).collect();
        loop {
            let (before, mut stuck) = (self.bound.iter().flatten().count(), Vec::new());
            for at in std::mem::take(&mut waiting) {
                match self.attempt(|planner| goal(planner, at)) {
                    Ok(()) => {}
                    Err(refused @ Stuck::Refused(_)) => return Err(refused),
                    Err(unbound) => {
                        waiting.push(at);
                        stuck.push(unbound);
                    }
                }
            }
            // Only a new binding can help. Trying again without one would take time exponential in a term's depth.
            if waiting.is_empty() || self.bound.iter().flatten().count() == before {
                return stuck.into_iter().next().map_or(Ok(()), Err);
            }
        }
    }

    /// Leaves no trace if it fails.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Planned<T>) -> Planned<T> {
        let (steps, bound, env) = (self.steps.len(), self.bound.clone(), self.env);
        work(self).inspect_err(|_| {
            self.steps.truncate(steps);
            (self.bound, self.env) = (bound, env);
        })
    }

    /// The steps of an inner block. What it binds is not known outside.
    fn block(&mut self, work: impl FnOnce(&mut Self) -> Planned<()>) -> Planned<Block<'a>> {
        let (outer, bound) = (std::mem::take(&mut self.steps), self.bound.clone());
        let outcome = work(self);
        self.bound = bound;
        let inner = std::mem::replace(&mut self.steps, outer);
        outcome.map(|()| inner)
    }

    /// The block of a body that has variables of its own. Those of outer bodies must all be bound before it.
    fn closure(
        &mut self,
        whole: Walk<'_>,
        is_ordered: bool,
        work: impl FnOnce(&mut Self) -> Planned<()>,
    ) -> Planned<Block<'a>> {
        let mut unbound = None;
        whole(&mut |term| {
            if let Some(local) = self.unbound_local(term).filter(|local| self.locals[*local].depth <= self.depth) {
                unbound.get_or_insert(Stuck::Unbound(local, term.span.clone()));
            }
        });
        unbound.map_or(Ok(()), Err)?;
        let outer = (self.depth, self.is_ordered);
        (self.depth, self.is_ordered) = (self.depth + 1, is_ordered);
        let block = self.block(work);
        (self.depth, self.is_ordered) = outer;
        // Nothing outside can bind what is left, so trying again is of no use.
        block.map_err(|stuck| Stuck::Refused(self.mistake(stuck)))
    }

    fn mistake(&self, stuck: Stuck) -> ModuleError {
        match stuck {
            Stuck::Refused(mistake) => mistake,
            Stuck::Unbound(local, span) => {
                ModuleError::new(Code::UnsafeVariable, &span, format!("var {} is unsafe", self.locals[local].name))
                    .with_help("nothing binds it: assign it, or use it as a key outside of `not`")
            }
        }
    }

    fn unbound_local(&self, term: &Term) -> Option<usize> {
        let Kind::Local(local) = term.kind else { return None };
        Some(self.locals[local].same_as).filter(|local| self.bound[*local].is_none())
    }

    fn fresh(&mut self) -> Var {
        self.count += 1;
        self.count - 1
    }

    fn compute(&mut self, op: Op<'a>) -> Atom<'a> {
        let var = self.fresh();
        self.steps.push(Step::Let(var, op));
        Atom::Var(var)
    }

    fn scan_of(&mut self, source: Atom<'a>) -> Scan<'a> {
        Scan { source, key: self.fresh(), value: self.fresh(), is_ordered: self.is_ordered }
    }

    fn term_for(&mut self, atom: Atom<'a>, span: &Span) -> Term {
        self.known.push(atom);
        Term { span: span.clone(), kind: Kind::Known(self.known.len() - 1) }
    }

    fn text(&self, text: &str) -> Atom<'a> {
        Atom::Constant(Value::text(self.setting.cx.arena().alloc_str(text)))
    }
}

/// Whether it compares a constant path of `input` with a string.
fn is_guard(literal: &Literal) -> bool {
    let (left, right) = match &literal.statement {
        _ if literal.is_negated || !literal.with.is_empty() => return false,
        Statement::Unify(left, right) => (left, right),
        Statement::Holds(Term { kind: Kind::Call(Callee::Builtin(builtin), sides), .. }) if builtin.name == "equal" => {
            let [left, right] = &sides[..] else { return false };
            (left, right)
        }
        _ => return false,
    };
    let is_path = |term: &Term| {
        matches!(&term.kind, Kind::Ref(root, keys)
            if matches!(root.kind, Kind::Input) && keys.iter().all(|key: &Term| key.text().is_some()))
    };
    (is_path(left) && right.text().is_some()) || (is_path(right) && left.text().is_some())
}

/// What an object's comprehension puts. Any other gives.
fn leaf_of(shape: Shape) -> Option<Leaf> {
    (shape == Shape::Object).then_some(Leaf::Value)
}

/// The most loops that lie around any step.
fn nesting(block: &Block<'_>) -> usize {
    block.iter().rev().fold(0, |after, step| match step {
        Step::Scan(_) => after + 1,
        Step::Every(_, inner) => after.max(nesting(inner) + 1),
        Step::Not(inner) | Step::Let(_, Op::Collect(_, inner)) => after.max(nesting(inner)),
        _ => after,
    })
}
