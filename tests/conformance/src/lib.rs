//! The compiled policies of the corpora beside this crate.

// Generated code raises no lint and allows none.
#![forbid(dead_code, unused_must_use, unused_variables, clippy::unwrap_used)]
#![deny(unused, nonstandard_style, rust_2018_idioms, unreachable_pub, unused_qualifications)]

use celadmit::PolicySet;

/// The CEL libraries, and dynamic typing.
pub fn language() -> PolicySet {
    celadmit::include_policies!("language")
}

/// The features of policies and bindings, and cost.
pub fn semantics() -> PolicySet {
    celadmit::include_policies!("semantics")
}

/// A sample of the random expressions, some with their cost pinned to the unit.
pub fn random() -> PolicySet {
    celadmit::include_policies!("random")
}

/// Stock roles, Events, Go's panics, and params of built-in kinds.
pub fn corners() -> PolicySet {
    celadmit::include_policies!("corners")
}

/// Rules and params that name another version than the object's.
pub fn conversion() -> PolicySet {
    celadmit::include_policies!("conversion")
}
