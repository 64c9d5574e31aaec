//! Gives names their meaning: gathers definitions into rules, and tells variables from rules, imports and built-ins.

mod names;
mod rules;
mod scopes;

pub(super) use names::{Resolved, resolve};
pub(super) use rules::{Node, RuleKind, Rules};
pub(super) use scopes::Local;
