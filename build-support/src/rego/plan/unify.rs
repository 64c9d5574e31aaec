//! Unification, decided at compile time: one side is evaluated, and the other is a pattern that is fitted to it.

use super::{Planned, Planner, Stuck};
use crate::rego::ast::{Kind, Shape, Term};
use crate::rego::ir::{Atom, Op, Step};

impl<'a> Planner<'_, 'a> {
    pub(super) fn unify(&mut self, left: &Term, right: &Term) -> Planned<()> {
        let one_way = |planner: &mut Self, source, pattern| {
            planner.attempt(|planner| planner.value(source).and_then(|value| planner.fit(pattern, value)))
        };
        let (source, pattern) = if self.is_pattern(left) { (right, left) } else { (left, right) };
        let first = match one_way(self, source, pattern) {
            Err(unbound @ Stuck::Unbound(..)) => unbound,
            outcome => return outcome,
        };
        match (one_way(self, pattern, source), pairs(left, right)) {
            (Err(Stuck::Unbound(..)), Some(pairs)) => {
                self.in_some_order(pairs.len(), &mut |planner, at| planner.unify(pairs[at].0, pairs[at].1))
            }
            (Err(Stuck::Unbound(..)), None) => Err(first),
            (outcome, _) => outcome,
        }
    }

    /// Whether it has a variable that only a value can bind.
    pub(super) fn is_pattern(&self, term: &Term) -> bool {
        match &term.kind {
            Kind::Array(items) => items.iter().any(|item| self.is_pattern(item)),
            Kind::Object(entries) => entries.iter().skip(1).step_by(2).any(|value| self.is_pattern(value)),
            _ => self.unbound_local(term).is_some(),
        }
    }

    /// Binds a term's variables so that it equals a value.
    pub(super) fn fit(&mut self, term: &Term, value: Atom<'a>) -> Planned<()> {
        if let Some(local) = self.unbound_local(term) {
            self.bound[local] = Some(value);
            return Ok(());
        }
        let (shape, parts, width) = match &term.kind {
            Kind::Array(items) if self.is_pattern(term) => (Shape::Array, items, 1),
            Kind::Object(entries) if self.is_pattern(term) => (Shape::Object, entries, 2),
            _ => return self.value(term).map(|own| self.steps.push(Step::Equal(own, value))),
        };
        self.steps.push(Step::Has(value, shape, parts.len() / width));
        self.in_some_order(parts.len() / width, &mut |planner, at| {
            let key = match shape {
                Shape::Object => planner.value(&parts[at * 2])?,
                _ => Atom::Constant(i64::try_from(at).unwrap_or_default().into()),
            };
            let member = planner.compute(Op::Get(value, key, parts[at * width].span.clone()));
            planner.fit(&parts[(at + 1) * width - 1], member)
        })
    }
}

/// The members that must unify for two literals to, where both have unbound variables.
fn pairs<'t>(left: &'t Term, right: &'t Term) -> Option<Vec<(&'t Term, &'t Term)>> {
    match (&left.kind, &right.kind) {
        (Kind::Array(left), Kind::Array(right)) if left.len() == right.len() => Some(left.iter().zip(right).collect()),
        (Kind::Object(left), Kind::Object(right)) if left.len() == right.len() => {
            let pair = |[key, value]: &'t [Term; 2]| {
                let same = |[other, _]: &&[Term; 2]| key.text().is_some() && key.text() == other.text();
                Some((value, &right.as_chunks::<2>().0.iter().find(same)?[1]))
            };
            left.as_chunks::<2>().0.iter().map(pair).collect()
        }
        _ => None,
    }
}
