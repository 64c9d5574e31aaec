//! The scheme's defaults, which the API server fills in when it decodes an object and again after each mutation.

use bumpalo::Bump;

use crate::values::Value;

/// Fills in the defaults of one type.
pub type Defaulter = for<'a> fn(&'a Bump, &mut Value<'a>);

/// The defaults that belong to a type, such as `core.v1.Probe`, wherever it stands.
pub fn of_type(_go_type: &str) -> Option<Defaulter> {
    None
}

/// The defaults of a whole object of a built-in kind, whose structs have their own already.
pub fn of_kind<'a>(_arena: &'a Bump, _group: &str, _version: &str, _kind: &str, _object: &mut Value<'a>) {}
