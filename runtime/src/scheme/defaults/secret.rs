//! A Secret's defaults.

use bumpalo::Bump;

use crate::scheme::edit::fill;
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, secret: &mut Value<'a>) {
    fill(arena, secret, "type", "Opaque");
}
