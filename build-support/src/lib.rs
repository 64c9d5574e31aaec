//! The celadmit compiler, and its `build.rs` API.

mod functions;
mod load;
mod parse;
mod check;
mod diagnostic;

pub use diagnostic::{Code, Diagnostic, Severity};
