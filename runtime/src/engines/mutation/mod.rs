//! MutatingAdmissionPolicy.

mod apply;
mod diff;
mod initializer;
mod json_patch;
mod origins;

/// How deep an object may nest. Patches, merges and the diff recurse along it.
const MAX_DEPTH: usize = 256;
