//! The layouts of Go's package `time`, for Rego's functions and for YAML's timestamps.

pub(super) mod layout;
pub(super) mod parse;
