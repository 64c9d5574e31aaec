//! The last layer: the public entry points, the router, the order of the engines, and the answer.
//!
//! It imports from every other layer.

#[cfg(feature = "admit")]
mod admit;
#[cfg(all(feature = "crd", feature = "defaults"))]
pub(crate) mod apply;
#[cfg(feature = "crd")]
mod crd;
mod decision;
mod denied;
mod engines;
mod evaluator;
mod join;
#[cfg(feature = "mutation")]
mod mutate;
#[cfg(feature = "mutation")]
mod mutated;
#[cfg(feature = "pod-security")]
mod pod_security;
#[cfg(feature = "rego")]
mod rego;
mod request;
mod resource;
mod response;
mod router;
mod serialize;
mod set;

#[cfg(feature = "admit")]
pub use admit::{Admitted, Refusal};
#[cfg(feature = "crd")]
pub use crd::Definition;
pub use decision::{Decision, RequestInfo};
pub use denied::Denied;
pub use evaluator::Evaluator;
#[cfg(feature = "mutation")]
pub use mutated::Mutated;
pub use request::Request;
pub use request::owned::OwnedRequest;
pub use set::PolicySet;
