//! The rules for reading a part of a value: selection, indexing, membership and iteration.

use celadmit_manifest::schema::Object;

use super::outcome::{Fault, Outcome};
use super::shape::{Form, Shape};
use crate::functions::Type;

/// `operand.field`. Reading through an optional gives an optional.
pub(super) fn select(operand: &Shape, field: &str) -> Outcome {
    each_form(operand, |form| match form {
        Form::Any => Outcome::sound(Shape::any()),
        Form::Object(object) => field_of(&object, field),
        Form::Map(_, value) => Outcome::sound(value),
        Form::Optional(value) => select(&value, field).optional(),
        Form::List(_) => Outcome::faulty(Fault::mismatch(
            format!("cannot select `{field}` from {form}"),
            Some("go through the list with `all`, `exists` or `map`, or index it"),
        )),
        _ => Outcome::faulty(Fault::mismatch(format!("cannot select `{field}` from {form}"), None)),
    })
}

/// `operand[key]`.
pub(super) fn index(operand: &Shape, key: &Shape) -> Outcome {
    if key.is_absent() {
        // The key may be absent only for want of an example, as an element of `[]` is.
        return Outcome::unreached();
    }
    each_form(operand, |form| match form {
        Form::Any => Outcome::sound(Shape::any()),
        Form::Object(object) if key.may_be(&Type::String) => match key.text() {
            Some(field) => field_of(&object, field),
            None => Outcome::sound(Shape::any()),
        },
        Form::List(element) if key.may_equal(&Shape::scalar(Type::Int)) => Outcome::sound(element),
        Form::Map(keys, value) if key.may_equal(&keys) => Outcome::sound(value),
        Form::Optional(value) => index(&value, key).optional(),
        _ => Outcome::faulty(Fault::mismatch(format!("cannot index {form} with {key}"), None)),
    })
}

/// `item in collection`.
pub(super) fn membership(item: &Shape, collection: &Shape) -> Outcome {
    let found = || Outcome::sound(Shape::bool(None));
    each_form(collection, |form| match &form {
        Form::Any => found(),
        Form::List(members) | Form::Map(members, _) if members.is_absent() => Outcome::unreached(),
        Form::List(members) | Form::Map(members, _) if item.may_equal(members) => found(),
        Form::Object(_) => index(&form.clone().into(), item),
        Form::List(_) | Form::Map(..) => Outcome::faulty(Fault::mismatch(format!("{item} is never in {form}"), None)),
        _ => Outcome::faulty(Fault::mismatch(
            format!("`in` needs a list or a map, not {form}"),
            (form == Form::Scalar(Type::String)).then_some("look for text within text with `contains`"),
        )),
    })
    .giving(Shape::bool(None))
}

/// What a comprehension over `range` binds its first variable to.
pub(super) fn first_variable(range: &Shape, has_second: bool) -> Outcome {
    each_form(range, |form| match form {
        Form::Any => Outcome::sound(Shape::any()),
        Form::List(_) if has_second => Outcome::sound(Shape::scalar(Type::Int)),
        Form::List(first) | Form::Map(first, _) => Outcome::sound(first),
        Form::Object(_) => Outcome::sound(Shape::scalar(Type::String)),
        _ => Outcome::faulty(Fault::mismatch(format!("cannot iterate over {form}"), None)),
    })
}

/// The elements of a list, or the values of a map.
pub(crate) fn values(range: &Shape) -> Shape {
    range
        .forms()
        .map(|form| match form {
            Form::List(value) | Form::Map(_, value) => value,
            Form::Any | Form::Object(_) => Shape::any(),
            _ => Shape::never(),
        })
        .collect()
}

fn field_of(object: &Object, name: &str) -> Outcome {
    match object.field(name).map(|field| Shape::of_schema(&field.schema)) {
        Some(shape) => Outcome::sound(shape),
        None if object.preserves_unknown_fields() => Outcome::sound(Shape::any()),
        None => Outcome::faulty(Fault::UnknownField { field: name.to_owned(), objects: vec![object.clone()] }),
    }
}

fn each_form(shape: &Shape, rule: impl Fn(Form) -> Outcome) -> Outcome {
    shape.forms().map(rule).fold(Outcome::unreached(), Outcome::or)
}
