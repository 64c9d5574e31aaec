//! A ReplicaSet's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{fill, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, replica_set: &mut Value<'a>) {
    within(arena, replica_set, "spec", |spec| fill(arena, spec, "replicas", Value::Int(1)));
}
