//! The fifth layer: what the API server knows of a kind. That is its schema, how Go decodes it, its defaults, and what the
//! stock plugins and the storage layer do to it.
//!
//! It imports from `values`, `decoding`, `languages` and `program`.

pub mod conversion;
pub mod defaults;
mod plugins;

pub use plugins::StockPlugins;
