//! The two stages of admission, each with its own policies, path and webhook configuration.

use celadmit::PolicySet;
use celadmit::host::Policy;

/// A stage of admission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// ValidatingAdmissionPolicies, Pod Security and Rego.
    Validating,
    /// MutatingAdmissionPolicies.
    Mutating,
}

impl Stage {
    /// Each stage.
    pub const BOTH: [Stage; 2] = [Stage::Validating, Stage::Mutating];

    /// The path at and below which its policies answer.
    pub fn root(self) -> &'static str {
        match self {
            Stage::Validating => "/validate",
            Stage::Mutating => "/mutate",
        }
    }

    /// Its ValidatingAdmissionPolicies or MutatingAdmissionPolicies.
    pub fn policies(self, set: &PolicySet) -> Vec<&'static Policy> {
        match self {
            Stage::Validating => set.program().policies.to_vec(),
            #[cfg(feature = "mutation")]
            Stage::Mutating => set.mutating_policies().iter().map(|mutating| &mutating.policy).collect(),
            #[cfg(not(feature = "mutation"))]
            Stage::Mutating => Vec::new(),
        }
    }
}
