//! The table of CEL functions, one file for each library.

mod overload;
mod types;

pub(crate) use overload::{Cost, Entry, Overload};
pub(crate) use types::Type;
