//! Which fields of the object a value comes from.

use celadmit::__private::{Value, path_of, push_step};

use super::blame::is_test;
use super::finding::{Field, Finding, Link, MAX_FIELDS};
use super::tracer::{Local, Term, Tracer};
use crate::parse::ast::{ExprKind, Item};

/// A search of the whole object counts as so many visits.
const SEARCH: usize = 200;

/// What is wanted of a value: the steps that are still to be taken into it, and what then matters.
#[derive(Clone, Copy)]
pub(super) enum Demand<'d, 'a> {
    End(Selection),
    Step(Value<'a>, &'d Demand<'d, 'a>),
}

/// What matters of a list that a comprehension made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selection {
    /// Its elements.
    Value,
    /// That it is too long: why the filter let its elements in.
    Admitted,
    /// That it should have had every element: why the filter left some out.
    Rejected,
    /// That it lacks something: the list that it was made from.
    Range,
}

impl Demand<'_, '_> {
    pub const VALUE: Self = Demand::End(Selection::Value);
}

impl<'a> Tracer<'_, 'a> {
    pub fn origins(&self, term: Term<'a>, demand: Demand<'_, 'a>) -> Finding<'a> {
        self.visit(1, || match &term.expr.kind {
            _ if term.constant().is_some() => None,
            _ if is_test(term) => Some(self.blame(term, term.value(self.cx)?.test()).linked(Link::Computed)),
            _ if let Some(definition) = self.variable(term) => {
                Some(self.failure(definition).unwrap_or_else(|| self.origins(definition, demand)))
            }
            ExprKind::Literal(_) | ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Object { .. } => None,
            ExprKind::Ident(name) => match (term.local(name), self.subject()) {
                (Some(local), _) => Some(self.local(local, demand)),
                (None, (subject, object)) if name == subject => Some(field("", object, demand)),
                (None, _) => identity(name, demand),
            },
            ExprKind::Select { operand, field, .. } => {
                Some(self.origins(term.at(operand), Demand::Step(Value::text(field), &demand)))
            }
            ExprKind::Has { operand, field } => Some(
                self.origins(term.at(operand), Demand::Step(Value::text(field), &Demand::VALUE)).linked(Link::Computed),
            ),
            ExprKind::Index { operand, key, .. } => {
                self.failure(term.at(key)).or_else(|| self.entry(term.at(operand), term.at(key), demand))
            }
            ExprKind::Conditional { .. } => self.conditional(term, demand, |branch| self.origins(branch, demand)),
            ExprKind::Call { function, .. } => self.call(term, function, demand),
            ExprKind::List(items) => self.list(term, items, demand),
            ExprKind::Map(entries) => match demand {
                Demand::Step(key, rest) => {
                    let has_key = |it: &'static _| term.at(it).value(self.cx).is_some_and(|it| are_equal(it, &key));
                    Some(self.origins(term.at(&entries.iter().rfind(|entry| has_key(&entry.0))?.1.value), *rest))
                }
                Demand::End(_) => Some(self.operands(term)),
            },
            ExprKind::Loop(each) => self.collection(term, each, demand),
            ExprKind::OptMap { target, variable, body, .. } => {
                let range = term.at(target);
                let Value::Optional(Some(value)) = range.value(self.cx)? else {
                    return Some(self.origins(range, Demand::VALUE));
                };
                Some(self.origins(term.at(body).holding(self.cx, term.expr, variable, range, value), demand))
            }
            ExprKind::Bind { .. } => Some(self.origins(self.bound(term)?, demand)),
        })
    }

    /// The same for what lies some steps inside a value.
    pub fn origins_at(&self, term: Term<'a>, steps: &[Value<'a>], demand: Demand<'_, 'a>) -> Finding<'a> {
        match steps.split_last() {
            Some((last, before)) => self.origins_at(term, before, Demand::Step(*last, &demand)),
            None => self.origins(term, demand),
        }
    }

    pub fn local(&self, local: &Local<'a>, demand: Demand<'_, 'a>) -> Finding<'a> {
        match local.is_step {
            true => self.origins_at(local.range, local.step.as_slice(), Demand::VALUE).linked(Link::Computed),
            false => match self.field_of(local) {
                Some(path) => field(path, local.value, demand),
                None => self.origins_at(local.range, local.step.as_slice(), demand),
            },
        }
    }

    /// The path of a loop's member, if it is simply a field. Most uses of the member then need no walk back to it.
    fn field_of(&self, local: &Local<'a>) -> Option<&'a str> {
        let step = local.step.filter(|_| !self.is_error)?;
        *local.field.get_or_init(|| {
            let Finding { fields, clauses, .. } = self.origins(local.range, Demand::Step(step, &Demand::VALUE));
            let [Field { path, is_present: true, link: Link::Same }] = &fields[..] else { return None };
            clauses.is_empty().then(|| &*self.cx.arena().alloc_str(path))
        })
    }

    /// If the term is the error that is being explained: where that comes from.
    pub fn failure(&self, term: Term<'a>) -> Option<Finding<'a>> {
        (self.is_error && !term.value(self.cx)?.is_ok()).then(|| self.origins(term, Demand::VALUE).decided_by(term))
    }

    /// `container[key]`. In a map of the params, it is the key that the object gave.
    fn entry(&self, container: Term<'a>, key: Term<'a>, demand: Demand<'_, 'a>) -> Option<Finding<'a>> {
        let entry = self.origins(container, Demand::Step(*key.value(self.cx)?, &demand));
        Some(entry.or_else(|| self.origins(key, Demand::VALUE).linked(Link::Computed)))
    }

    fn operands(&self, term: Term<'a>) -> Finding<'a> {
        Finding::all(term.children().map(|operand| self.origins(operand, Demand::VALUE))).linked(Link::Computed)
    }

    fn call(&self, term: Term<'a>, function: &str, demand: Demand<'_, 'a>) -> Option<Finding<'a>> {
        let args: Vec<_> = term.children().collect();
        if let Some(failure) = args.iter().find_map(|arg| self.failure(*arg)) {
            return Some(failure.linked(Link::Computed));
        }
        let finding = match (function, &args[..], demand) {
            ("dyn" | "value" | "optional.of" | "optional.ofNonZeroValue", &[arg], _) => {
                return Some(self.origins(arg, demand));
            }
            ("or" | "orValue", &[optional, default], _) => {
                let mut found = self.origins(optional, demand);
                if let Value::Optional(None) = optional.value(self.cx)? {
                    found.add(self.origins(default, demand));
                    found.fields.sort_by_key(|field| !field.is_present);
                }
                return Some(found);
            }
            ("_+_", &[left, right], Demand::Step(Value::Int(index), rest)) => {
                let before = i64::try_from(left.value(self.cx)?.items().len()).ok()?;
                let (list, index) = if index < before { (left, index) } else { (right, index - before) };
                return Some(self.origins(list, Demand::Step(Value::Int(index), rest)));
            }
            ("_+_", _, Demand::End(_)) => Finding::present(args.iter().map(|arg| self.origins(*arg, demand)).collect()),
            ("size", &[arg], _) => self.origins(arg, Demand::End(Selection::Admitted)),
            ("_==_" | "_!=_" | "_<_" | "_<=_" | "_>_" | "_>=_", &[left, right], _) => {
                self.comparison(function, [left, right])?
            }
            ("@in", &[needle, container], _) => self.membership(needle, container)?,
            ("sets.contains", &[all, some], _) => self.members(some, all, false)?.or_else(|| self.operands(term)),
            ("sets.intersects", &[a, b], _) => {
                Finding::all([self.members(a, b, true)?, self.members(b, a, true)?]).or_else(|| self.operands(term))
            }
            ("first" | "last", ..) | (_, _, Demand::Step(..)) => {
                return Some(self.by_address(term, demand).or_else(|| self.operands(term)));
            }
            ("flatten" | "distinct" | "sort" | "reverse" | "slice", &[list, ..], _) => self.origins(list, demand),
            _ => self.operands(term),
        };
        Some(finding.linked(Link::Computed))
    }

    /// `needle in container`: the entry or the element that was found or missed, after what was looked for.
    fn membership(&self, needle: Term<'a>, container: Term<'a>) -> Option<Finding<'a>> {
        let (wanted, sought) = (needle.value(self.cx)?, self.origins(needle, Demand::VALUE));
        let found = match container.value(self.cx)? {
            Value::List(items) => match (0..).zip(*items).find(|(_, item)| are_equal(item, wanted)) {
                Some((index, _)) => self.origins_at(container, &[Value::Int(index)], Demand::VALUE),
                None => self.origins(container, Demand::End(Selection::Range)),
            },
            _ => self.origins_at(container, &[*wanted], Demand::VALUE),
        };
        Some(Finding::all([sought, found]))
    }

    /// The elements of `list` that are in `other`, or else those that are not.
    fn members(&self, list: Term<'a>, other: Term<'a>, inside: bool) -> Option<Finding<'a>> {
        let (items, others) = (list.value(self.cx)?.items(), other.value(self.cx)?.items());
        // The call has paid for as many comparisons, unless that was past the limit.
        if self.is_error {
            return Some(Finding::default());
        }
        let chosen = (0..).zip(items).filter(|(_, item)| others.iter().any(|it| are_equal(it, item)) == inside);
        let element = |(index, _)| self.origins_at(list, &[Value::Int(index)], Demand::VALUE);
        Some(Finding::all(chosen.take(MAX_FIELDS).map(element)))
    }

    fn list(&self, term: Term<'a>, items: &'static [Item], demand: Demand<'_, 'a>) -> Option<Finding<'a>> {
        if let Some(failure) = term.children().find_map(|item| self.failure(item)) {
            return Some(failure.linked(Link::Computed));
        }
        let Demand::Step(Value::Int(index), rest) = demand else { return Some(self.operands(term)) };
        let is_left_out = |item: &'static Item| {
            item.optional && matches!(term.at(&item.value).value(self.cx), Some(Value::Optional(None)))
        };
        let item = items.iter().filter(|item| !is_left_out(item)).nth(usize::try_from(index).ok()?)?;
        Some(self.origins(term.at(&item.value), *rest))
    }

    /// For a function that moves values about, such as `flatten`: where the object holds the very same value.
    pub fn by_address(&self, term: Term<'a>, mut demand: Demand<'_, 'a>) -> Finding<'a> {
        self.visit(SEARCH, || {
            let mut value = term.value(self.cx)?;
            loop {
                while let Value::Optional(Some(inner)) = value {
                    value = inner;
                }
                if let Some(path) = path_of(self.subject().1, value) {
                    return Some(field(&path, value, demand));
                }
                let Demand::Step(key, rest) = demand else { return None };
                (value, demand) = (child(value, &key)?, *rest);
            }
        })
    }
}

