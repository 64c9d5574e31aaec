//! Random policies, compiled, for the property tests beside them.

use celadmit::PolicySet;

/// Policies named `random-N`, each for the resource of its name, and those of the typed-structs example.
pub fn policies() -> PolicySet {
    celadmit::include_policies!()
}
