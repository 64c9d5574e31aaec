//! The third layer: what generated CEL and Rego call. That is their context, their cost and their libraries.
//!
//! It imports from `values` and `decoding`.

pub mod cel;
pub mod context;
#[cfg(feature = "crd")]
pub(crate) mod formats;
#[cfg(any(feature = "kyverno", feature = "rego"))]
mod go_time;
#[cfg(feature = "rego")]
pub mod rego;
#[cfg(any(feature = "kyverno", feature = "rego"))]
mod yaml;
