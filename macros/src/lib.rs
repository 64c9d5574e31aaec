//! The [`policies!`] macro, which compiles Kubernetes admission policies into the crate that calls it.

mod arguments;
mod expansion;
mod path;

use std::sync::{Mutex, PoisonError};

use proc_macro::TokenStream;

/// Expansion switches `proc-macro2`'s mode for the whole process, and an editor may expand on several threads.
static EXPANDING: Mutex<()> = Mutex::new(());

/// Compiles ValidatingAdmissionPolicies, with their bindings and params, to a `celadmit::PolicySet`. With the feature
/// `mutation`, here and in `celadmit`, it takes MutatingAdmissionPolicies too, and with `kyverno`, Kyverno's CEL policies.
///
/// | argument | meaning |
/// |---|---|
/// | `"path"` | A YAML or JSON file, or a folder of them, relative to the crate's `Cargo.toml`. Repeatable. |
/// | `concat!(env!("OUT_DIR"), "/crd.json")` | A path made by `concat!` and `env!`, as for a CRD that the build script wrote. A policy that no longer matches a CRD in `OUT_DIR` is an error. |
/// | `yaml = "..."` | Inline YAML, which may be indented as a whole. Repeatable. |
/// | `kubernetes = "1.34"` | The version whose schemas and CEL library apply. |
/// | `allow = ["code", ...]` | Diagnostics to turn off, or `"all"`. |
/// | `deny = ["code", ...]` | Diagnostics to make errors, or `"warnings"`. |
/// | `validate_crds = true` | Also compiles the rules of the CRDs, for `PolicySet::validate_custom`. It needs the feature `crd` of `celadmit`. |
///
/// A mistake in a policy is a compile error, and a warning appears as a `deprecated` note. Editing a file rebuilds the
/// crate, but adding one to a folder does not: stable Rust gives a macro no way to watch a folder. Use
/// `celadmit-build` where files come and go.
///
/// ```
/// let policies: celadmit::PolicySet = celadmit_macros::policies!(yaml = r#"
/// apiVersion: admissionregistration.k8s.io/v1
/// kind: ValidatingAdmissionPolicy
/// metadata: {name: few-replicas}
/// spec:
///   matchConstraints:
///     resourceRules:
///       - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
///   validations:
///     - expression: object.spec.replicas <= 5
/// ---
/// apiVersion: admissionregistration.k8s.io/v1
/// kind: ValidatingAdmissionPolicyBinding
/// metadata: {name: few-replicas}
/// spec: {policyName: few-replicas, validationActions: [Deny]}
/// "#);
/// assert!(policies.review(b"not a review").is_err());
/// ```
#[proc_macro]
pub fn policies(input: TokenStream) -> TokenStream {
    let _turn = EXPANDING.lock().unwrap_or_else(PoisonError::into_inner);
    syn::parse(input).map_or_else(expansion::failed, expansion::expand).into()
}
