//! The celadmit compiler, and its `build.rs` API.

mod functions;
mod parse;
mod check;
