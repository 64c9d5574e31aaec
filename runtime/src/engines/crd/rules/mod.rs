//! Runs the rules of `x-kubernetes-validations`: a walk over the values that have rules, each with its old value.

mod collections;
mod convert;
mod field_path;
mod origins;
mod run;

use std::cell::OnceCell;
use std::ops::ControlFlow;

use super::correlate::{OldItems, is_unchanged};
use crate::engines::field_path::Path;
use crate::languages::context::Context;
use crate::program::crd::Schema;
use crate::values::validation::Report;
use crate::values::{Scratch, Value};
pub(super) use origins::distinct_empty_list;
use run::Runner;

/// Adds what the rules find to the report. With no old object, the value must have passed the schema's type checks.
pub(super) fn check<'a>(
    scratch: &'a Scratch,
    schema: &'a Schema<'a>,
    object: &'a Value<'a>,
    old: Option<&'a Value<'a>>,
    report: &mut Report,
) {
    let cx = Context::detached(scratch);
    let mut runner = Runner::new(&cx, report, old.is_none());
    let _ = runner.visit(schema, &Path::ROOT, Subject::stored(object), old.map(Subject::stored), None);
}

/// A value of the new or the old object.
#[derive(Clone, Copy)]
struct Subject<'a> {
    stored: &'a Value<'a>,
    /// What rules see of it, once a rule on it or above it has needed that.
    typed: Option<&'a Value<'a>>,
}

impl<'a> Subject<'a> {
    fn stored(stored: &'a Value<'a>) -> Self {
        Subject { stored, typed: None }
    }

    /// The part of the value that `find` gives, which is `stored`.
    #[inline]
    fn part(self, stored: &'a Value<'a>, find: impl FnOnce(&'a Value<'a>) -> Option<&'a Value<'a>>) -> Self {
        let typed =
            self.typed.and_then(|typed| if std::ptr::eq(typed, self.stored) { Some(stored) } else { find(typed) });
        Subject { stored, typed }
    }

    #[inline]
    fn member(self, name: &str) -> Option<Self> {
        let find = |value: &'a Value<'a>| if let Value::Map(map) = value { map.get_str(name) } else { None };
        Some(self.part(find(self.stored)?, find))
    }
}

/// The nearest value that has an old one. A failed rule on it or below it is ratcheted if it is unchanged.
struct Pair<'a> {
    schema: &'a Schema<'a>,
    new: &'a Value<'a>,
    old: &'a Value<'a>,
    is_unchanged: OnceCell<bool>,
}

impl<'a> Pair<'a> {
    fn is_unchanged(&self, cx: &Context<'a>) -> bool {
        *self.is_unchanged.get_or_init(|| is_unchanged(cx.arena(), self.schema, self.new, self.old))
    }
}

impl<'a> Runner<'_, 'a> {
    /// It breaks when no further rule may run.
    fn visit(
        &mut self,
        schema: &'a Schema<'a>,
        path: &Path<'_>,
        mut new: Subject<'a>,
        old: Option<Subject<'a>>,
        above: Option<&Pair<'a>>,
    ) -> ControlFlow<()> {
        if new.stored.is_null() {
            return ControlFlow::Continue(());
        }
        let mut old = old.filter(|old| !old.stored.is_null());
        let own = old.map(|old| Pair { schema, new: new.stored, old: old.stored, is_unchanged: OnceCell::new() });
        // The API server has converted the old object, so it cannot tell whether these two have changed.
        let pair = own.as_ref().or(above).filter(|_| !matches!(path, Path::Field(Path::Root, "apiVersion" | "kind")));
        if !schema.rules.is_empty() {
            self.run_node(schema, path, &mut new, old.as_mut(), pair)?;
        }
        match new.stored {
            Value::Map(_) => self.visit_members(schema, path, new, old, pair),
            Value::List(items) if let Some(each) = schema.items.as_deref().filter(|each| each.has_rules) => {
                let old_items = old.map(|old| OldItems::new(self.cx.arena(), schema, old.stored));
                items.iter().enumerate().try_for_each(|(index, item)| {
                    let old = old_items.as_ref().and_then(|old| old.get(item)).map(Subject::stored);
                    self.visit(each, &path.index(index), new.part(item, |list| list.items().get(index)), old, pair)
                })
            }
            _ => ControlFlow::Continue(()),
        }
    }

    fn visit_members(
        &mut self,
        schema: &'a Schema<'a>,
        path: &Path<'_>,
        new: Subject<'a>,
        old: Option<Subject<'a>>,
        pair: Option<&Pair<'a>>,
    ) -> ControlFlow<()> {
        if let Some(each) = schema.values().filter(|each| each.has_rules) {
            for key in new.stored.entries().iter().filter_map(|(key, _)| key.as_str()) {
                let Some(member) = new.member(key) else { continue };
                self.visit(each, &path.key(key), member, old.and_then(|old| old.member(key)), pair)?;
            }
        }
        for (name, property) in schema.ruled_properties() {
            let member = |subject: Subject<'a>| match schema.implied(name) {
                // The resource's rules saw it by another schema than its own rules do.
                Some(_) => Subject::stored(subject.stored).member(name),
                None => subject.member(name),
            };
            let Some(new) = member(new) else { continue };
            self.visit(property, &path.field(name), new, old.and_then(member), pair)?;
        }
        ControlFlow::Continue(())
    }
}
