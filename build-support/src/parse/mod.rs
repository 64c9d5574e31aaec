//! The `parse` stage: CEL source to a syntax tree.

pub(crate) mod ast;
