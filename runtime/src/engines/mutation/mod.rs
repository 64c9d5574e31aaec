//! MutatingAdmissionPolicy.

mod diff;
mod json_patch;

/// How deep an object may nest. Patches, merges and the diff recurse along it.
const MAX_DEPTH: usize = 256;
