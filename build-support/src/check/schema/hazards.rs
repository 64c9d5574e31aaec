//! Marks the uses of a field that fail for one of the types that its schema allows: null, or one of two scalar types.

use super::calls;
use super::facts::{Fact, Facts, Symbol};
use super::findings::{Hazard, Problem, Usage};
use super::guard::written;
use super::logic::Cond;
use super::outcome::Verdict;
use super::shape::{Form, Shape};
use super::value::{Case, Null, Term, Value};
use super::walk::Walk;
use crate::diagnostic::Code;
use crate::functions::{Overload, Type};
use crate::parse::ast::Expr;

impl Facts {
    /// A part of an input that may be null as two cases, so that a comparison with null tells them apart.
    pub(super) fn split_null(&mut self, case: Case) -> Value {
        match case.term {
            Term::Symbol(symbol) if case.shape.may_be_null() && self.is_input(symbol) => {
                let is_null = self.holds(Fact::Null, symbol);
                let other = Case::new(case.shape.forms().map(Shape::from).collect(), case.term);
                let cases = [other.only(self.logic.not(is_null)), Case::null(Null::Field).only(is_null)];
                self.within(&cases, case.when)
            }
            _ => vec![case],
        }
    }

    /// For a `number` or an int-or-string of an input: the type that it has when it is no int.
    fn other_type(&self, case: &Case) -> Option<(Symbol, Type)> {
        let Term::Symbol(symbol) = case.term else { return None };
        match Vec::from_iter(case.shape.forms()).as_slice() {
            [Form::Scalar(other @ Type::Double), Form::Scalar(Type::Int)]
            | [Form::Scalar(Type::Int), Form::Scalar(other @ Type::String)] => {
                self.is_input(symbol).then(|| (symbol, other.clone()))
            }
            _ => None,
        }
    }

    /// The value once for each type that it can have.
    pub(super) fn by_type(&mut self, case: &Case) -> Vec<(Cond, Shape)> {
        let Some((symbol, other)) = self.other_type(case) else { return vec![(Cond::ALWAYS, case.shape.clone())] };
        let is_int = self.holds(Fact::Int, symbol);
        vec![(is_int, Shape::scalar(Type::Int)), (self.logic.not(is_int), Shape::scalar(other))]
    }
}

/// The position of a null field that no overload takes.
pub(super) fn null_argument(overloads: &[&Overload], args: &[Case]) -> Option<usize> {
    let takes_null = |at| {
        let mut params = overloads.iter().filter_map(|overload| overload.params.get(at));
        overloads.is_empty() || params.any(|param| matches!(param, Type::Dyn | Type::Null | Type::Parameter(_)))
    };
    args.iter().enumerate().position(|(at, arg)| arg.is_null_field() && !takes_null(at))
}

impl Walk<'_, '_> {
    /// `what` fails where `operand` is null, as it is under `when`.
    pub(super) fn mark_null(&mut self, operand: &Expr, when: Cond, what: &str) {
        let text = written(&self.frame.unit.source.text, &operand.span);
        let message = format!("`{text}` may be null, and {what} then fails");
        let help = format!("test `{text} != null` first: `has()` is true of null, and `orValue` keeps it");
        self.mark_hazard(operand, when, Hazard { code: Code::UnguardedNull, message, help });
    }

    /// Marks the null fields among the cases of `operand`, and drops them.
    pub(super) fn refuse_null(&mut self, operand: &Expr, value: &mut Value, what: &str) {
        for null in value.extract_if(.., |case| case.is_null_field()) {
            self.mark_null(operand, null.when, what);
        }
    }

    /// Marks the arguments of a call that works for only one of their types.
    pub(super) fn mark_mixed(
        &mut self,
        function: &str,
        overloads: &[&Overload],
        args: (&[&Expr], &[Case]),
        when: Cond,
    ) {
        let (operands, cases) = args;
        if let ("sum", [operand], [list]) = (function, operands, cases)
            && self.leaves(list).iter().any(|item| matches!(self.facts.other_type(item), Some((_, Type::Double))))
        {
            let message = "this list may hold both ints and doubles, and `sum` then fails".to_owned();
            let help = "convert them first: `.map(n, double(n)).sum()`".to_owned();
            return self.mark_hazard(operand, when, Hazard { code: Code::MixedTypes, message, help });
        }
        let is_comparison = matches!(function, "_==_" | "_!=_" | "@in");
        if is_comparison || cases.iter().all(|case| self.facts.other_type(case).is_none()) {
            return;
        }
        let failing = self.failing_types(function, overloads, cases, when);
        for (operand, case) in operands.iter().zip(cases) {
            let Some((_, other)) = self.facts.other_type(case) else { continue };
            let (text, name) = (written(&self.frame.unit.source.text, &operand.span), function.trim_matches('_'));
            let help = match other {
                Type::Double => {
                    format!("write `double({text})`, and doubles beside it: a whole number arrives as an int")
                }
                _ => format!("test `type({text}) == int` first, or write `string({text})`"),
            };
            let message = format!("`{text}` may be an int or a {other}, and `{name}` fails for one of them");
            self.mark_hazard(operand, failing, Hazard { code: Code::MixedTypes, message, help });
        }
    }

    /// Where, within `when`, the arguments have types that no overload takes.
    fn failing_types(&mut self, function: &str, overloads: &[&Overload], args: &[Case], when: Cond) -> Cond {
        let mut signatures = vec![(when, Vec::new())];
        for arg in args {
            let mut longer = Vec::new();
            for (own, shape) in self.facts.by_type(arg) {
                for (when, earlier) in &signatures {
                    longer.push((self.facts.logic.and(*when, own), [earlier.clone(), vec![shape.clone()]].concat()));
                }
            }
            signatures = longer;
        }
        signatures.retain(|(_, shapes)| matches!(calls::call(function, overloads, shapes).verdict, Verdict::Faulty(_)));
        signatures.iter().fold(Cond::NEVER, |any, (when, _)| self.facts.logic.or(any, *when))
    }

    fn mark_hazard(&mut self, operand: &Expr, when: Cond, hazard: Hazard) {
        self.mark(self.node_use(operand, Usage::Value), &operand.span, when, Problem::Hazard(hazard));
    }
}
