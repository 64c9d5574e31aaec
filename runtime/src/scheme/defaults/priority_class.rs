//! A PriorityClass's defaults.

use bumpalo::Bump;

use crate::scheme::edit::fill;
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    fill(arena, object, "preemptionPolicy", "PreemptLowerPriority");
}
