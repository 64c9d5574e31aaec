//! Generated code in a crate that renames `celadmit` and forbids lints. That it builds, also under Clippy, is the test.

#![forbid(warnings, unsafe_code, unused, nonstandard_style, rust_2018_idioms)]
#![forbid(dead_code, non_upper_case_globals, unreachable_pub, unused_must_use, unused_qualifications, unused_results)]
#![forbid(clippy::all, clippy::pedantic, clippy::nursery)]
#![forbid(clippy::arithmetic_side_effects, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

use admission_runtime::PolicySet;

/// The folder `policies`, by the build script and by the macro.
#[must_use]
pub fn sets() -> [PolicySet; 2] {
    [
        admission_runtime::include_policies!(),
        celadmit_macros::policies!("policies", allow = ["all"], validate_crds = true),
    ]
}

/// The CRD that the build script left in `OUT_DIR`.
#[must_use]
pub fn generated() -> PolicySet {
    celadmit_macros::policies!(concat!(env!("OUT_DIR"), "/crd.yaml"), allow = ["all"], validate_crds = true)
}

/// A policy whose YAML is indented with the code around it.
#[must_use]
pub fn inline() -> PolicySet {
    celadmit_macros::policies!(
        yaml = "
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: inline}
        spec:
          matchConstraints:
            resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
          validations: [{expression: 'false', message: indented}]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: inline}
        spec: {policyName: inline, validationActions: [Deny]}
        "
    )
}
