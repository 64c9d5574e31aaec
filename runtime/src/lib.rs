//! The runtime of compiled Kubernetes admission policies.
//!
//! `celadmit-macros` and `celadmit-build` compile ValidatingAdmissionPolicies to Rust, and give a [`PolicySet`]. This
//! crate does the rest of what the API server would: it decodes the request, matches policies and bindings, finds
//! params, counts cost, and words the verdict. It is synchronous and does no I/O. With the feature `mutation`, it runs
//! MutatingAdmissionPolicies too: see `PolicySet::mutate`.
//!
//! ```
//! use celadmit::{Decision, Error, PolicySet};
//!
//! /// The body of a webhook's response.
//! fn answer(policies: &PolicySet, review: &[u8]) -> Vec<u8> {
//!     let mut response: Vec<u8> = Vec::new();
//!     match policies.review(review) {
//!         Ok(decision) => decision.write_webhook_review(&mut response),
//!         Err(error) => error.write_review(&mut response),
//!     }
//!     response
//! }
//! # let refusal = String::from_utf8(answer(&PolicySet::empty(), b"{}")).unwrap();
//! # assert!(refusal.contains(r#""allowed":false"#));
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]
// Some code of the lower layers serves only an engine that is behind a feature.
#![cfg_attr(
    not(all(feature = "mutation", feature = "pod-security", feature = "rego")),
    allow(dead_code, unused_imports)
)]

// The layers, from the bottom. Each imports only from those before it.
mod values;

mod decoding;

mod languages;

mod program;

#[cfg(feature = "defaults")]
mod scheme;

mod state;

mod engines;

mod entry;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod host;
pub mod validation;

pub use decoding::MAX_REQUEST_BYTES;
pub use engines::Violation;
#[cfg(feature = "pod-security")]
pub use engines::pod_security;
#[cfg(feature = "mutation")]
pub use entry::Mutated;
#[cfg(feature = "admit")]
pub use entry::{Admitted, Refusal};
pub use entry::{Decision, Denied, Evaluator, PolicySet, Request};
pub use state::rego::RegoData;
pub use state::{Cluster, MemoryCluster, Object, Params, PolicyId};
pub use values::{AccessCheck, Action, Authorization, Error, ErrorKind, Lookup, Need, Reason, Scratch};

/// The [`PolicySet`] that `celadmit_build` wrote from `build.rs`: under its default name, or under the one given.
#[macro_export]
macro_rules! include_policies {
    () => {
        $crate::include_policies!("policies")
    };
    // Clippy takes an included file for the caller's own code, and no `allow` can stand under the caller's `forbid`.
    ($name:literal) => {{
        #[cfg(clippy)]
        let policies = $crate::__private::hidden_from_clippy();
        #[cfg(not(clippy))]
        let policies = include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
        policies
    }};
}

/// Generated code with Rego in it calls this, so that the first error names what is missing.
#[doc(hidden)]
#[cfg(feature = "rego")]
#[macro_export]
macro_rules! __needs_rego {
    () => {};
}

/// Generated code with Rego in it calls this, so that the first error names what is missing.
#[doc(hidden)]
#[cfg(not(feature = "rego"))]
#[macro_export]
macro_rules! __needs_rego {
    () => {
        compile_error!("these policies need the feature `rego` of the crate celadmit");
    };
}

/// Generated code with a CRD's rules in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(feature = "crd")]
#[macro_export]
macro_rules! __needs_crd {
    ($set:expr) => {
        $set
    };
}

/// Generated code with a CRD's rules in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(not(feature = "crd"))]
#[macro_export]
macro_rules! __needs_crd {
    ($set:expr) => {{
        compile_error!("validating custom resources needs the feature `crd` of the crate celadmit");
        $crate::PolicySet::empty()
    }};
}

/// Generated code with a mutating policy in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(feature = "mutation")]
#[macro_export]
macro_rules! __needs_mutation {
    ($set:expr) => {
        $set
    };
}

/// Generated code with a mutating policy in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(not(feature = "mutation"))]
#[macro_export]
macro_rules! __needs_mutation {
    ($set:expr) => {{
        compile_error!("a MutatingAdmissionPolicy needs the feature `mutation` of the crate celadmit");
        $crate::PolicySet::empty()
    }};
}

/// Generated code with a policy of Kyverno's in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(feature = "kyverno")]
#[macro_export]
macro_rules! __needs_kyverno {
    ($set:expr) => {
        $set
    };
}

/// Generated code with a policy of Kyverno's in it stands inside this, so that one error names what is missing.
#[doc(hidden)]
#[cfg(not(feature = "kyverno"))]
#[macro_export]
macro_rules! __needs_kyverno {
    ($set:expr) => {{
        compile_error!("Kyverno's policies need the feature `kyverno` of the crate celadmit");
        $crate::PolicySet::empty()
    }};
}
