//! Objects as Kubernetes reads them: kubectl's YAML, the schemas of built-in kinds and CRDs, defaulting and validation.

pub mod admit;
pub mod document;
pub mod escape;
pub mod schema;
pub mod validate;

pub use admit::stored;
