//! What validating an object's fields finds, in the form of the API server's answer.

mod cause;
mod report;

pub use cause::{Cause, CauseReason};
pub use report::{NotEvaluated, Report};
