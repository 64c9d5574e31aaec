//! The fifth layer: what the API server knows of a kind. That is its schema, how Go decodes it, its defaults, and what the
//! stock plugins and the storage layer do to it.
//!
//! It imports from `values`, `decoding`, `languages` and `program`.

#[cfg(feature = "crd")]
pub(crate) mod apply;
pub mod conversion;
mod decode;
pub mod defaults;
mod edit;
mod plugins;
pub mod prepare;
pub mod quantity;
pub mod stand_in;
mod types;

#[cfg(feature = "admit")]
pub(crate) use decode::from_request;
pub use decode::{Decoder, Mistyped, Mode, Path, decode};
#[cfg(feature = "admit")]
pub use decode::{Patched, after_mutation};
pub use plugins::StockPlugins;
pub use quantity::Quantity;
#[cfg(feature = "crd")]
pub use types::CustomSchemas;
pub use types::{GoType, ListKind, Node, Scalar, Shape, table};
