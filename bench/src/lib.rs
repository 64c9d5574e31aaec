//! The workload that every benchmark runs, and the way in which they are timed.

pub mod timing;
pub mod workload;
