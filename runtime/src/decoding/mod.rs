//! The second layer: requests and objects, from JSON or from structs, into the arena. Only what a plan names is kept.
//!
//! It imports from `values`.

mod json;
mod per_route;
mod plan;
mod reads;
mod review;
mod review_struct;
mod scanner;
mod serializer;
#[cfg(test)]
mod tests;

pub use json::decode_json;
pub(crate) use json::{decode_planned, decode_within};
pub(crate) use per_route::{PerRoute, RouteId};
use plan::Named;
pub(crate) use plan::{Plan, RequestPlan, RequestReads, StateReads};
pub(crate) use reads::parts;
pub use reads::{Reads, reads_under};
pub(crate) use review::{Planner, decode_review, object_text};
pub(crate) use review_struct::decode_review_struct;
pub use serializer::decode_struct;
pub(crate) use serializer::serialize;

/// The largest request or object that is read: 16 MiB.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The deepest nesting that is read, which is also Go's limit.
const MAX_DEPTH: usize = 10_000;
