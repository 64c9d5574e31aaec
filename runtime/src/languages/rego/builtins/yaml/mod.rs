//! YAML text, as OPA has it: YAML 1.1 by go-yaml's rules, with only the values that JSON has.

mod read;
mod scalar;
mod write;

pub use read::unmarshal;
pub use write::marshal;

use crate::languages::context::Context;
use crate::values::Value;

/// `yaml.is_valid`.
pub fn is_valid<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(unmarshal(cx, text).is_some()))
}
