//! `type-mismatch`: whether a value has a type that its place takes, and whether a constant is one that it can hold.

use celadmit_manifest::schema::{Object, Type as Schema};
use serde_json::Value;

use super::built::{Built, Form};
use super::findings::Fault;
use super::fit::Route;
use super::place::{Place, non_null};
use crate::check::schema::{Form as Computed, Shape};
use crate::diagnostic::{Code, did_you_mean};
use crate::functions::Type;

/// JSON's numbers end here. Outside an initializer, a larger integer is written as text.
const MAX_EXACT: u64 = (1 << 53) - 1;

/// What is wrong with a value itself, whatever is in it.
pub(super) fn mismatch(value: &Built<'_>, place: &Place<'_>, route: Route) -> Option<Fault> {
    let schema = &place.schema;
    let takes_map = matches!(schema, Schema::Any | Schema::Map(_) | Schema::Object(_));
    let (fits, found) = match &value.form {
        Form::Null => return None,
        Form::Object(..) => (takes_map, "an object".to_owned()),
        Form::Map(_) => (takes_map, "a map".to_owned()),
        Form::List(_) => (matches!(schema, Schema::Any | Schema::List(_)), "a list".to_owned()),
        Form::Text(_) => (takes_scalar(schema, &Type::String, route), "string".to_owned()),
        Form::Other(_, Some(number)) if !route.is_in_object && is_inexact(number) => {
            (takes_scalar(schema, &Type::String, route), "an integer beyond 2⁵³, which becomes text".to_owned())
        }
        Form::Other(shape, _) | Form::Split(shape) => (takes(schema, shape, route), shape.to_string()),
    };
    if fits {
        let is_scalar = matches!(value.form, Form::Text(_) | Form::Other(..));
        return unfit_constant(&is_scalar.then(|| value.constant())??, place, route);
    }
    let message = match schema {
        Schema::Any => format!("the API server cannot convert {found} to JSON here"),
        _ => format!("`{place}` takes {}, not {found}", describe(schema)),
    };
    Some(Fault::Other { code: Code::TypeMismatch, message, help: advice(value, place, route) })
}

fn is_inexact(number: &Value) -> bool {
    number.as_i64().map(i64::unsigned_abs).or(number.as_u64()).is_some_and(|size| size > MAX_EXACT)
}

/// Whether some form of a computed value fits.
fn takes(schema: &Schema, shape: &Shape, route: Route) -> bool {
    let schema = non_null(schema);
    shape.is_absent()
        || shape.forms().any(|form| match (&form, schema) {
            (Computed::Any, _) => true,
            (Computed::Scalar(scalar), _) => takes_scalar(schema, scalar, route),
            (Computed::Optional(held), _) => takes(schema, held, route),
            (_, Schema::Any) | (Computed::Object(_), Schema::Map(_)) | (Computed::Map(..), Schema::Object(_)) => true,
            (Computed::List(part), Schema::List(element)) | (Computed::Map(_, part), Schema::Map(element)) => {
                takes(element, part, route)
            }
            (Computed::Object(own), Schema::Object(wanted)) => may_stand_for(own, wanted),
            _ => false,
        })
}

/// One type may be copied into another, unless it always has a field that the other lacks.
fn may_stand_for(own: &Object, wanted: &Object) -> bool {
    wanted.preserves_unknown_fields()
        || own.fields().iter().all(|field| !field.always_present || wanted.field(&field.name).is_some())
}

fn takes_scalar(schema: &Schema, scalar: &Type, route: Route) -> bool {
    let is_number = |schema: &Schema| matches!(schema, Schema::Int | Schema::Double);
    let is_either = matches!(schema, Schema::Any | Schema::IntOrString | Schema::Quantity);
    let is_text = is_either || matches!(schema, Schema::String | Schema::Bytes | Schema::Time | Schema::MicroTime);
    match scalar {
        Type::Bool => matches!(schema, Schema::Any | Schema::Bool),
        Type::Int | Type::Double => is_either || is_number(schema),
        Type::Uint => !route.is_merged && (is_either || is_number(schema)),
        Type::String => is_text,
        Type::Bytes => is_text && !route.is_merged,
        Type::Timestamp | Type::Duration => is_text && !route.is_in_object,
        Type::Opaque { .. } => false,
        _ => true,
    }
}

