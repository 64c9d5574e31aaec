//! A schema's `pattern`, compiled on first use.

use std::sync::OnceLock;

use regex::Regex;

use crate::languages::cel::regex::compile::compile_constant;

/// All nodes of a CRD that have the same pattern share one.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub source: Box<str>,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Pattern { source: source.into(), compiled: OnceLock::new() }
    }

    /// The error is Go's text.
    #[inline]
    pub fn is_match(&self, text: &str) -> Result<bool, &str> {
        match self.compiled.get_or_init(|| compile_constant(&self.source)) {
            Ok(regex) => Ok(regex.is_match(text)),
            Err(error) => Err(error),
        }
    }
}
