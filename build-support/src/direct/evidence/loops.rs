//! Which rounds of a comprehension gave it its result.

use std::cell::OnceCell;

use celadmit::__private::{Test, Value};

use super::finding::{Finding, Link, MAX_FIELDS};
use super::origins::{Demand, Selection, are_equal};
use super::tracer::{Local, Term, Tracer};
use crate::parse::ast::{Expr, ExprKind, Loop, LoopKind};

/// `all` stops at the first element that fails. So many more are tried, since all that fail must be changed.
const MORE_ROUNDS: usize = 256;

impl<'a> Tracer<'_, 'a> {
    /// `all`, `exists` or `exists_one`.
    pub fn quantifier(&self, term: Term<'a>, each: &'static Loop, outcome: Test<'a>) -> Option<Finding<'a>> {
        if let Some(failure) = self.failure(term.at(&each.range)) {
            return Some(failure);
        }
        let culprits = match (each.kind, outcome) {
            (LoopKind::All, Ok(true)) | (LoopKind::Exists, Ok(false)) => None,
            (LoopKind::ExistsOne, Ok(_)) => self.culprits(term, each, &each.body, Ok(true)),
            _ => self.culprits(term, each, &each.body, outcome),
        };
        Some(culprits.unwrap_or_else(|| Finding { is_unmet: true, ..self.unmet(term, each) }.decided_by(term)))
    }

    /// `filter`, `map` and the others that make a list or a map.
    pub fn collection(&self, term: Term<'a>, each: &'static Loop, demand: Demand<'_, 'a>) -> Option<Finding<'a>> {
        let range = term.at(&each.range);
        let filter = if each.kind == LoopKind::Filter { Some(&each.body) } else { each.filter.as_ref() };
        let is_admitted = |round: &Term<'a>| {
            filter.is_none_or(|filter| matches!(round.at(filter).value(self.cx), Some(Value::Bool(true))))
        };
        let element = |round: Term<'a>, demand| match (each.kind, round.scope) {
            (LoopKind::Filter | LoopKind::SortBy, Some(member)) => self.local(member, demand),
            _ => self.origins(round, demand),
        };
        if self.is_error && !term.value(self.cx)?.is_ok() {
            let failure = |round: Term<'a>| match filter.and_then(|filter| self.failure(round.at(filter))) {
                None if is_admitted(&round) => self.failure(round),
                failure => failure,
            };
            let failure = self.failure(range).or_else(|| self.rounds(term, each).find_map(failure));
            return Some(failure.unwrap_or_else(|| self.origins(range, Demand::VALUE)));
        }
        let mut admitted = self.rounds(term, each).filter(is_admitted);
        let finding = match (demand, each.kind, filter) {
            (Demand::Step(Value::Int(index), rest), LoopKind::Filter | LoopKind::Map, _) => {
                match admitted.nth(usize::try_from(index).ok()?) {
                    Some(round) => return Some(element(round, *rest)),
                    None => self.unmet(term, each),
                }
            }
            (Demand::Step(key, rest), LoopKind::TransformMap, _) => {
                let has_key =
                    |round: &Term<'a>| round.scope.and_then(|it| it.step).is_some_and(|it| are_equal(&it, &key));
                return Some(
                    admitted.find(has_key).map_or_else(|| self.origins(range, demand), |it| element(it, *rest)),
                );
            }
            (Demand::Step(..), ..) => {
                return Some(self.by_address(term, demand).or_else(|| self.origins(range, Demand::VALUE)));
            }
            (
                Demand::End(Selection::Value),
                LoopKind::Map | LoopKind::TransformMap | LoopKind::TransformMapEntry,
                _,
            ) => {
                let elements = admitted.take(MAX_FIELDS).map(|round| element(round, demand).without_clauses());
                Finding::present(elements.collect()).or_else(|| self.unmet(term, each))
            }
            (Demand::End(_), _, None) => self.origins(range, demand),
            (Demand::End(Selection::Range), ..) => self.unmet(term, each),
            (Demand::End(selection), _, Some(filter)) => {
                let culprits = self.culprits(term, each, filter, Ok(selection != Selection::Rejected));
                culprits.unwrap_or_else(|| self.unmet(term, each))
            }
        };
        Some(finding.linked(Link::Computed))
    }

    /// The body in each round.
    fn rounds(&self, term: Term<'a>, each: &'static Loop) -> impl Iterator<Item = Term<'a>> {
        let (cx, range) = (self.cx, term.at(&each.range));
        let over = range.value(cx).unwrap_or(&Value::Null);
        let elements = (0..).map(Value::Int).zip(over.items());
        let steps = elements.chain(over.entries().iter().map(|(key, value)| (*key, value)));
        steps.take_while(|_| cx.goes_on_aside()).map(move |(step, value)| {
            let (name, binder) = (&each.variable, term.expr);
            let field = cx.arena().alloc(OnceCell::new());
            let member = Local { name, value, binder, range, step: Some(step), is_step: false, field, outer: None };
            let with_step = || term.at(&each.body).binding(cx, Local { value: cx.keep(step), is_step: true, ..member });
            match (&each.second_variable, over) {
                (Some(name), _) => with_step().binding(cx, Local { name, ..member }),
                (None, Value::Map(_)) => with_step(),
                (None, _) => term.at(&each.body).binding(cx, member),
            }
        })
    }

    /// Why a test had this outcome, in the rounds in which it did. The clauses are those of the first.
    fn culprits(
        &self,
        term: Term<'a>,
        each: &'static Loop,
        test: &'static Expr,
        outcome: Test<'a>,
    ) -> Option<Finding<'a>> {
        let is_culprit = |round: &Term<'a>| round.value(self.cx).is_some_and(|it| it.test().ok() == outcome.ok());
        let member = |round: Term<'a>| round.scope.map(|member| self.local(member, Demand::VALUE)).unwrap_or_default();
        let blame = |round: Term<'a>| {
            let mut finding = self.blame(round, outcome).or_else(|| member(round));
            // A container that inherits a bad setting of its Pod is at fault too, or a new one would go unnoticed.
            if self.blames_every_clause {
                let mut member = member(round).without_clauses();
                member.fields.retain(|own| !finding.fields.iter().any(|field| own.holds(field)));
                finding.add(member);
            }
            finding
        };
        let mut rounds = self.rounds(term, each).map(|round| round.at(test));
        let mut finding = blame(rounds.find(is_culprit)?);
        for round in rounds.take(MORE_ROUNDS).filter(is_culprit).take(MAX_FIELDS) {
            finding.add(blame(round).without_clauses());
        }
        // The deciding round hides the errors of others, each of which would fail the validation by itself.
        if self.blames_every_clause && outcome.is_ok() {
            let is_error = |round: &Term<'a>| round.at(test).value(self.cx).is_some_and(|it| it.test().is_err());
            for round in self.rounds(term, each).take(MORE_ROUNDS).filter(is_error).take(MAX_FIELDS) {
                finding.add(member(round).without_clauses());
            }
        }
        Some(finding)
    }

    /// No round stands out. The list lacks an element, or else a value matches nothing in a list of the policy's own.
    fn unmet(&self, term: Term<'a>, each: &'static Loop) -> Finding<'a> {
        let mut finding = self.origins(term.at(&each.range), Demand::End(Selection::Range));
        if finding.fields.is_empty() {
            for round in self.rounds(term, each).take(MAX_FIELDS) {
                let test = round.at(each.filter.as_ref().unwrap_or(&each.body));
                finding.add(test.value(self.cx).map(|value| self.blame(test, value.test())).unwrap_or_default());
            }
        }
        let compared = || Finding::all(invariants(term).into_iter().map(|it| self.origins(it, Demand::VALUE)));
        finding.or_else(compared).without_clauses()
    }
}

