//! Objects as Kubernetes reads them: kubectl's YAML, the schemas of built-in kinds and CRDs, and defaulting.

pub mod admit;
pub mod document;
pub mod escape;
pub mod schema;

pub use admit::stored;
