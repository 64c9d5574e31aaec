//! The fifth layer: the `Cluster` trait, its form in memory, and conversion between the versions of a kind.
//!
//! It imports from `values`, `decoding`, `languages` and `program`.

mod cluster;
pub(crate) mod convert;
mod memory;
mod object;

mod pods;
mod prune;
mod rbac;
#[cfg_attr(not(feature = "rego"), path = "no_rego.rs")]
pub(crate) mod rego;
mod retention;
pub(crate) mod schedule;
mod stored;
mod versions;

use crate::program::Owned;
pub use cluster::{Cluster, PolicyId};
pub use memory::MemoryCluster;
pub(crate) use object::{Identity, Param};
pub use object::{Object, Params};
use prune::pruned;
pub(crate) use retention::Retention;
pub use stored::stored;
pub(crate) use stored::stored_namespace;
