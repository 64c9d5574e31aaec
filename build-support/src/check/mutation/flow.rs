//! Follows initializers and literals through conditionals, loops, optionals and variables, to the value that they make.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use super::built::{Built, Entry, Form, Guard, Item, Key, Position, only};
use crate::check::schema::{Observed, Seen, Shape, elements_of};
use crate::functions::Type;
use crate::load::Source;
use crate::parse::ast::{self, Expr, ExprKind, Literal, Loop, LoopKind};

/// Variables that build on each other can describe a value of exponential size. Past this many parts, nothing is known.
const MAX_STEPS: usize = 50_000;

/// Each variable's expression.
pub(super) type Variables<'a> = HashMap<&'a str, (&'a Source, &'a Expr)>;

pub(super) struct Flow<'f, 'a> {
    pub observed: &'f Observed,
    pub variables: &'f Variables<'a>,
    pub source: &'a Source,
    pub guards: Rc<[Guard]>,
    /// The variables of the enclosing macros. Those that hold no initializers are known by their types alone.
    locals: Vec<(&'a str, Vec<Built<'a>>)>,
    steps: usize,
}

impl<'f, 'a> Flow<'f, 'a> {
    pub(super) fn new(observed: &'f Observed, variables: &'f Variables<'a>, source: &'a Source) -> Self {
        Flow { observed, variables, source, guards: Rc::new([]), locals: Vec::new(), steps: 0 }
    }

