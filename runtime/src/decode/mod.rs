//! Requests and objects, from JSON or from structs, into the arena. Only what a read plan names is kept.

mod json;
mod plan;
mod prune;
mod review;
mod scanner;
mod serializer;
#[cfg(test)]
mod tests;

pub use json::decode_json;
#[cfg(feature = "pod-security")]
pub(crate) use json::decode_planned;
use plan::Named;
pub(crate) use plan::{Plan, RequestPlan, Wants};
pub(crate) use prune::pruned;
pub(crate) use review::decode_review;
pub use serializer::decode_struct;
pub(crate) use serializer::serialize;

/// The largest request or object that is read: 16 MiB.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The deepest nesting that is read, which is also Go's limit.
const MAX_DEPTH: usize = 10_000;
