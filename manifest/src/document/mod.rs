//! Reads YAML and JSON as kubectl does.

mod source;

use std::ops::Range;
use std::sync::Arc;

pub use source::SourceFile;

/// One object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The object.
    pub value: serde_json::Value,
    /// Its file.
    pub file: Arc<SourceFile>,
    /// Its first line.
    pub line: usize,
    /// Where its fields stand.
    pub origin: Origin,
}

/// Where an object stands.
#[derive(Clone, Debug)]
pub struct Origin(Arc<SourceFile>, Range<usize>);

impl Origin {
    /// The file.
    pub fn file(&self) -> &Arc<SourceFile> { &self.0 }
    /// The key.
    pub fn key_range(&self, _field: &str) -> Range<usize> { self.1.clone() }
    /// The value.
    pub fn value_range(&self, _field: &str) -> Range<usize> { self.1.clone() }
    /// Part of a string.
    pub fn range_in_string(&self, _field: &str, _range: Range<usize>) -> Range<usize> { self.1.clone() }
}
