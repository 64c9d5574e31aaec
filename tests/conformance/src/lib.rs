//! The compiled policies of the corpora beside this crate.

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
