//! The runtime of compiled Kubernetes admission policies.
//!
//! `celadmit-macros` and `celadmit-build` compile ValidatingAdmissionPolicies to Rust, and give a [`PolicySet`]. This
//! crate does the rest of what the API server would: it decodes the request, matches policies and bindings, finds
//! params, counts cost, and words the verdict. It is synchronous and does no I/O.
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

mod admission;
mod binding;
mod cluster;
mod context;
mod convert;
mod decision;
mod decode;
mod error;
mod evaluate;
mod exempt;
mod gatekeeper;
pub mod host;
mod kinds;
mod library;
#[cfg(feature = "pod-security")]
pub mod pod_security;
mod program;
#[cfg(feature = "rego")]
#[doc(hidden)]
pub mod rego;
mod request;
mod route;
mod set;
mod special;
mod value;

pub use binding::{Action, Reason};
pub use cluster::{AccessCheck, Authorization, Cluster, Lookup, MemoryCluster, Need, Object, Params, PolicyId};
pub use context::Scratch;
pub use decision::{Decision, Violation};
pub use decode::MAX_REQUEST_BYTES;
pub use error::{Error, ErrorKind};
#[cfg(feature = "rego")]
pub use rego::RegoData;
/// Gatekeeper's constraints and the objects that Rego looks up. Without the feature `rego` there is none.
#[cfg(not(feature = "rego"))]
#[derive(Clone, Debug)]
pub enum RegoData {}
pub use request::Request;
pub use set::{Evaluator, PolicySet};

/// What only generated code and the compiler use. It changes with every release.
#[doc(hidden)]
pub mod __private {
    pub use bumpalo::Bump;

    pub use crate::binding::*;
    pub use crate::context::*;
    pub use crate::convert::normalized;
    pub use crate::decision::{Outcome as Course, RequestInfo as Subject, Step, Trace as Traced, is_plain};
    pub use crate::decode::{decode_json, decode_struct};
    pub use crate::evaluate::shapes::stored;
    pub use crate::exempt::*;
    pub use crate::program::*;
    #[cfg(feature = "rego")]
    pub use crate::rego;
    pub use crate::route::lists;
    pub use crate::value::*;

    /// Stands for the generated code while Clippy checks a crate.
    #[expect(clippy::panic, reason = "an empty set would allow everything")]
    pub fn hidden_from_clippy() -> crate::PolicySet {
        panic!("`include_policies!` holds no policies in code that Clippy compiled: use `policies!` in a build script")
    }

    /// Recognises the objects that configure Gatekeeper.
    pub mod gatekeeper {
        pub use crate::gatekeeper::*;
    }

    /// The entry points of the function table.
    pub mod library {
        pub use crate::library::*;
    }
}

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
