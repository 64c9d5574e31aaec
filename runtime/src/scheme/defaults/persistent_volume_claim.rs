//! A PersistentVolumeClaim's defaults, also as a StatefulSet's template.

use bumpalo::Bump;

use crate::scheme::edit::{fill_zero, within};
use crate::values::Value;

pub(in crate::scheme) fn apply<'a>(arena: &'a Bump, claim: &mut Value<'a>) {
    within(arena, claim, "status", |status| fill_zero(arena, status, "phase", "Pending"));
}
