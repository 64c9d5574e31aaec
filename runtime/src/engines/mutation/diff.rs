//! The JSON Patch between two objects.

use crate::values::Value;

pub(crate) fn write_patch(_out: &mut Vec<u8>, _before: &Value<'_>, _after: &Value<'_>) {}
