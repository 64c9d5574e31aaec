//! A CustomResourceDefinition: its schema is data, read once from its JSON, and its rules are code.

mod compiled;
mod definition;
mod pattern;
mod read;
mod schema;
mod view;

pub use compiled::{CompiledCrd, CompiledRule};
pub(crate) use definition::{Crd, Version};
pub(crate) use schema::{Additional, Junctors, ListType, Rule, Schema, Type};
