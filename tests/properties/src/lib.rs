//! Random policies, compiled, for the property tests beside them.

// Generated code raises no lint and allows none.
#![forbid(dead_code, unused_must_use, unused_variables, clippy::unwrap_used)]
#![deny(unused, nonstandard_style, rust_2018_idioms, unreachable_pub, unused_qualifications)]

use celadmit::PolicySet;

/// Policies named `random-N`, each for the resource of its name, and those of the typed-structs example.
pub fn policies() -> PolicySet {
    celadmit::include_policies!()
}
