//! An APIService's defaults.

use bumpalo::Bump;

use super::admission_registration::service_port;
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    service_port(arena, object, "spec.service");
}
