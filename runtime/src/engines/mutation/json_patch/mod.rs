//! The patch type `JSONPatch`.

use bumpalo::Bump;

use crate::values::Value;

pub(super) fn apply<'a>(_arena: &'a Bump, object: &Value<'a>, _patch: &Value<'a>) -> Result<Value<'a>, String> {
    Ok(*object)
}
