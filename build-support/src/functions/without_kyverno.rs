//! Takes the place of `kyverno/` when its feature is off.

use super::signature::{ObjectType, Row};

pub(super) const LIBRARIES: &[&[Row]] = &[];
pub(crate) const NAMESPACES: &[&str] = &[];
pub(crate) const REFUSED: &[(&[&str], &str)] = &[];
pub(super) const OPAQUE: &[(&str, &str)] = &[];
pub(super) const OBJECTS: &[ObjectType] = &[];
pub(super) const VARIABLES: &[(&str, &str)] = &[];
