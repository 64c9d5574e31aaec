//! What a policy of Kyverno's has beyond one of Kubernetes' own. It is plain data, which needs no feature.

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
    /// Whether it is a rule for pod controllers, generated from the written policy of the same name.
    pub is_generated: bool,
    /// The resources that it reads with `resource.Get` and `resource.List`, sorted.
    pub lookups: &'static [super::LookedUp],
}
