//! The fourth layer: the static data that the compiler emits, and the rules, selectors and bindings in it.
//!
//! It imports from `values`, `decoding` and `languages`.

pub mod binding;
#[cfg(feature = "crd")]
pub mod crd;
mod exempt;
pub mod gatekeeper;
pub(crate) mod join;
mod kinds;
pub mod kyverno;
mod looked_up;
#[cfg(feature = "mutation")]
pub mod mutation;
mod owned;
mod policy;
#[cfg(feature = "rego")]
pub mod rego;

pub use exempt::{POLICY_RESOURCES, REVIEW_RESOURCES, Resources, SeenBy};
pub use kinds::Kind;
pub use kinds::regular_plural;
pub use looked_up::LookedUp;
pub(crate) use owned::Owned;
pub(crate) use policy::split_api_version;
pub use policy::{Embedded, Expression, Policy, Program, SMALL_INPUT, Store, Validation};
