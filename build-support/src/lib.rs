//! The celadmit compiler, and its `build.rs` API.
//!
//! It reads admission policies, checks their CEL as the API server does and against the schemas of the kinds that they
//! match, and writes Rust for the `celadmit` runtime. Start at [`Builder`].

#![cfg_attr(docsrs, feature(doc_cfg))]

mod builder;
mod check;
mod crd;
mod diagnostic;
#[cfg_attr(not(feature = "direct"), allow(dead_code, reason = "a CRD's rules need only a part of it"))]
mod direct;
#[doc(hidden)]
pub mod driver;
mod emit;
mod functions;
#[cfg_attr(not(feature = "kyverno"), path = "kyverno/absent.rs")]
mod kyverno;
mod link;
mod load;
mod lower;
#[cfg_attr(not(feature = "mutation"), path = "mutation/absent.rs")]
mod mutation;
mod openapi_version;
mod optimise;
mod parse;
#[cfg_attr(not(feature = "rego"), path = "rego/absent.rs")]
mod rego;
mod threads;

pub use builder::{BuildError, Builder};
pub use diagnostic::{Code, Diagnostic, Severity};