fn unfit_constant(constant: &Value, place: &Place<'_>, route: Route) -> Option<Fault> {
    let is_fraction = constant.as_f64().is_some_and(|number| number.fract() != 0.0);
    let refusal = match place.schema {
        Schema::Int | Schema::IntOrString if is_fraction => Some("it is not a whole number".to_owned()),
        _ => place.refusal(constant, route.is_merged),
    };
    if let Some(why) = refusal {
        // The value may be a Secret's, so only the excerpt shows it.
        let message = format!("`{place}` takes {}, and cannot hold this value", describe(&place.schema));
        return Some(Fault::new(Code::TypeMismatch, message, why));
    }
    // The empty string clears a field.
    let text = constant.as_str().filter(|text| !text.is_empty())?;
    let listed = Vec::from_iter(place.values.iter().filter_map(Value::as_str));
    if listed.is_empty() || listed.contains(&text) {
        return None;
    }
    let help =
        did_you_mean(text, listed.iter().copied()).unwrap_or_else(|| format!("it is one of `{}`", listed.join("`, `")));
    Some(Fault::new(Code::ImpossibleValue, format!("`{place}` is never `{text}`"), help))
}

pub(super) fn describe(schema: &Schema) -> String {
    match non_null(schema) {
        Schema::Bool => "a bool".into(),
        Schema::Int => "an int".into(),
        Schema::Double => "a number".into(),
        Schema::String => "a string".into(),
        Schema::Bytes => "a string in base64".into(),
        Schema::Time | Schema::MicroTime => "a time as a string".into(),
        Schema::Quantity => "a quantity as a string or a number".into(),
        Schema::IntOrString => "an int or a string".into(),
        Schema::Object(object) if object.name().is_none() => "an object".into(),
        other => Shape::of_schema(other).to_string(),
    }
}

fn advice(value: &Built<'_>, place: &Place<'_>, route: Route) -> Option<String> {
    let scalar = match &value.form {
        Form::Text(_) => Some(Type::String),
        Form::Other(shape, _) => shape.forms().find_map(|form| match form {
            Computed::Scalar(scalar) => Some(scalar),
            _ => None,
        }),
        _ => None,
    };
    let is_list =
        matches!(&value.form, Form::List(_)) || matches!(&value.form, Form::Other(shape, _) if shape.is_list());
    let is_literal = value.text().is_some();
    let help = match (&place.schema, scalar) {
        (Schema::List(_), _) if is_list => return None,
        (Schema::List(_), _) if route.is_in_object => "put it in a list: `[…]`",
        (Schema::List(_), _) => "to append one item, end the path with `/-`; to set the whole list, write `[…]`",
        _ if is_list && place.is_item && !route.is_in_object => "one operation adds one item: write one for each",
        (Schema::Object(_), _) if route.is_merged => return Some(format!("write `{}{{…}}`", place.type_name())),
        (Schema::Int | Schema::Double | Schema::Bool, Some(Type::String)) if is_literal => "write it without quotes",
        (Schema::Int, Some(Type::String)) | (_, Some(Type::Uint)) => "convert it with `int()`",
        (Schema::IntOrString, Some(Type::Bool)) => return None,
        (Schema::Double, Some(Type::String)) => "convert it with `double()`",
        (Schema::Bool, Some(Type::String)) => "compare it, as in `… == 'true'`",
        (Schema::Bytes, Some(Type::Bytes)) => "write the base64 as a string, or use a JSONPatch, which encodes bytes",
        (Schema::Quantity, Some(Type::Opaque { .. })) => "write it as a string, such as `'250m'`, without `quantity()`",
        (Schema::String | Schema::Time | Schema::MicroTime | Schema::IntOrString | Schema::Any, Some(_)) => {
            "convert it with `string()`"
        }
        _ => return None,
    };
    Some(help.to_owned())
}