/// The field that the rest of a demand leads to, from one whose path and value are known.
fn field<'a>(known: &str, start: &'a Value<'a>, mut demand: Demand<'_, 'a>) -> Finding<'a> {
    let (mut path, mut value) = (String::with_capacity(known.len() + 64), Some(start));
    path.push_str(known);
    while let Demand::Step(key, rest) = demand {
        push_step(&mut path, &key);
        (value, demand) = (value.and_then(|parent| child(parent, &key)), *rest);
    }
    Finding::of(Field { path, is_present: value.is_some(), link: Link::Same })
}

/// The field that the API server takes `request.name`, `request.namespace` or the Namespace's name from.
fn identity<'a>(input: &str, demand: Demand<'_, 'a>) -> Option<Finding<'a>> {
    let path = match (input, demand) {
        ("request", Demand::Step(Value::Str("name", _), _)) => "metadata.name",
        ("request", Demand::Step(Value::Str("namespace", _), _))
        | ("namespaceObject", Demand::Step(Value::Str("metadata", _), Demand::Step(Value::Str("name", _), _))) => {
            "metadata.namespace"
        }
        _ => return None,
    };
    Some(Finding::of(Field { path: path.into(), is_present: true, link: Link::Computed }))
}

fn child<'a>(parent: &'a Value<'a>, key: &Value<'a>) -> Option<&'a Value<'a>> {
    match (parent, key) {
        (Value::Map(map), _) => map.get(key),
        (_, Value::Int(index)) => parent.items().get(usize::try_from(*index).ok()?),
        _ => None,
    }
}

pub(super) fn are_equal(a: &Value<'_>, b: &Value<'_>) -> bool {
    matches!(a.equals(b), Ok(true))
}
