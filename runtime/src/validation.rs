//! Validation of an object's own fields, which the API server does before any policy sees the object.
//!
//! With the feature `crd`, a `Definition` checks a custom resource against its CRD.

#[cfg(feature = "crd")]
pub use crate::entry::Definition;
pub use crate::values::validation::{Cause, CauseReason, NotEvaluated, Report};
