//! What an expression yields: each thing that it can be, with the condition under which it is.

use std::rc::Rc;

use super::facts::{Fact, Facts, Step, Symbol};
use super::logic::Cond;
use super::shape::{Constant, Form, Shape};
use crate::functions::Type;

/// More cases than this are taken for one unknown value.
pub(super) const MAX_CASES: usize = 64;

/// Where no case holds, the expression fails.
pub(super) type Value = Vec<Case>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    pub when: Cond,
    pub shape: Shape,
    pub term: Term,
}

/// Which value it is.
#[derive(Clone, Debug)]
pub(super) enum Term {
    /// The constant that its shape holds.
    Constant(Provenance),
    Null(Null),
    Symbol(Symbol),
    /// An optional.
    Optional(Option<Rc<Term>>),
    /// Each element, with the condition under which it is in the list.
    List(Rc<[Case]>),
    /// A literal whose keys are all known text.
    Map(Rc<[(Rc<str>, Value)]>),
}

/// Where a constant comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Provenance {
    Computed,
    Literal(Literal),
    /// A field of the request that the target settles.
    Target(Attribute),
}

/// The bytes of one of the policy's expressions that spell a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Literal {
    pub unit: usize,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Attribute {
    Operation,
    Group,
    Kind,
    Resource,
    Subresource,
}

/// What it is that is null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Null {
    Literal,
    Input(&'static str),
    /// A field or element that its schema lets be null.
    Field,
}

/// Collections are compared by identity, as variables can nest them exponentially.
impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Constant(_), Term::Constant(_)) => true,
            (Term::Null(left), Term::Null(right)) => left == right,
            (Term::Symbol(left), Term::Symbol(right)) => left == right,
            (Term::Optional(left), Term::Optional(right)) => left == right,
            (Term::List(left), Term::List(right)) => Rc::ptr_eq(left, right) || (left.is_empty() && right.is_empty()),
            (Term::Map(left), Term::Map(right)) => Rc::ptr_eq(left, right) || (left.is_empty() && right.is_empty()),
            _ => false,
        }
    }
}

/// When a condition is true and when it is false. Otherwise it fails.
#[derive(Clone, Copy, Debug)]
pub(super) struct Truth {
    pub yes: Cond,
    pub no: Cond,
}

impl Truth {
    pub(super) const FAILS: Truth = Truth { yes: Cond::NEVER, no: Cond::NEVER };

    pub(super) fn of(holds: bool) -> Truth {
        Truth { yes: Cond::of(holds), no: Cond::of(!holds) }
    }

    /// Itself if `sense` is true, and its negation otherwise.
    pub(super) fn signed(self, sense: bool) -> Truth {
        if sense { self } else { Truth { yes: self.no, no: self.yes } }
    }

    pub(super) fn value(self) -> Value {
        let case = |when, holds| Case::constant(Constant::Bool(holds)).only(when);
        [case(self.yes, true), case(self.no, false)].into_iter().filter(|case| case.when.is_possible()).collect()
    }
}

impl Case {
    pub(super) fn new(shape: Shape, term: Term) -> Case {
        Case { when: Cond::ALWAYS, shape, term }
    }

    pub(super) fn constant(constant: Constant) -> Case {
        Case::new(Form::Constant(constant).into(), Term::Constant(Provenance::Computed))
    }

    /// The same constant, with where it comes from.
    pub(super) fn taken_from(self, source: Provenance) -> Case {
        Case { term: Term::Constant(source), ..self }
    }

    pub(super) fn text(text: &str) -> Case {
        Case::constant(Constant::String(text.into()))
    }

    pub(super) fn null(what: Null) -> Case {
        Case::new(Shape::scalar(Type::Null), Term::Null(what))
    }

    pub(super) fn is_null_field(&self) -> bool {
        matches!(self.term, Term::Null(Null::Field))
    }

    /// An empty optional of the type `of`.
    pub(super) fn none(of: Shape) -> Case {
        Case::new(Form::Optional(of).into(), Term::Optional(None))
    }

    pub(super) fn only(self, when: Cond) -> Case {
        Case { when, ..self }
    }

    /// The same in an optional.
    pub(super) fn some(self) -> Case {
        Case::new(Form::Optional(self.shape).into(), Term::Optional(Some(Rc::new(self.term)))).only(self.when)
    }

