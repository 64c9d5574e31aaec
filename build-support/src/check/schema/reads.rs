//! Reads a field, key or element: what it yields, when it is there, and what follows where it is not.

use std::ops::Range;

use celadmit_manifest::schema::Field;

use super::access;
use super::enums::Enum;
use super::facts::{Fact, Step, Symbol};
use super::findings::{Problem, Usage};
use super::guard::Guard;
use super::logic::Cond;
use super::outcome::Outcome;
use super::shape::{Form, Shape};
use super::value::{Case, MAX_CASES, Null, Term, Truth, Value, shape_of};
use super::walk::Walk;
use crate::functions::Type;
use crate::parse::ast::Expr;

/// The kinds of `request.options`. Admission sees a patch as a create or an update.
const OPTIONS: &[&str] = &["CreateOptions", "DeleteOptions", "UpdateOptions"];

/// A selection or an index, as written.
pub(super) struct Read<'w> {
    pub node: &'w Expr,
    pub operand: &'w Expr,
    pub key: Key<'w>,
    underline: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Key<'w> {
    Field(&'w str),
    Index(&'w Expr),
}

impl<'w> Read<'w> {
    pub(super) fn field(node: &'w Expr, operand: &'w Expr, field: &'w str, underline: Range<usize>) -> Self {
        Read { node, operand, key: Key::Field(field), underline }
    }

    pub(super) fn index(node: &'w Expr, operand: &'w Expr, key: &'w Expr) -> Self {
        Read { node, operand, key: Key::Index(key), underline: key.span.clone() }
    }
}

/// The result of looking one key up in one value.
pub(super) struct Lookup {
    pub found: Value,
    pub present: Cond,
    absence: Absence,
}

/// What it means that a key is not there.
#[derive(PartialEq)]
enum Absence {
    /// The request may leave it out.
    Omitted,
    /// The kind does not have it.
    Undefined,
    /// What it is read from is this input, and null.
    Null(&'static str),
    /// What it is read from is a field, and null.
    NullField,
    /// Not a matter of the request's fields.
    Other,
}

impl<'w> Walk<'w, '_> {
    pub(super) fn read(&mut self, read: &Read<'w>, is_optional: bool) -> Value {
        let (operands, keys, shape) = self.parts(read);
        let node_use = self.node_use(read.node, Usage::Value);
        let mut value = Vec::new();
        for operand in &operands {
            // Once a chain is optional, so are all its later steps.
            let is_optional = is_optional || operand.shape.is_optional();
            let (held, mut empty) = self.facts.opened(std::slice::from_ref(operand));
            for (holder, key) in held.iter().flat_map(|holder| std::iter::repeat(holder).zip(&keys)) {
                let when = self.facts.logic.and(holder.when, key.when);
                let lookup = self.look_up(holder, key, &shape);
                let found = self.facts.within(&lookup.found, when);
                let missing = self.facts.logic.unless(when, lookup.present);
                if is_optional {
                    value.extend(found.into_iter().map(Case::some));
                    empty = self.facts.logic.or(empty, missing);
                    continue;
                }
                value.extend(found);
                let guard = || Guard::new(read, &self.frame.unit.source.text);
                match lookup.absence {
                    _ if !missing.is_possible() => {}
                    Absence::Omitted => self.mark(node_use, &read.underline, missing, Problem::Omitted(guard())),
                    Absence::Undefined => self.mark(node_use, &read.underline, missing, Problem::Undefined(guard())),
                    Absence::Null(input) => self.mark(node_use, &read.operand.span, missing, Problem::Null(input)),
                    Absence::NullField => self.mark_null(read.operand, missing, "reading from it"),
                    Absence::Other => {}
                }
            }
            value.push(Case::none(shape.unwrapped()).only(empty));
        }
        value
    }

    pub(super) fn has(&mut self, read: &Read<'w>) -> Value {
        let (operands, keys, shape) = self.parts(read);
        let (held, empty) = self.facts.opened(&operands);
        let mut truth = Truth { yes: Cond::NEVER, no: empty };
        for (holder, key) in held.iter().flat_map(|holder| std::iter::repeat(holder).zip(&keys)) {
            let present = self.look_up(holder, key, &shape).present;
            self.facts.decide(&mut truth, holder.when, present);
        }
        truth.value()
    }

    /// Walks the operand and the key, and judges the read by their types. Gives the shape of its result too.
    fn parts(&mut self, read: &Read<'w>) -> (Value, Value, Shape) {
        let operands = self.value(read.operand);
        let shape = shape_of(&operands);
        // The fields of `request` have types of their own.
        let is_declared = matches!(self.frame.unit.checked.type_of(read.operand), Type::Object(_));
        let (mut keys, outcome) = match read.key {
            Key::Field(field) if is_declared && shape == Shape::any() => {
                (vec![Case::text(field)], Outcome::sound(self.declared(read.node).unwrapped()))
            }
            Key::Field(field) => (vec![Case::text(field)], access::select(&shape, field)),
            Key::Index(key) => {
                let keys = self.value(key);
                let outcome = access::index(&shape, &shape_of(&keys));
                (keys, outcome)
            }
        };
        if operands.len() * keys.len() > MAX_CASES {
            keys = vec![self.facts.blurred(&keys)];
        }
        self.judge(self.node_use(read.node, Usage::Value), &read.underline, outcome.verdict);
        (operands, keys, outcome.shape)
    }

    /// `declared` is the shape of the result where `holder` is a part of `request`.
    pub(super) fn look_up(&mut self, holder: &Case, key: &Case, declared: &Shape) -> Lookup {
        let absent = |absence| Lookup { found: Vec::new(), present: Cond::NEVER, absence };
        let mut found = match (&holder.term, key.shape.text()) {
            (Term::Symbol(parent), _) => return self.look_up_in_symbol(*parent, &holder.shape, key, declared),
            (Term::Null(Null::Input(input)), _) => return absent(Absence::Null(input)),
            (Term::Null(Null::Field), _) => return absent(Absence::NullField),
            (Term::Null(Null::Literal), _) => return absent(Absence::Omitted),
            _ if holder.is_empty_collection() && matches!(holder.term, Term::Map(_)) => {
                return absent(Absence::Omitted);
            }
            (Term::Map(entries), Some(name)) => {
                let Some((_, found)) = entries.iter().find(|(own, _)| own == name) else {
                    return absent(Absence::Omitted);
                };
                return Lookup { present: self.facts.defined(found), found: found.clone(), absence: Absence::Other };
            }
            (Term::Map(entries), None) => entries.iter().flat_map(|(_, own)| own.clone()).collect(),
            (Term::List(items), None) => items.to_vec(),
            _ => Vec::new(),
        };
        // Which of them it is, if any, is not known.
        let mut present = Cond::NEVER;
        found = self.facts.merged(found);
        for case in &mut found {
            let picked = self.facts.unknown();
            let picked = self.facts.logic.unless(picked, present);
            case.when = self.facts.logic.and(case.when, picked);
            present = self.facts.logic.or(present, case.when);
        }
        if found.is_empty() && !holder.is_empty_collection() {
            present = self.facts.unknown();
        }
        Lookup { found, present, absence: Absence::Other }
    }

    fn look_up_in_symbol(&mut self, parent: Symbol, of: &Shape, key: &Case, declared: &Shape) -> Lookup {
        let key_name = self.facts.name(key);
        let name = key.shape.text();
        let step = name.map_or(Step::Index(parent, key_name), |name| Step::Field(parent, name.clone()));
        let child = self.facts.symbol(step);
        if let Some(found) = self.settled(child) {
            return Lookup { present: self.facts.defined(&found), found, absence: Absence::Omitted };
        }
        let is_own_key = matches!(self.facts.step(key_name), Some(Step::Each(over, _)) if *over == parent);
        let fills = self.request_fills(child);
        let mut shape = if fills.is_some() { declared.unwrapped() } else { access::index(of, &key.shape).shape };
        let forms: Vec<_> = of.forms().collect();
        match (forms.as_slice(), name) {
            ([Form::Object(object)], Some(name)) => {
                self.facts.maps.entry(parent).or_insert_with(|| of.clone());
                let field = object.field(name);
                self.facts.enums.extend(field.and_then(Enum::of).map(|listed| (child, listed)));
                if field.is_some_and(|field| field.may_be_nil) {
                    shape = shape.or(Shape::scalar(Type::Null));
                }
            }
            ([Form::List(_) | Form::Map(..)], _) => self.facts.inherit_enum(parent, child),
            _ if self.facts.path(child).is_some_and(|path| path == ["request", "options", "kind"]) => {
                shape = Shape::scalar(Type::String);
                self.facts.enums.insert(child, Enum::new("the kind of the options", OPTIONS));
            }
            _ => {}
        }
        let (fact, absence) = match (forms.as_slice(), name) {
            _ if is_own_key || fills == Some(true) => (None, Absence::Other),
            ([Form::Object(object)], Some(name)) => match object.field(name) {
                Some(Field { always_present: true, .. }) => (None, Absence::Other),
                Some(_) if self.is_stored(child) => (None, Absence::Other),
                Some(_) => (Some(Fact::Set), Absence::Omitted),
                None if object.preserves_unknown_fields() => (Some(Fact::Keyed), Absence::Omitted),
                None => (Some(Fact::Imagined), Absence::Undefined),
            },
            _ if !self.facts.is_input(parent) || !key.shape.may_be(&Type::String) || shape.is_absent() => {
                (Some(Fact::Keyed), Absence::Other)
            }
            ([Form::List(_)], _) => (Some(Fact::Keyed), Absence::Other),
            _ => (Some(Fact::Keyed), Absence::Omitted),
        };
        let filled_later = if matches!(fact, None | Some(Fact::Set)) { self.filled_later(child) } else { Cond::NEVER };
        let absence = if filled_later.is_possible() { Absence::Omitted } else { absence };
        let absence = if self.lacks_schema(child) { Absence::Other } else { absence };
        let present = match (self.present_by_scope(child), fact) {
            (Some(present), _) => present,
            (None, None) => Cond::ALWAYS,
            (None, Some(fact)) => {
                let (set, implied) = (self.facts.holds(fact, child), self.implied(child));
                self.facts.logic.or(set, implied)
            }
        };
        let present = if filled_later.is_possible() {
            let (set, filled) = (self.facts.holds(Fact::Set, child), self.facts.logic.unless(present, filled_later));
            self.facts.logic.or(set, filled)
        } else {
            present
        };
        let mut found = self.facts.split_null(Case::new(shape, Term::Symbol(child)).only(present));
        found.retain(|case| case.shape != Shape::never());
        Lookup { found, present, absence }
    }
}
