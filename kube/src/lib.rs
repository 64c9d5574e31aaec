//! Compiled Kubernetes admission policies for programs that use kube-rs.
//!
//! | to | use |
//! |---|---|
//! | follow a cluster's params, namespaces and bindings, and decide against them | `Live` |
//! | be a webhook in your own server | `Live::validating_service`, `Live::mutating_service` |
//! | answer kube's `AdmissionRequest` in a handler of your own | `Live::review_request`, or with no cluster `AdmissionExt` |
//! | learn the RBAC that the policies need | `LiveBuilder::permissions` |
//!
//! | feature | adds |
//! |---|---|
//! | `live` (default) | `Live` and `Webhook`, on any tokio runtime. It implies `types`. |
//! | `types` | `AdmissionExt`, with no client |
//! | `admit` | `Live::admit` |
//! | `kyverno` | Kyverno's CEL policies |
//! | `mutation` | MutatingAdmissionPolicies. It implies `admit`. |
//! | `rego` | Gatekeeper's templates and OPA's rules |
//!
//! Your program picks kube's TLS stack and k8s-openapi's Kubernetes version.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "types")]
mod admission;
#[cfg(feature = "live")]
#[doc(hidden)]
pub mod host;
#[cfg(feature = "live")]
mod live;
#[cfg(feature = "types")]
mod response;
#[cfg(feature = "live")]
mod webhook;

#[cfg(feature = "types")]
pub use admission::AdmissionExt;
#[cfg(feature = "live")]
pub use live::{Error, Live, LiveBuilder};
#[cfg(feature = "live")]
pub use webhook::service::Webhook;
