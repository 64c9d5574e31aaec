//! What only generated code and the compiler use. It changes with every release.

pub use bumpalo::Bump;

pub use crate::decoding::{Reads, decode_json, decode_struct};
pub use crate::engines::object_meta;
pub use crate::languages::cel as library;
pub use crate::languages::context::*;
pub use crate::program::binding::*;
pub use crate::program::kyverno::*;
#[cfg(feature = "mutation")]
pub use crate::program::mutation::{MutatingPolicy, Mutation, Mutations, PatchType};
pub use crate::program::{
    Embedded, Expression, Kind, POLICY_RESOURCES, Policy, Program, REVIEW_RESOURCES, Resources, SMALL_INPUT, SeenBy,
    Validation, gatekeeper,
};
pub use crate::program::{LookedUp, regular_plural};
pub use crate::state::stored;
pub use crate::values::go_quote::is_printable;
pub use crate::values::{
    Action, Cause, Entry, Fault, Field, GoFloat, GoValue, Json, Map, Operation, Reason, Scratch, Test, Value,
    canonical_entries, compare_numbers, evidence, is_dns_label, is_dns_subdomain, is_label_value, is_path_segment,
    is_plain, is_qualified_name, path_of, push_step,
};

/// Stands for the generated code while Clippy checks a crate.
#[expect(clippy::panic, reason = "an empty set would allow everything")]
pub fn hidden_from_clippy() -> crate::PolicySet {
    panic!("`include_policies!` holds no policies in code that Clippy compiled: use `policies!` in a build script")
}

/// The schemas of kinds, and what the API server does to their objects.
#[cfg(feature = "defaults")]
pub mod scheme {
    pub use crate::scheme::*;
}

/// The data of a compiled CRD.
#[cfg(feature = "crd")]
pub mod crd {
    pub use crate::program::crd::{CompiledCrd, CompiledRule};
}

/// What compiled Rego calls, and the data of templates and rules.
#[cfg(feature = "rego")]
pub mod rego {
    pub use crate::decoding::reads_under;
    pub use crate::languages::rego::*;
    pub use crate::program::gatekeeper::CONSTRAINTS;
    pub use crate::program::rego::*;
}
