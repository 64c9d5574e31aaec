//! The rules for operators and functions, from the overloads that the API server's checker left open.

use std::collections::HashMap;
use std::rc::Rc;

use super::access;
use super::outcome::{Fault, Outcome};
use super::shape::{Constant, Form, Shape};
use crate::functions::{Overload, Type};

/// What each type parameter of a signature stands for.
type Bindings = HashMap<u32, Shape>;

/// A call whose receiver, if it has one, is the first of `args`.
pub(super) fn call(function: &str, overloads: &[&Overload], args: &[Shape]) -> Outcome {
    match (function, args) {
        ("_==_", [left, right]) => equality(left, right, true),
        ("_!=_", [left, right]) => equality(left, right, false),
        ("@in", [item, collection]) => match (item.text(), collection.constant()) {
            (Some(text), Some(Constant::Strings(texts))) => Outcome::sound(Shape::bool(Some(texts.contains(text)))),
            _ => access::membership(item, collection),
        },
        ("!_", [operand]) if operand.truth().is_some() => {
            Outcome::sound(Shape::bool(operand.truth().map(|value| !value)))
        }
        ("type", [operand]) => Outcome::sound(type_of(operand)),
        // The way to tell this check that the schema is not to be trusted.
        ("dyn", [_]) => Outcome::sound(Shape::any()),
        _ if args.iter().any(Shape::is_absent) => Outcome::unreached(),
        _ => resolve(function, overloads, args),
    }
}

fn equality(left: &Shape, right: &Shape, when_equal: bool) -> Outcome {
    if let (Some(left), Some(right)) = (left.constant(), right.constant())
        && std::mem::discriminant(left) == std::mem::discriminant(right)
    {
        return Outcome::sound(Shape::bool(Some((left == right) == when_equal)));
    }
    let outcome = if left.is_absent() || right.is_absent() {
        Outcome::unreached()
    } else if left.may_equal(right) {
        Outcome::sound(Shape::bool(None))
    } else {
        let message = format!("comparing {left} with {right} is always {}", !when_equal);
        Outcome::faulty(Fault::mismatch(message, conversion(&[left.clone(), right.clone()])))
    };
    outcome.giving(Shape::bool(None))
}

/// `type(operand)`, which is constant where the schema leaves no choice.
pub(super) fn type_of(operand: &Shape) -> Shape {
    let name = |form| match form {
        Form::Scalar(of) => type_name(&of),
        Form::List(_) => Some("list"),
        Form::Map(..) | Form::Object(_) => Some("map"),
        _ => None,
    };
    if operand.may_be_null() {
        return Shape::any();
    }
    operand.forms().map(|form| type_value(name(form))).collect()
}

/// The name of a type that JSON has.
pub(super) fn type_name(of: &Type) -> Option<&'static str> {
    match of {
        Type::Null => Some("null_type"),
        Type::Bool => Some("bool"),
        Type::Int => Some("int"),
        Type::Double => Some("double"),
        Type::String => Some("string"),
        Type::List(_) => Some("list"),
        Type::Map(..) => Some("map"),
        _ => None,
    }
}

pub(super) fn type_value(name: Option<&'static str>) -> Shape {
    name.map_or(Form::Any, |name| Form::Constant(Constant::Type(name))).into()
}

/// A list literal.
pub(super) fn list(elements: &[Shape]) -> Shape {
    let texts: Option<Rc<[Rc<str>]>> = elements.iter().map(|element| element.text().cloned()).collect();
    match texts {
        Some(texts) if !texts.is_empty() => Form::Constant(Constant::Strings(texts)).into(),
        _ => Form::List(elements.iter().map(Shape::widened).collect()).into(),
    }
}

fn resolve(function: &str, overloads: &[&Overload], args: &[Shape]) -> Outcome {
    let results: Vec<_> = overloads.iter().filter_map(|overload| apply(overload, args)).collect();
    if !results.is_empty() {
        return Outcome::sound(results.into_iter().collect());
    }
    let is_method = overloads.first().is_some_and(|overload| overload.method);
    let names: Vec<_> = args.iter().map(Shape::to_string).collect();
    let operator = function.trim_matches('_');
    let message = match names.as_slice() {
        _ if operator != function => format!("`{operator}` does not apply to {}", names.join(" and ")),
        [receiver, rest @ ..] if is_method => format!("{receiver} has no method `{function}({})`", rest.join(", ")),
        _ => format!("`{function}` does not take ({})", names.join(", ")),
    };
    Outcome::faulty(Fault::mismatch(message, if operator == function { None } else { conversion(args) }))
}

/// The result of an overload, if the arguments can fit it.
fn apply(overload: &Overload, args: &[Shape]) -> Option<Shape> {
    let mut bindings = Bindings::new();
    let mut pairs = overload.params.iter().zip(args);
    pairs
        .all(|(param, arg)| fits(param, arg, &mut bindings))
        .then(|| Shape::of_static(&overload.result, &|index| bindings.get(&index).cloned().unwrap_or_default()))
}

/// Whether some form of `arg` is a `param`. Every form that is adds to `bindings`.
fn fits(param: &Type, arg: &Shape, bindings: &mut Bindings) -> bool {
    if let Type::Parameter(index) = param {
        let bound = bindings.entry(*index).or_default();
        *bound = std::mem::take(bound).or(arg.widened());
        return true;
    }
    let mut fitted = arg.is_absent();
    for form in arg.forms() {
        fitted |= match (param, &form) {
            (Type::List(part) | Type::Optional(part), Form::Any) => fits(part, &Shape::any(), bindings),
            (Type::Map(key, value), Form::Any | Form::Object(_)) => {
                fits(key, &Shape::any(), bindings) && fits(value, &Shape::any(), bindings)
            }
            (Type::Dyn | Type::Object(_), _) | (_, Form::Any) => true,
            (Type::List(part), Form::List(inner)) | (Type::Optional(part), Form::Optional(inner)) => {
                fits(part, inner, bindings)
            }
            (Type::Map(key, value), Form::Map(keys, values)) => {
                fits(key, keys, bindings) && fits(value, values, bindings)
            }
            (_, Form::Scalar(scalar)) => param == scalar,
            _ => false,
        };
    }
    fitted
}

/// How to bring text and the other operand to one type.
fn conversion(operands: &[Shape]) -> Option<&'static str> {
    let has = |of| operands.iter().any(|operand| operand.may_be(&of));
    if operands.iter().any(Shape::is_optional) {
        Some("take the value out of the optional with `orValue`")
    } else if !has(Type::String) {
        None
    } else if has(Type::Int) || has(Type::Uint) || has(Type::Double) {
        Some("convert one side with `int()` or `string()`; a quantity is text until `quantity()` reads it")
    } else if has(Type::Bool) {
        Some("`true` and `'true'` differ: write the one that has the field's type")
    } else if has(Type::Timestamp) {
        Some("a time is text until `timestamp()` reads it")
    } else {
        has(Type::Duration).then_some("a duration is text until `duration()` reads it")
    }
}
