//! Holds a built value against the place that it is written to: its fields, its types, and what the API server can convert.

use celadmit_manifest::schema::Type as Schema;

use super::built::{Built, Entry, Form, Key};
use super::findings::{Fault, Findings};
use super::place::Place;
use super::{merging, scalars};
use crate::diagnostic::Code;

/// How a value reaches the object.
#[derive(Clone, Copy)]
pub(super) struct Route {
    /// Whether it is in an ApplyConfiguration, and not in a JSONPatch.
    pub is_merged: bool,
    /// Whether it is in an initializer, whose fields Go converts one level deep.
    pub is_in_object: bool,
    /// Whether a list or map lies between it and that initializer.
    is_nested: bool,
    /// The API server looks for atomic values in declared fields and in lists, but not under a map's keys.
    refuses_atomic: bool,
}

impl Route {
    pub(super) const APPLY: Route = Route { is_merged: true, refuses_atomic: true, ..Route::PATCH };
    /// An ApplyConfiguration under Kyverno's `useServerSideApply`.
    pub(super) const REPLACE: Route = Route { refuses_atomic: false, ..Route::APPLY };
    pub(super) const PATCH: Route =
        Route { is_merged: false, is_in_object: false, is_nested: false, refuses_atomic: false };
}

pub(super) fn check<'a>(value: &Built<'a>, place: &Place<'_>, mut route: Route, findings: &mut Findings<'a>) {
    findings.visit(&value.at);
    if let Some(fault) = unconvertible(value, place, route) {
        return findings.add_for_all(&value.at, fault);
    }
    if let Some(fault) = scalars::mismatch(value, place, route) {
        return findings.add(&value.at, value.is_sure, fault);
    }
    match &value.form {
        Form::Object(..) => (route.is_in_object, route.is_nested) = (true, false),
        _ => route.is_nested = true,
    }
    for entry in value.entries() {
        field(entry, place, route, findings);
    }
    if let Form::List(items) = &value.form {
        if route.is_merged {
            merging::check_keys(items, place, findings);
        }
        let element = place.element();
        for item in value.children() {
            let mut route = route;
            if route.refuses_atomic && element.is_atomic() {
                findings.add(&item.at, item.is_sure, merging::atomic_item(place));
                route.refuses_atomic = false;
            }
            check(item, &element, route, findings);
        }
    } else if route.refuses_atomic && matches!(place.schema, Schema::List(_)) && place.element().is_atomic() {
        findings.add(&value.at, value.is_sure, merging::atomic_item(place));
    }
}

fn field<'a>(entry: &Entry<'a>, parent: &Place<'_>, mut route: Route, findings: &mut Findings<'a>) {
    findings.visit(&entry.at);
    let place = match &entry.key {
        Key::NotText(shape) => {
            let message = format!("a key must be a string, not {shape}");
            return findings
                .add_for_all(&entry.at, Fault::new(Code::TypeMismatch, message, "convert it with `string()`"));
        }
        Key::Computed => parent.element(),
        Key::Named(name) => match parent.field(name) {
            Ok(place) => place,
            Err(fault) => return findings.add(&entry.at, entry.is_sure, fault),
        },
    };
    route.refuses_atomic &= entry.name().is_some_and(|name| parent.declares(name));
    if route.refuses_atomic && entry.values.iter().any(|value| place.is_atomic_for(value)) {
        findings.add(&entry.at, entry.is_sure, merging::atomic_field(&place));
        route.refuses_atomic = false;
    }
    entry.values.iter().for_each(|value| check(value, &place, route, findings));
}

/// What fails in an initializer whatever the schema says.
fn unconvertible(value: &Built<'_>, place: &Place<'_>, route: Route) -> Option<Fault> {
    let (message, help) = match &value.form {
        _ if !route.is_in_object => return None,
        Form::Null => (
            "the API server cannot convert `null` in an `Object`",
            "leave the field out; to take it from the object, use a JSONPatch with `op: 'remove'`".to_owned(),
        ),
        Form::Split(_) => (
            "in an `Object`, the API server cannot convert the list that `split` or `findAll` gives",
            "copy it with `.map(x, x)`".to_owned(),
        ),
        Form::Map(_) if route.is_nested => (
            "in an `Object`, the API server cannot convert a map literal that is inside a list or another map",
            format!("write it, and each map around it, as an initializer: `{}{{…}}`", place.type_name()),
        ),
        // Go holds a concatenation as a list of converted items.
        Form::List(_) if route.is_nested && !value.is_joined => (
            "in an `Object`, the API server cannot convert a list that is built inside a map or another list",
            "write the map around it as an initializer, or use a JSONPatch whose `value` has no `Object` types"
                .to_owned(),
        ),
        _ => return None,
    };
    Some(Fault::new(Code::TypeMismatch, message, help))
}
