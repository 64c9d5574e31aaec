//! What the compiler emits for a CRD.

use crate::languages::context::{TestCode, ValueCode};

/// A CRD with the code of its rules.
#[derive(Clone, Debug)]
pub struct CompiledCrd {
    /// The whole CRD.
    pub json: &'static str,
    /// Sorted by pointer. A rule that is not here is reported as not evaluated.
    pub rules: &'static [CompiledRule],
}

/// The code of one entry of `x-kubernetes-validations`. It sees `self` as the object, and `oldSelf` as the old object.
#[derive(Debug)]
pub struct CompiledRule {
    /// The entry's JSON pointer in the CRD.
    pub pointer: &'static str,
    /// Its `rule`.
    pub test: TestCode,
    /// Its `messageExpression`.
    pub message: Option<ValueCode>,
    /// Whether its `rule` names `oldSelf`, which makes it a transition rule.
    pub uses_old_self: bool,
}
