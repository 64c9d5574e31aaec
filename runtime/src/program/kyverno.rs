//! What a policy of Kyverno's has beyond one of Kubernetes' own. It is plain data, which needs no feature.

use std::ops::Range;

use crate::values::Action;

/// What only a policy of `policies.kyverno.io` has. Only the compiler makes one.
#[derive(Clone, Debug)]
pub struct Kyverno {
    /// The namespace to which a namespaced policy is confined. It is empty for any other.
    pub namespace: &'static str,
    /// `validationActions`, each once. A mutating policy has none.
    pub actions: &'static [Action],
    /// `evaluation.admission.enabled`.
    pub admission: bool,
    /// `evaluation.background.enabled`.
    pub background: bool,
    /// `evaluation.useServerSideApply`: whether an ApplyConfiguration may replace what is atomic.
    pub replaces_atomics: bool,
    /// Whether it is a rule for pod controllers, generated from the written policy of the same name.
    pub is_generated: bool,
    /// The resources that it reads with `resource.Get` and `resource.List`, sorted.
    pub lookups: &'static [super::LookedUp],
    /// The PolicyExceptions that name it, by namespace and name.
    pub exceptions: &'static [Exception],
}

/// A PolicyException, as one of its policies has it. Only the compiler makes one.
#[derive(Clone, Debug)]
pub struct Exception {
    /// Its namespace and name, with `/` between them.
    pub name: &'static str,
    /// Where its `matchConditions` are among the policy's conditions. The policy's own come first.
    #[doc(hidden)]
    pub conditions: Range<usize>,
    /// `images`. With these or with `values` it exempts nothing itself, and the policy reads them from `exceptions`.
    pub images: &'static [&'static str],
    /// `allowedValues`.
    pub values: &'static [&'static str],
    /// Whether `reportResult` is `pass`.
    pub reports_pass: bool,
    /// Of several that apply, the one with the highest says what is reported.
    pub priority: u64,
    /// `expiresAt`, in seconds since the Unix epoch.
    pub expires: Option<i64>,
}
