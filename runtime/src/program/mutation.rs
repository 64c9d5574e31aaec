//! The static data that the compiler emits for MutatingAdmissionPolicies.

use super::crd::CompiledCrd;
use super::{Expression, Policy};
use crate::languages::context::ValueCode;

/// The mutating policies of a set. Their params are among the objects that are embedded in its program.
#[derive(Debug)]
pub struct Mutations {
    /// Sorted by name.
    pub policies: &'static [&'static MutatingPolicy],
    /// Their bindings as JSON, sorted by name.
    pub bindings: &'static [&'static str],
    /// The CRDs that were given, for their schemas. Their rules need no code.
    pub crds: &'static [CompiledCrd],
}

/// A MutatingAdmissionPolicy. Only the compiler makes one.
#[derive(Clone, Debug)]
pub struct MutatingPolicy {
    /// What it has in common with a validating policy, such as its name and its rules. It has no validations.
    pub policy: Policy,
    /// Whether `reinvocationPolicy` is `IfNeeded`.
    pub reinvokes: bool,
    /// `mutations`.
    pub mutations: &'static [Mutation],
}

/// One of a policy's `mutations`.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    /// `patchType`.
    pub patch_type: PatchType,
    /// `expression`.
    #[doc(hidden)]
    pub expression: Expression<ValueCode>,
}

impl Mutation {
    /// The text of its `expression`.
    pub fn source(&self) -> &'static str {
        self.expression.0
    }
}

/// A mutation's `patchType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchType {
    /// `ApplyConfiguration`.
    ApplyConfiguration,
    /// `JSONPatch`.
    JsonPatch,
}
