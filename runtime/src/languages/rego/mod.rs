//! What compiled Rego calls.
//!
//! A function that a literal argument reduces to little is always inlined, except in a debug build, where each copy would
//! stay whole and enlarge its rule's stack frame.

mod access;
pub mod builtins;
mod code;
pub(crate) mod collect;
mod env;
mod join;
pub mod number;
mod order;
mod print;

pub use access::{Members, field, get, is_array_of, is_collection, is_object_of, is_truthy, members, members_in_order};
pub use code::{LoadedRule, RuleCode, RuleFn};
pub use collect::{Leaf, Tree, Values, agree, array, object, set};
pub use env::{Env, Target};
pub use join::Join;
pub(crate) use join::{Documents, key_hash};
pub use order::{compare, equal};
pub use print::Shown;