    /// Whether there is room for so many more parts.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= MAX_STEPS
    }

    /// Empty where the kind does not reach the node, or where it yields nothing but an error or an empty optional.
    pub(super) fn values(&mut self, expr: &'a Expr) -> Vec<Built<'a>> {
        let Some(seen) = self.observed.of(expr) else { return Vec::new() };
        if !self.spend(1) {
            return vec![self.built(expr, Form::Other(Shape::any(), None))];
        }
        let guards = Rc::clone(&self.guards);
        let values = self.follow(expr);
        self.guards = guards;
        values.unwrap_or_else(|| self.computed(expr, seen))
    }

    /// `None` for what is known by its type alone.
    fn follow(&mut self, expr: &'a Expr) -> Option<Vec<Built<'a>>> {
        let form = match &expr.kind {
            ExprKind::Literal(Literal::Null) => Form::Null,
            ExprKind::Object { type_name, fields } => {
                let is_sure = self.is_sure(expr);
                let entries = fields
                    .iter()
                    .filter_map(|field| self.entry(Key::Named(field.name.clone()), &field.token, is_sure, &field.item));
                let form = Form::Object(type_name, entries.collect());
                return Some(vec![Built { at: self.position(&expr.token), ..self.built(expr, form) }]);
            }
            ExprKind::Map(entries) => {
                let is_sure = self.is_sure(expr);
                let entries =
                    entries.iter().filter_map(|(key, item)| self.entry(self.key(key), &key.span, is_sure, item));
                Form::Map(entries.collect())
            }
            ExprKind::List(items) => Form::List(items.iter().map(|own| item(self.held(own), !own.optional)).collect()),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.guard_by(condition, true);
                return Some([self.values(then), self.values(otherwise)].concat());
            }
            ExprKind::Loop(each) => self.comprehension(each)?,
            ExprKind::OptMap { target, variable, body, .. } => {
                self.guard_by(target, true);
                let held = self.values(target);
                return Some(wrapped(self.with_local(variable, None, held, body), true));
            }
            ExprKind::Bind { target, variable, body } => {
                let held = self.values(target);
                self.locals.push((variable, held));
                let values = self.values(body);
                self.locals.pop();
                return Some(values);
            }
            ExprKind::Ident(name) => {
                let (_, values) = self.locals.iter().rfind(|(own, _)| own == name)?;
                let values = Some(values.clone()).filter(|values| !values.is_empty())?;
                return self.spend(values.iter().map(Built::weight).sum()).then_some(values);
            }
            ExprKind::Select { .. } => {
                let (source, inner) = self.variable(expr)?;
                let outer = (std::mem::replace(&mut self.source, source), std::mem::take(&mut self.locals));
                let mut values = self.values(inner);
                (self.source, self.locals) = outer;
                values.iter_mut().for_each(|value| doubt(value, self.is_sure(expr)));
                return Some(values);
            }
            ExprKind::Index { operand, key, optional } => return Some(wrapped(self.index(operand, key)?, *optional)),
            ExprKind::Call { function, target, args } => return self.call(expr, function, target.as_deref(), args),
            _ => return None,
        };
        Some(vec![self.built(expr, form)])
    }

    fn call(
        &mut self,
        expr: &'a Expr,
        function: &str,
        target: Option<&'a Expr>,
        args: &'a [Expr],
    ) -> Option<Vec<Built<'a>>> {
        let items = match (function, target, args) {
            ("dyn", None, [inner]) => return Some(self.values(inner)),
            ("optional.of" | "optional.ofNonZeroValue", _, [inner]) => return Some(wrapped(self.values(inner), true)),
            ("value", Some(inner), []) => return Some(wrapped(self.values(inner), false)),
            ("orValue" | "or", Some(inner), [default]) => {
                return Some([wrapped(self.values(inner), function == "or"), self.values(default)].concat());
            }
            ("_+_", _, [left, right]) => return self.sum(expr, left, right),
            ("split" | "findAll", ..) => {
                return Some(vec![self.built(expr, Form::Split(self.observed.of(expr)?.shape()))]);
            }
            ("reverse" | "distinct" | "slice", Some(list), _) => items_of(self.values(list))?,
            ("flatten", Some(list), []) => {
                items_of(items_of(self.values(list))?.into_iter().flat_map(|inner| inner.values).collect())?
            }
            _ => return self.text_of_call(expr, function, target, args),
        };
        Some(vec![self.built(expr, Form::List(items))])
    }

    fn sum(&mut self, expr: &'a Expr, left: &'a Expr, right: &'a Expr) -> Option<Vec<Built<'a>>> {
        let (left, right) = (self.values(left), self.values(right));
        let reads = Vec::from_iter(left.iter().chain(&right).flat_map(|value| value.reads.clone()));
        let is_list = |value: &Built<'_>| match &value.form {
            Form::Other(shape, _) | Form::Split(shape) => shape.is_list(),
            form => matches!(form, Form::List(_)),
        };
        let forms = if left.iter().chain(&right).any(is_list) {
            let is_filled = |side: &[Built<'_>]| side.iter().all(|list| list.items().iter().any(|item| item.is_always));
            let are_filled = [is_filled(&right), is_filled(&left)];
            let items = [left, right].into_iter().zip(are_filled).flat_map(|(side, is_other_filled)| {
                let is_settled = side.len() == 1;
                side.into_iter().flat_map(any_items).map(move |item| Item {
                    is_always: item.is_always && is_settled,
                    is_concatenated: item.is_concatenated || is_other_filled,
                    values: item.values,
                })
            });
            vec![(Form::List(items.collect()), true)]
        } else {
            self.joined_texts(expr, &left, &right)?
        };
        let joined = |(form, is_sure): (Form<'a>, bool)| {
            let built = self.built(expr, form);
            Built { reads: reads.clone(), is_joined: true, is_sure: is_sure && built.is_sure, ..built }
        };
        Some(forms.into_iter().map(joined).collect())
    }

    fn comprehension(&mut self, each: &'a Loop) -> Option<Form<'a>> {
        let range = self.values(&each.range);
        if matches!(each.kind, LoopKind::Filter | LoopKind::SortBy) {
            // The test may be what tells the kinds apart.
            let mut items = items_of(range)?;
            items.iter_mut().for_each(|item| item.values.retain(|value| !is_filtered_out(value, each)));
            let tests = self.reads_of(&each.body, true);
            for value in items.iter_mut().flat_map(|item| &mut item.values) {
                doubt(value, each.kind == LoopKind::SortBy);
                value.guards = value.guards.iter().chain(&tests).cloned().collect();
            }
            return Some(Form::List(items));
        }
        self.guard_by(&each.range, false);
        each.filter.iter().for_each(|filter| self.guard_by(filter, true));
        let mut elements = Vec::from_iter(items_of(range).into_iter().flatten().flat_map(|item| item.values));
        elements.iter_mut().for_each(|element| doubt(element, each.filter.is_none()));
        let values = match &each.second_variable {
            Some(second) => self.with_local(second, Some(&each.variable), elements, &each.body),
            None => self.with_local(&each.variable, None, elements, &each.body),
        };
        match each.kind {
            LoopKind::Map => Some(Form::List(vec![item(values, false)])),
            LoopKind::TransformMap => {
                let (at, is_sure) = (self.position(&each.range.span), self.is_sure(&each.body));
                Some(Form::Map(vec![Entry { key: Key::Computed, at, is_sure, values }]))
            }
            LoopKind::TransformMapEntry if values.iter().all(|value| matches!(value.form, Form::Map(_))) => {
                Some(Form::Map(values.iter().flat_map(Built::entries).cloned().collect()))
            }
            _ => None,
        }
    }

    fn with_local(
        &mut self,
        name: &'a str,
        index: Option<&'a str>,
        mut held: Vec<Built<'a>>,
        body: &'a Expr,
    ) -> Vec<Built<'a>> {
        // The schema check knows better which of the other values get past the guards in the body.
        if !held.iter().all(|value| matches!(value.form, Form::Object(..))) {
            held.clear();
        }
        let depth = self.locals.len();
        self.locals.extend(index.map(|index| (index, Vec::new())));
        self.locals.push((name, wrapped(held, false)));
        let values = self.values(body);
        self.locals.truncate(depth);
        values
    }

    /// A choice from a literal of initializers, as in `{'Pod': Object{…}, 'Job': Object{…}}[object.kind]`.
    fn index(&mut self, operand: &'a Expr, key: &'a Expr) -> Option<Vec<Built<'a>>> {
        let holders = self.values(operand);
        let holder = only(&holders).filter(|holder| matches!(holder.form, Form::Map(_) | Form::List(_)))?;
        if let Key::Named(name) = self.key(key) {
            return Some(holder.entry(&name)?.values.clone());
        }
        let mut values = Vec::from_iter(holder.children().cloned());
        values.iter_mut().for_each(|value| doubt(value, false));
        values.iter().all(|value| matches!(value.form, Form::Object(..))).then_some(values)
    }

    /// `None` for an optional entry that is never there.
    fn entry(&mut self, key: Key, span: &Range<usize>, is_sure: bool, item: &'a ast::Item) -> Option<Entry<'a>> {
        let values = self.held(item);
        let is_sure = is_sure && (!item.optional || values.iter().any(|value| value.is_sure));
        (!item.optional || !values.is_empty()).then(|| Entry { key, at: self.position(span), is_sure, values })
    }

    fn held(&mut self, item: &'a ast::Item) -> Vec<Built<'a>> {
        let values = self.values(&item.value);
        if item.optional { wrapped(values, false) } else { values }
    }

    fn key(&self, expr: &Expr) -> Key {
        let shape = self.observed.of(expr).map(Seen::shape).unwrap_or_default();
        match shape.text() {
            Some(text) => Key::Named(text.to_string()),
            None if shape.is_absent() || shape.may_be(&Type::String) => Key::Computed,
            None => Key::NotText(shape),
        }
    }

    fn computed(&self, expr: &'a Expr, seen: &Seen) -> Vec<Built<'a>> {
        let (whole, shape) = (seen.shape(), seen.shape().unwrapped());
        let constant = match &expr.kind {
            ExprKind::Literal(Literal::Bool(value)) => Some(Value::from(*value)),
            ExprKind::Literal(Literal::Int(value)) => Some(Value::from(*value)),
            ExprKind::Literal(Literal::Uint(value)) => Some(Value::from(*value)),
            ExprKind::Literal(Literal::Double(value)) => Some(Value::from(*value)),
            _ => None,
        };
        let forms = match self.known_texts(expr, seen) {
            _ if shape.is_absent() => Vec::new(),
            Some(texts) => texts,
            None => vec![Form::Other(shape, constant)],
        };
        let built =
            |form| Built { reads: seen.reads.clone(), is_wrapped: whole.is_optional(), ..self.built(expr, form) };
        forms.into_iter().map(built).collect()
    }

    /// The expression of `variables.name`.
    pub(super) fn variable(&self, expr: &Expr) -> Option<(&'a Source, &'a Expr)> {
        let ExprKind::Select { operand, field, optional: false } = &expr.kind else { return None };
        let is_root = matches!(&operand.kind, ExprKind::Ident(root) if root == "variables");
        let is_hidden = self.locals.iter().any(|(name, _)| *name == "variables");
        self.variables.get(field.as_str()).copied().filter(|_| is_root && !is_hidden)
    }

    pub(super) fn built(&self, expr: &Expr, form: Form<'a>) -> Built<'a> {
        let (at, guards, is_sure) = (self.position(&expr.span), Rc::clone(&self.guards), self.is_sure(expr));
        Built { at, form, is_sure, is_wrapped: false, guards, reads: Vec::new(), is_joined: false }
    }

    pub(super) fn position(&self, span: &Range<usize>) -> Position<'a> {
        Position { source: self.source, span: span.clone() }
    }

    fn is_sure(&self, expr: &Expr) -> bool {
        self.observed.of(expr).is_some_and(|seen| seen.is_sure)
    }
}

fn item(values: Vec<Built<'_>>, is_always: bool) -> Item<'_> {
    Item { values, is_always, is_concatenated: false }
}

fn wrapped(mut values: Vec<Built<'_>>, is_wrapped: bool) -> Vec<Built<'_>> {
    values.iter_mut().for_each(|value| value.is_wrapped = is_wrapped);
    values
}

/// The items of lists, for a new list that may keep any of them. `None` if one of the lists is known only by its type.
fn items_of(lists: Vec<Built<'_>>) -> Option<Vec<Item<'_>>> {
    let are_written = lists.iter().all(|list| matches!(list.form, Form::List(_)));
    are_written.then(|| lists.into_iter().flat_map(any_items).map(|own| item(own.values, false)).collect())
}

fn any_items(list: Built<'_>) -> Vec<Item<'_>> {
    match list.form {
        Form::List(items) => items,
        Form::Other(ref shape, _) | Form::Split(ref shape) => {
            let form = Form::Other(elements_of(shape), None);
            vec![item(vec![Built { form, reads: Vec::new(), ..list }], false)]
        }
        _ => Vec::new(),
    }
}

/// Has a value, and all that is in it, be sure only if `is_sure`.
fn doubt(value: &mut Built<'_>, is_sure: bool) {
    value.is_sure &= is_sure;
    match &mut value.form {
        _ if is_sure => {}
        Form::Object(_, entries) | Form::Map(entries) => entries.iter_mut().for_each(|entry| {
            entry.is_sure = false;
            entry.values.iter_mut().for_each(|inner| doubt(inner, false));
        }),
        Form::List(items) => items.iter_mut().flat_map(|item| &mut item.values).for_each(|inner| doubt(inner, false)),
        _ => {}
    }
}

/// Whether it is a placeholder that `filter(p, p.op != 'test')` or `filter(p, has(p.op))` takes out again.
fn is_filtered_out(value: &Built<'_>, each: &Loop) -> bool {
    let is_item = |operand: &Expr| matches!((&operand.kind, &value.form), (ExprKind::Ident(name), Form::Object(..)) if *name == each.variable);
    match &each.body.kind {
        _ if each.kind != LoopKind::Filter => false,
        ExprKind::Has { operand, field } => is_item(operand) && value.entry(field).is_none(),
        ExprKind::Call { function, args, .. } if function == "_!=_" => {
            let [left, right] = &args[..] else { return false };
            let (ExprKind::Select { operand, field, .. }, ExprKind::Literal(Literal::String(text))) =
                (&left.kind, &right.kind)
            else {
                return false;
            };
            let written = value.entry(field).map_or(Some(String::new()), |entry| only(&entry.values)?.text());
            is_item(operand) && written.is_some_and(|written| written == *text)
        }
        _ => false,
    }
}
