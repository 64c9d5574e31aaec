//! The schemas of built-in kinds, as text tables that are read on first use, and one view of them and of CRDs' schemas.

#[cfg(feature = "crd")]
mod custom;
mod go_type;
mod marks;
mod node;
pub mod table;

#[cfg(feature = "crd")]
pub use custom::CustomSchemas;
pub use go_type::GoType;
pub(crate) use go_type::{GoField, Struct};
pub(crate) use marks::{Empty, words_of};
pub(super) use node::Place;
pub use node::{ListKind, Node, Scalar, Shape};
