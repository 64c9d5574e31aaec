//! Objects as Kubernetes reads them: kubectl's YAML, and the schemas of built-in kinds and CRDs.

pub mod document;
pub mod schema;
mod stored;

pub use stored::stored;
