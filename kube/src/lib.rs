//! Compiled Kubernetes admission policies for programs that use kube-rs.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "types")]
mod admission;
#[cfg(feature = "types")]
mod response;

#[cfg(feature = "types")]
pub use admission::AdmissionExt;
