//! YAML text, as OPA has it: YAML 1.1 by go-yaml's rules, with only the values that JSON has.

mod write;

pub use write::marshal;

use crate::languages::context::Context;
use crate::languages::rego::number;
use crate::languages::yaml::scalar::Scalar;
use crate::languages::yaml::{Unread, read};
use crate::values::Value;

/// `yaml.unmarshal`. Text that only go-yaml takes ends the evaluation. Were it undefined, it could slip past a rule.
pub fn unmarshal<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    match read(cx, text.as_str()?, to_number) {
        Ok(value) => Some(value),
        Err(Unread::Invalid) => None,
        Err(Unread::Unsupported(why)) => cx.fail(why),
    }
}

fn to_number<'a>(cx: &Context<'a>, scalar: Scalar<'a>) -> Option<Value<'a>> {
    let spelt = |text: &str| number::literal(cx, cx.arena().alloc_str(text));
    match scalar {
        Scalar::Integer(whole) => whole.try_into().ok().map(Value::Int).or_else(|| spelt(&whole.to_string())),
        Scalar::Float(float) => spelt(&number::text(&Value::Double(float))?),
        _ => None,
    }
}

/// `yaml.is_valid`.
pub fn is_valid<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(unmarshal(cx, text).is_some()))
}