/// The largest parts of a loop's body that are the same in every round, but for constants.
pub(super) fn invariants(term: Term<'_>) -> Vec<Term<'_>> {
    /// Whether it uses one of the names. If so, its largest parts that do not are added.
    fn varies<'a>(term: Term<'a>, bound: &mut Vec<&'static String>, found: &mut Vec<Term<'a>>) -> bool {
        let (outer, mut fixed, mut any) = (bound.len(), Vec::new(), false);
        for (position, child) in term.children().enumerate() {
            // A macro's first child is what it runs over.
            match &term.expr.kind {
                ExprKind::Loop(each) if position == 1 => {
                    bound.extend(each.second_variable.iter().chain([&each.variable]))
                }
                ExprKind::OptMap { variable, .. } | ExprKind::Bind { variable, .. } if position == 1 => {
                    bound.push(variable)
                }
                _ => {}
            }
            if varies(child, bound, found) { any = true } else { fixed.push(child) }
        }
        bound.truncate(outer);
        found.extend(fixed.into_iter().filter(|child| any && child.constant().is_none()));
        any || matches!(&term.expr.kind, ExprKind::Ident(name) if bound.contains(&name))
    }
    let ExprKind::Loop(each) = &term.expr.kind else { return Vec::new() };
    let (mut bound, mut found) = (Vec::from_iter(each.second_variable.iter().chain([&each.variable])), Vec::new());
    for part in term.children().skip(1) {
        if !varies(part, &mut bound, &mut found) {
            found.push(part);
        }
    }
    found
}
