//! Walks comprehensions. One element stands for all those of a list in the request, and a literal's are taken in turn.

use super::access;
use super::facts::{Fact, Step};
use super::findings::Usage;
use super::logic::Cond;
use super::shape::{Form, Shape};
use super::value::{Case, Term, Truth, Value, shape_of};
use super::walk::Walk;
use crate::functions::Type;
use crate::parse::ast::{Loop, LoopKind};

/// How many times nested loops may have one node walked.
const MAX_ROUNDS: usize = 128;

impl<'w> Walk<'w, '_> {
    pub(super) fn comprehension(&mut self, comprehension: &'w Loop) -> Value {
        let Loop { range, second_variable, .. } = comprehension;
        let mut ranges = self.value(range);
        self.refuse_null(range, &mut ranges, "the loop");
        let outcome = access::first_variable(&shape_of(&ranges), second_variable.is_some());
        self.judge(self.node_use(range, Usage::Range), &range.span, outcome.verdict);
        // The cases of a concatenation share their elements, so they are walked as one list.
        if ranges.len() > 1 && ranges.iter().all(|case| case.shape.is_list()) {
            let mut items = Vec::new();
            for case in &ranges {
                let own = self.elements(case);
                items.extend(self.facts.within(&own, case.when));
            }
            let whole = Case::new(shape_of(&ranges).widened(), Term::List(self.facts.merged(items).into()));
            ranges = vec![whole.only(self.facts.defined(&ranges))];
        }
        if ranges.len() * self.frame.rounds > MAX_ROUNDS {
            ranges = vec![self.facts.blurred(&ranges)];
        }
        let mut value = Vec::new();
        for over in &ranges {
            let reach = self.facts.logic.and(self.reach, over.when);
            let result = self.reaching(reach, |walk| walk.go_over(comprehension, over, ranges.len()));
            value.extend(self.facts.within(&result, over.when));
        }
        value
    }

    /// The elements of a list or the keys of a map, each under the condition that it is there.
    pub(super) fn elements(&mut self, of: &Case) -> Value {
        match &of.term {
            Term::List(items) => items.to_vec(),
            Term::Map(entries) => entries.iter().map(|(key, _)| Case::text(key)).collect(),
            Term::Symbol(symbol) => {
                let nesting = self.frame.ranges.iter().filter(|outer| *outer == symbol).count();
                let each = self.facts.symbol(Step::Each(*symbol, nesting));
                if of.shape.is_list() {
                    self.facts.inherit_enum(*symbol, each);
                } else if of.shape.forms().all(|form| matches!(form, Form::Map(..) | Form::Object(_))) {
                    self.facts.maps.insert(*symbol, of.shape.clone());
                }
                let shape = access::first_variable(&of.shape, false).shape;
                vec![Case::new(shape, Term::Symbol(each)).only(self.facts.holds(Fact::NotEmpty, *symbol))]
            }
            _ => Vec::new(),
        }
    }

    /// Where one of `conds` holds, for its item or for another element that the item stands for.
    pub(super) fn for_some_element(&mut self, items: &[Case], conds: &[Cond]) -> Cond {
        let mut any = Cond::NEVER;
        for (item, cond) in items.iter().zip(conds) {
            any = self.facts.logic.or(any, *cond);
            if let Term::Symbol(symbol) = item.term
                && let Some(each) = self.facts.each(symbol)
            {
                let (possible, chance) = (self.facts.for_another(*cond, each), self.facts.unknown());
                let another = self.facts.logic.and(possible, chance);
                any = self.facts.logic.or(any, another);
            }
        }
        any
    }

    fn go_over(&mut self, comprehension: &'w Loop, over: &Case, alternatives: usize) -> Value {
        let rounds = self.frame.rounds;
        let mut items = self.elements(over);
        if items.len() * alternatives * rounds > MAX_ROUNDS {
            items = vec![self.facts.blurred(&items)];
        }
        self.frame.rounds *= alternatives * items.len().max(1);
        let depth = self.frame.ranges.len();
        if let Term::Symbol(symbol) = over.term {
            self.frame.ranges.push(symbol);
        }
        let mut results = Vec::new();
        for item in &items {
            let reach = self.facts.logic.and(self.reach, item.when);
            results.push(self.reaching(reach, |walk| walk.round(comprehension, over, item)));
        }
        self.frame.ranges.truncate(depth);
        self.frame.rounds = rounds;

        let list =
            |items: Value| vec![Case::new(Form::List(shape_of(&items).widened()).into(), Term::List(items.into()))];
        let produced = shape_of(&results.concat()).widened();
        let truths: Vec<_> = results.iter().map(|result| self.facts.truth(result)).collect();
        match comprehension.kind {
            LoopKind::All => self.quantify(&items, &truths, false).value(),
            LoopKind::Exists => self.quantify(&items, &truths, true).value(),
            LoopKind::ExistsOne => {
                let (any, alone) = (self.quantify(&items, &truths, true).yes, self.facts.unknown());
                let holds = self.facts.logic.and(any, alone);
                self.facts.exactly(holds).value()
            }
            LoopKind::Filter => {
                let kept = items
                    .iter()
                    .zip(truths)
                    .map(|(item, truth)| item.clone().only(self.facts.logic.and(item.when, truth.yes)));
                list(kept.filter(|item| item.when.is_possible()).collect())
            }
            LoopKind::SortBy => list(items),
            LoopKind::Map => {
                let each = items.iter().zip(&results);
                let mapped: Value = each.flat_map(|(item, result)| self.facts.within(result, item.when)).collect();
                list(self.facts.merged(mapped))
            }
            LoopKind::TransformMap => {
                vec![self.unknown(Form::Map(access::first_variable(&over.shape, true).shape, produced).into())]
            }
            LoopKind::TransformMapEntry => {
                vec![self.unknown(Form::Map(Shape::any(), access::values(&produced)).into())]
            }
        }
    }

    /// The value of the body for one element.
    fn round(&mut self, comprehension: &'w Loop, over: &Case, item: &Case) -> Value {
        let Loop { kind, variable, second_variable, filter, body, .. } = comprehension;
        let item = item.clone().only(Cond::ALWAYS);
        let depth = self.frame.locals.len();
        match second_variable {
            None => self.frame.locals.push((variable, self.facts.split_null(item))),
            Some(second) if over.shape.is_list() => {
                let index = self.unknown(Shape::scalar(Type::Int));
                self.frame.locals.extend([(variable.as_str(), vec![index]), (second, self.facts.split_null(item))]);
            }
            Some(second) => {
                let value = self.look_up(over, &item, &Shape::any()).found;
                self.frame.locals.extend([(variable.as_str(), vec![item]), (second, value)]);
            }
        }
        let value = match (kind, filter) {
            (LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne | LoopKind::Filter, _) => {
                self.condition(body).value()
            }
            (_, Some(filter)) => {
                let truth = self.condition(filter);
                self.branch(truth, body)
            }
            (_, None) => self.value(body),
        };
        self.frame.locals.truncate(depth);
        value
    }

    /// `exists` where `decisive` is true, and `all` where it is false.
    fn quantify(&mut self, items: &[Case], truths: &[Truth], decisive: bool) -> Truth {
        let mut deciding = Vec::new();
        let mut undecided = Cond::ALWAYS;
        for (item, truth) in items.iter().zip(truths) {
            let truth = truth.signed(decisive);
            deciding.push(self.facts.logic.and(item.when, truth.yes));
            let objecting = self.facts.logic.unless(item.when, truth.no);
            undecided = self.facts.logic.unless(undecided, objecting);
        }
        let yes = self.for_some_element(items, &deciding);
        Truth { yes, no: self.facts.logic.unless(undecided, yes) }.signed(decisive)
    }
}
