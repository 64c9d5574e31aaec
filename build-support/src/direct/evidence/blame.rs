//! Which clauses gave a test its outcome.

use celadmit::__private::{Test, Value};

use super::finding::{Field, Finding, Link};
use super::origins::{Demand, Selection, are_equal};
use super::tracer::{Term, Tracer};
use crate::parse::ast::{ExprKind, LoopKind};

impl<'a> Tracer<'_, 'a> {
    /// Why a test had this outcome.
    pub fn blame(&self, term: Term<'a>, outcome: Test<'a>) -> Finding<'a> {
        self.visit(1, || match &term.expr.kind {
            _ if term.constant().is_some() => None,
            ExprKind::And(..) => self.logic(term, outcome, true),
            ExprKind::Or(..) => self.logic(term, outcome, false),
            ExprKind::Call { function, args, .. } if function == "!_" => {
                Some(self.blame(term.at(args.first()?), outcome.map(|truth| !truth)))
            }
            ExprKind::Conditional { .. } => self.conditional(term, Demand::VALUE, |it| self.blame(it, outcome)),
            ExprKind::Loop(each) if is_test(term) => self.quantifier(term, each, outcome),
            ExprKind::Bind { .. } => Some(self.blame(self.bound(term)?, outcome)),
            _ => {
                let mut finding = match self.variable(term) {
                    Some(definition) => return Some(self.blame(definition, outcome).decided_by(term)),
                    None => self.origins(term, Demand::VALUE),
                };
                finding.is_unmet = !outcome.is_ok_and(|truth| finds_something(term, truth));
                Some(finding.decided_by(term))
            }
        })
    }

    /// A chain of `&&` or `||`, which goes on while its operands are `undecided`.
    fn logic(&self, term: Term<'a>, outcome: Test<'a>, undecided: bool) -> Option<Finding<'a>> {
        let mut operands = operands(term).into_iter();
        if outcome.is_ok_and(|truth| truth == undecided) {
            return Some(Finding::joint(operands.map(|operand| self.blame(operand, outcome)).collect(), undecided));
        }
        let decides = |operand: &Term<'a>| operand.value(self.cx).is_some_and(|it| it.test().ok() == outcome.ok());
        let mut finding = self.blame(operands.find(decides)?, outcome);
        if self.blames_every_clause {
            for operand in operands {
                if decides(&operand) {
                    finding.add(self.blame(operand, outcome).without_clauses());
                } else if operand.value(self.cx).is_some_and(|it| it.test().is_err()) {
                    // It would fail by itself, for what it misses.
                    let mut inner = self.origins(operand, Demand::VALUE).without_clauses();
                    inner.fields.retain(|field| !field.is_present);
                    finding.add(inner);
                }
            }
            return Some(finding);
        }
        // In `has(a.b) && has(a.b.c)`, what is missing is `a.b.c`.
        while let [missing @ Field { is_present: false, .. }] = &mut finding.fields[..]
            && let Some(next) = operands.next()
            && let Some(inner) = self.origins(next, Demand::VALUE).fields.into_iter().find(|it| missing.holds(it))
        {
            missing.path = inner.path;
        }
        Some(finding)
    }

    /// Follows the branch that was taken. If that has nothing of the object, the condition decided.
    pub fn conditional(
        &self,
        term: Term<'a>,
        demand: Demand<'_, 'a>,
        follow: impl FnOnce(Term<'a>) -> Finding<'a>,
    ) -> Option<Finding<'a>> {
        let ExprKind::Conditional { condition, then, otherwise } = &term.expr.kind else { return None };
        let outcome = term.at(condition).value(self.cx)?.test();
        let (taken, other) = match outcome {
            Ok(true) => (then, otherwise),
            Ok(false) => (otherwise, then),
            Err(_) => return Some(self.blame(term.at(condition), outcome)),
        };
        Some(follow(term.at(taken)).or_else(|| {
            let chosen = self.blame(term.at(condition), outcome);
            // In `has(a.b) ? a.b : {}`, a key that the result lacks is missing from `a.b`.
            let is_default = matches!(demand, Demand::Step(..)) && chosen.fields.iter().all(|field| !field.is_present);
            let skipped = if is_default { self.origins(term.at(other), demand) } else { Finding::default() };
            if skipped.fields.is_empty() || skipped.is_present() { chosen.linked(Link::Chosen) } else { skipped }
        }))
    }

    /// The fields behind a comparison. Of two lists or maps that should be equal, they are those that differ.
    pub fn comparison(&self, function: &str, operands: [Term<'a>; 2]) -> Option<Finding<'a>> {
        let [left, right] = operands;
        let values = [left.value(self.cx)?, right.value(self.cx)?];
        let side = |term: Term<'a>, other: Term<'a>, [own, others]: [&'a Value<'a>; 2]| match (own, others) {
            (Value::Int(count), Value::Int(bound)) if term.function() == Some("size") => {
                let selection = match count >= bound {
                    true => Selection::Admitted,
                    false if other.function() == Some("size") => Selection::Rejected,
                    false => Selection::Range,
                };
                Finding::all(term.children().map(|list| self.origins(list, Demand::End(selection))))
            }
            (Value::List(_), Value::List([])) => self.origins(term, Demand::End(Selection::Admitted)),
            (Value::List(_) | Value::Map(_), _) if matches!(function, "_==_" | "_!=_") => {
                let mut steps = Vec::new();
                first_difference(own, others, &mut steps);
                self.origins_at(term, &steps, Demand::VALUE)
            }
            _ => self.origins(term, Demand::VALUE),
        };
        Some(Finding::all([side(left, right, values), side(right, left, [values[1], values[0]])]))
    }
}

/// Whether it is made of other tests.
pub(super) fn is_test(term: Term<'_>) -> bool {
    match &term.expr.kind {
        ExprKind::And(..) | ExprKind::Or(..) => true,
        ExprKind::Loop(each) => matches!(each.kind, LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne),
        _ => term.function() == Some("!_"),
    }
}

/// The operands of a tree of `&&`, or of one of `||`.
fn operands(root: Term<'_>) -> Vec<Term<'_>> {
    let (mut pending, mut operands) = (vec![root.expr], Vec::new());
    while let Some(expr) = pending.pop() {
        match (&root.expr.kind, &expr.kind) {
            (ExprKind::And(..), ExprKind::And(left, right)) | (ExprKind::Or(..), ExprKind::Or(left, right)) => {
                pending.extend([&**right, &**left]);
            }
            _ => operands.push(root.at(expr)),
        }
    }
    operands
}

/// Whether a test with this result shows that something is there or is set, as a guard's does.
fn finds_something(term: Term<'_>, truth: bool) -> bool {
    let Some(function @ ("_==_" | "_!=_")) = term.function() else {
        return truth && !matches!(term.function(), Some("_<_" | "_<=_" | "_>_" | "_>=_"));
    };
    let is_nothing =
        |it: &Value<'_>| matches!(it, Value::Null | Value::Bool(false) | Value::Int(0)) || it.size() == Some(0);
    let are_equal = truth == (function == "_==_");
    are_equal != term.children().any(|operand| operand.constant().is_some_and(is_nothing))
}

/// The steps to the first place at which two values differ. Lists of different lengths differ as wholes.
fn first_difference<'a>(mut left: &'a Value<'a>, mut right: &'a Value<'a>, steps: &mut Vec<Value<'a>>) {
    const MAX_STEPS: usize = 32;
    let differ = |a, b| !are_equal(a, b);
    while steps.len() < MAX_STEPS {
        let step = match (left, right) {
            (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                (0..).zip(a.iter().zip(*b)).find(|(_, (a, b))| differ(a, b)).map(|(at, (a, b))| (Value::Int(at), a, b))
            }
            (Value::Map(a), Value::Map(b)) if !a.is_empty() && !b.is_empty() => {
                a.entries().iter().chain(b.entries()).find_map(|(key, _)| match (a.get(key), b.get(key)) {
                    (Some(a), Some(b)) => differ(a, b).then_some((*key, a, b)),
                    _ => Some((*key, &Value::Null, &Value::Null)),
                })
            }
            _ => None,
        };
        let Some((key, a, b)) = step else { return };
        steps.push(key);
        (left, right) = (a, b);
    }
}