    pub(super) fn is_empty_collection(&self) -> bool {
        matches!(&self.term, Term::List(items) if items.is_empty())
            || matches!(&self.term, Term::Map(entries) if entries.is_empty())
    }
}

/// The union of the cases' shapes.
pub(super) fn shape_of(value: &[Case]) -> Shape {
    value.iter().map(|case| case.shape.clone()).collect()
}

impl Facts {
    /// Where the expression does not fail.
    pub(super) fn defined(&mut self, value: &[Case]) -> Cond {
        value.iter().fold(Cond::NEVER, |any, case| self.logic.or(any, case.when))
    }

    /// The cases that can hold together with `cond`, narrowed to it.
    pub(super) fn within(&mut self, value: &[Case], cond: Cond) -> Value {
        let narrowed = value.iter().map(|case| case.clone().only(self.logic.and(case.when, cond)));
        narrowed.filter(|case| case.when.is_possible()).collect()
    }

    /// The same value, with each distinct case once.
    pub(super) fn merged(&mut self, mut value: Value) -> Value {
        value.retain(|case| case.when.is_possible());
        let mut distinct: Value = Vec::new();
        for case in &value {
            match distinct.iter_mut().find(|own| own.term == case.term && own.shape == case.shape) {
                Some(own) => own.when = self.logic.or(own.when, case.when),
                None => distinct.push(case.clone()),
            }
            if distinct.len() > MAX_CASES {
                return vec![self.blurred(&value)];
            }
        }
        distinct
    }

    /// One unknown value that stands for all the cases.
    pub(super) fn blurred(&mut self, value: &[Case]) -> Case {
        let is_input = value.iter().any(|case| matches!(case.term, Term::Symbol(of) if self.is_input(of)));
        let any = self.unique(is_input);
        Case::new(shape_of(value).widened(), Term::Symbol(any)).only(self.defined(value))
    }

    pub(super) fn name(&mut self, case: &Case) -> Symbol {
        match (&case.term, case.shape.constant()) {
            (_, Some(constant)) => self.symbol(Step::Constant(constant.clone())),
            (Term::Symbol(symbol), _) => *symbol,
            (Term::Null(_), _) => self.symbol(Step::Call("null".into(), Vec::new())),
            _ => self.unique(false),
        }
    }

    /// A condition that is true where `cond` holds, and never fails.
    pub(super) fn exactly(&mut self, cond: Cond) -> Truth {
        Truth { yes: cond, no: self.logic.not(cond) }
    }

    pub(super) fn truth(&mut self, value: &[Case]) -> Truth {
        let mut truth = Truth::FAILS;
        for case in value.iter().filter(|case| case.shape.may_be(&Type::Bool)) {
            let holds = case.shape.truth().map(Cond::of).unwrap_or_else(|| {
                let symbol = self.name(case);
                self.holds(Fact::True, symbol)
            });
            self.decide(&mut truth, case.when, holds);
        }
        truth
    }

    /// Adds to `truth` that under `when` it is true just where `holds` does.
    pub(super) fn decide(&mut self, truth: &mut Truth, when: Cond, holds: Cond) {
        let (yes, no) = (self.logic.and(when, holds), self.logic.unless(when, holds));
        *truth = Truth { yes: self.logic.or(truth.yes, yes), no: self.logic.or(truth.no, no) };
    }

    /// `left || right`.
    pub(super) fn either(&mut self, left: Truth, right: Truth) -> Truth {
        Truth { yes: self.logic.or(left.yes, right.yes), no: self.logic.and(left.no, right.no) }
    }

    /// What an optional holds, and where it is empty. What is no optional holds itself.
    pub(super) fn opened(&mut self, value: &[Case]) -> (Value, Cond) {
        let (mut held, mut empty) = (Vec::new(), Cond::NEVER);
        for case in value {
            match &case.term {
                Term::Optional(None) => empty = self.logic.or(empty, case.when),
                Term::Optional(Some(term)) => {
                    held.push(Case::new(case.shape.unwrapped(), Term::clone(term)).only(case.when));
                }
                Term::Symbol(symbol) if case.shape.is_optional() => {
                    let is_full = self.holds(Fact::Keyed, *symbol);
                    let lacking = self.logic.unless(case.when, is_full);
                    empty = self.logic.or(empty, lacking);
                    let when = self.logic.and(case.when, is_full);
                    held.push(Case::new(case.shape.unwrapped(), case.term.clone()).only(when));
                }
                _ => held.push(case.clone()),
            }
        }
        (held, empty)
    }
}
