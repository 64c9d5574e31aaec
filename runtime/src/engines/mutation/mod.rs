//! MutatingAdmissionPolicy.

mod diff;
mod json_patch;
