//! What an object gains or loses on its way to the API server's internal version and back.

use bumpalo::Bump;

use crate::values::Value;

/// Takes an object of a built-in kind there and back.
pub fn round_trip<'a>(_arena: &'a Bump, _group: &str, _version: &str, _kind: &str, _object: &mut Value<'a>) {}
