//! The values of calls. Those that guards are made of are worked out, and any other is known only by its arguments.

use super::enums::Fit;
use super::facts::{Fact, Step, Symbol};
use super::findings::Usage;
use super::logic::Cond;
use super::outcome::{Outcome, Verdict};
use super::shape::{Constant, Form, Shape};
use super::value::{Case, MAX_CASES, Null, Term, Truth, Value, shape_of};
use super::walk::Walk;
use super::{calls, hazards, looked_up};
use crate::functions::{Overload, Type};
use crate::parse::ast::Expr;

impl<'w> Walk<'w, '_> {
    pub(super) fn call(&mut self, expr: &Expr, function: &str, target: Option<&'w Expr>, args: &'w [Expr]) -> Value {
        if let ("orValue" | "or", Some(optional), [default]) = (function, target, args) {
            let optional = self.value(optional);
            let (held, empty) = self.facts.opened(&optional);
            let truth = Truth { yes: empty, no: self.facts.defined(&held) };
            let kept = held.into_iter().map(|case| if function == "or" { case.some() } else { case });
            // Kyverno evaluates the default of `orValue` even where it is not needed.
            if self.inputs.is_kyverno && function == "orValue" {
                let default = self.value(default);
                return kept.chain(self.facts.within(&default, empty)).collect();
            }
            return kept.chain(self.branch(truth, default)).collect();
        }
        let operands = Vec::from_iter(target.into_iter().chain(args));
        let values = Vec::from_iter(operands.iter().map(|arg| self.value(arg)));
        let shapes: Vec<_> = values.iter().map(|value| shape_of(value)).collect();
        let overloads: &[&Overload] = self.frame.unit.checked.overloads.get(&expr.id).map_or(&[], Vec::as_slice);
        let Outcome { shape, verdict } = calls::call(function, overloads, &shapes);
        let shape = looked_up::result(function, &shapes, self.inputs.schemas).unwrap_or(shape);
        let underline = match args {
            [key, _] if function == "@in" => &key.span,
            _ => &expr.token,
        };
        let is_faulty = matches!(verdict, Verdict::Faulty(_));
        self.judge(self.node_use(expr, Usage::Value), underline, verdict);

        let mut value = Vec::new();
        for (when, cases) in self.combinations(values) {
            if !is_faulty {
                if let Some(null) = hazards::null_argument(overloads, &cases).and_then(|at| operands.get(at)) {
                    self.mark_null(null, when, &format!("`{}`", function.trim_matches(['_', '@'])));
                    continue;
                }
                self.mark_mixed(function, overloads, (&operands, &cases), when);
                self.compare(function, &cases);
            }
            let known = if is_faulty { None } else { self.work_out(function, &cases) };
            let result = known.unwrap_or_else(|| {
                let shape = if function == "type" { shape.clone() } else { shape.widened() };
                vec![Case::new(shape, Term::Symbol(self.result_of(function, &cases)))]
            });
            value.extend(self.facts.within(&result, when));
        }
        value.retain(|case| case.shape != Shape::never());
        value
    }

    /// Each possible choice of one case for each argument.
    fn combinations(&mut self, values: Vec<Value>) -> Vec<(Cond, Vec<Case>)> {
        let mut chosen = vec![(Cond::ALWAYS, Vec::new())];
        for mut value in values {
            if chosen.len() * value.len() > 4 * MAX_CASES {
                value = vec![self.facts.blurred(&value)];
            }
            let mut longer = Vec::new();
            for (when, earlier) in &chosen {
                for case in self.facts.within(&value, *when) {
                    longer.push((case.when, earlier.iter().cloned().chain([case.only(Cond::ALWAYS)]).collect()));
                }
            }
            chosen = longer;
        }
        chosen
    }

    fn result_of(&mut self, function: &str, args: &[Case]) -> Symbol {
        let names: Vec<_> = args.iter().map(|arg| self.facts.name(arg)).collect();
        self.facts.symbol(Step::Call(function.into(), names))
    }

    fn work_out(&mut self, function: &str, args: &[Case]) -> Option<Value> {
        let holds = match (function, args) {
            ("!_", _) => return Some(self.facts.truth(args).signed(false).value()),
            ("_==_", [left, right]) => self.equal(left, right),
            ("_!=_", [left, right]) => {
                let equal = self.equal(left, right);
                self.facts.logic.not(equal)
            }
            ("@in", [item, collection]) => self.contains(collection, item)?,
            ("hasValue", _) => {
                let (_, empty) = self.facts.opened(args);
                self.facts.logic.not(empty)
            }
            ("value", _) => return Some(self.facts.opened(args).0),
            ("optional.of", [value]) => return Some(vec![value.clone().some()]),
            ("optional.none", []) => return Some(vec![Case::none(Shape::never())]),
            ("dyn", [value @ Case { term: Term::Symbol(_), .. }]) => {
                return Some(vec![Case::new(Shape::any(), value.term.clone())]);
            }
            ("dyn", [value]) if value.shape.constant().is_none() => return Some(args.to_vec()),
            ("string", [value]) if value.shape.text().is_some() => return Some(args.to_vec()),
            ("type", [value]) => return self.type_of(value),
            ("size", [value]) => return self.size(value),
            ("_+_", [left, right]) if left.shape.is_list() && right.shape.is_list() => {
                let items = [self.elements(left), self.elements(right)].concat();
                let shape = Form::List(shape_of(&items).widened()).into();
                return Some(vec![Case::new(shape, Term::List(self.facts.merged(items).into()))]);
            }
            (_, [first @ Case { term: Term::Symbol(_), .. }, rest @ ..]) => {
                return self.fold_enum(function, first, rest);
            }
            _ => {
                let constants: Option<Vec<_>> = args.iter().map(|arg| arg.shape.constant()).collect();
                return Some(vec![Case::constant(fold(function, &constants?)?)]);
            }
        };
        Some(self.facts.exactly(holds).value())
    }

    /// A function of a field that has an `enum`, for each of its values and for any other.
    fn fold_enum(&mut self, function: &str, field: &Case, rest: &[Case]) -> Option<Value> {
        let name = self.facts.name(field);
        let listed = self.facts.enums.get(&name).filter(|listed| listed.values.len() < MAX_CASES)?.clone();
        let constants: Vec<_> = rest.iter().map(|arg| arg.shape.constant()).collect::<Option<_>>()?;
        let mut value = Vec::new();
        for own in &listed.values {
            let result = Case::constant(fold(function, &[&[own], constants.as_slice()].concat())?);
            value.push(result.only(self.equal(field, &Case::constant(own.clone()))));
        }
        let is_listed = self.facts.defined(&value);
        let other = self.result_of(function, &[std::slice::from_ref(field), rest].concat());
        value.push(Case::new(shape_of(&value).widened(), Term::Symbol(other)).only(self.facts.logic.not(is_listed)));
        Some(value)
    }

    fn type_of(&mut self, of: &Case) -> Option<Value> {
        if of.is_null_field() {
            return Some(vec![Case::constant(Constant::Type(calls::type_name(&Type::Null)?))]);
        }
        let case = |(when, shape)| Some(Case::constant(calls::type_of(&shape).constant()?.clone()).only(when));
        self.facts.by_type(of).into_iter().map(case).collect()
    }

    fn size(&mut self, of: &Case) -> Option<Value> {
        let zero = Case::constant(Constant::Int(0));
        if of.is_empty_collection() || of.shape.text().is_some_and(|text| text.is_empty()) {
            return Some(vec![zero]);
        }
        if !of.shape.is_list() {
            return None;
        }
        let items = self.elements(of);
        let mut filled = self.facts.defined(&items);
        if matches!(of.term, Term::List(_)) {
            filled = self.for_some_element(&items, &Vec::from_iter(items.iter().map(|item| item.when)));
        }
        let size = Term::Symbol(self.result_of("size", std::slice::from_ref(of)));
        Some(vec![zero.only(self.facts.logic.not(filled)), Case::new(Shape::scalar(Type::Int), size).only(filled)])
    }

    fn equal(&mut self, left: &Case, right: &Case) -> Cond {
        if let Some((first, second)) = left.shape.constant().zip(right.shape.constant()) {
            let misses = |(literal, other)| matches!(self.fit(literal, other), Fit::Impossible(_));
            if self.inputs.forgives_misses && [(left, right), (right, left)].into_iter().any(misses) {
                return self.facts.unknown();
            }
            return Cond::of(first == second);
        }
        for (one, other) in [(left, right), (right, left)] {
            match (&one.term, &other.term) {
                (Term::Null(_), Term::Null(_)) | (Term::Optional(None), Term::Optional(None)) => return Cond::ALWAYS,
                (Term::Optional(None), Term::Optional(Some(_))) => return Cond::NEVER,
                (Term::Optional(Some(first)), Term::Optional(Some(second))) => {
                    let held = |of: &Case, term: &Term| Case::new(of.shape.unwrapped(), term.clone());
                    return self.equal(&held(one, first), &held(other, second));
                }
                (Term::Null(Null::Field), Term::Symbol(_)) if other.shape != Shape::any() => return Cond::NEVER,
                // A binding need not name a param, and a list that Go leaves nil is null.
                (Term::Null(_), Term::Symbol(symbol)) => match self.facts.step(*symbol) {
                    Some(Step::Input("namespaceObject")) => {
                        let namespaced = self.namespaced();
                        return self.facts.logic.not(namespaced);
                    }
                    Some(Step::Input(name)) if *name != "params" => return Cond::NEVER,
                    _ => {}
                },
                (Term::Null(_), _) => return Cond::NEVER,
                (Term::List(_), Term::List(_)) | (Term::Map(_), Term::Map(_))
                    if one.is_empty_collection() && other.is_empty_collection() =>
                {
                    return Cond::ALWAYS;
                }
                (Term::Symbol(symbol), _) if one.shape == Shape::scalar(Type::Bool) => {
                    if let Some(sense) = other.shape.truth() {
                        let holds = self.facts.holds(Fact::True, *symbol);
                        return if sense { holds } else { self.facts.logic.not(holds) };
                    }
                }
                _ => {}
            }
        }
        self.unknown_equal(left, right)
    }

    fn contains(&mut self, collection: &Case, item: &Case) -> Option<Cond> {
        match &collection.term {
            Term::List(items) => {
                let mut each = Vec::new();
                for own in items.iter() {
                    let equal = self.equal(item, own);
                    each.push(self.facts.logic.and(own.when, equal));
                }
                Some(self.for_some_element(items, &each))
            }
            Term::Symbol(_) if collection.shape.is_list() => {
                let element = super::access::values(&collection.shape);
                (item.is_null_field() && !element.may_be_null() && element != Shape::any()).then_some(Cond::NEVER)
            }
            Term::Symbol(_) | Term::Map(_) => Some(self.look_up(collection, item, &Shape::any()).present),
            _ => None,
        }
    }
}

/// The functions of constants with which policies tell kinds apart, or test a default.
fn fold(function: &str, args: &[&Constant]) -> Option<Constant> {
    use Constant::{Bool, Int, String};
    Some(match (function, args) {
        ("_<_", [Int(left), Int(right)]) => Bool(left < right),
        ("_<=_", [Int(left), Int(right)]) => Bool(left <= right),
        ("_>_", [Int(left), Int(right)]) => Bool(left > right),
        ("_>=_", [Int(left), Int(right)]) => Bool(left >= right),
        ("-_", [Int(number)]) => Int(number.checked_neg()?),
        ("startsWith", [String(text), String(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [String(text), String(part)]) => Bool(text.ends_with(&**part)),
        ("contains", [String(text), String(part)]) => Bool(text.contains(&**part)),
        ("lowerAscii", [String(text)]) => String(text.to_ascii_lowercase().into()),
        ("upperAscii", [String(text)]) => String(text.to_ascii_uppercase().into()),
        ("_+_", [String(left), String(right)]) if left.len() + right.len() < 512 => {
            String(format!("{left}{right}").into())
        }
        _ => return None,
    })
}
