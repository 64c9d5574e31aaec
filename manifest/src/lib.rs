//! Objects as Kubernetes reads them: kubectl's YAML, the schemas of built-in kinds and CRDs, defaulting and validation.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg_attr(not(feature = "validate"), allow(dead_code, unused_imports, reason = "it keeps some facts for `validate`"))]
pub mod admit;
pub mod document;
pub mod escape;
pub mod schema;
#[cfg(feature = "validate")]
pub mod validate;

pub use admit::stored;
