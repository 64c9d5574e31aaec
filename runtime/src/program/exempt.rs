//! The resources that the API server keeps from policies.

/// A group, and resources in it.
pub type Resources = (&'static str, &'static [&'static str]);

/// Policies must not lock out their own repair. One from `staticManifestsDir` is repaired on disk, and so sees these.
pub const POLICY_RESOURCES: Resources = (
    "admissionregistration.k8s.io",
    &[
        "mutatingadmissionpolicies",
        "mutatingadmissionpolicybindings",
        "validatingadmissionpolicies",
        "validatingadmissionpolicybindings",
    ],
);

/// No policy sees the reviews by which a cluster authenticates and authorizes.
pub const REVIEW_RESOURCES: [Resources; 2] = [
    ("authentication.k8s.io", &["selfsubjectreviews", "tokenreviews"]),
    (
        "authorization.k8s.io",
        &["localsubjectaccessreviews", "selfsubjectaccessreviews", "selfsubjectrulesreviews", "subjectaccessreviews"],
    ),
];

/// Which policies the API server asks about a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenBy {
    /// Any that matches it.
    All,
    /// Those from `staticManifestsDir`.
    Static,
    /// None.
    Nobody,
}

impl SeenBy {
    /// Those for a resource of a group.
    #[inline]
    pub fn of(group: &str, resource: &str) -> Self {
        let holds = |(own, resources): &Resources| *own == group && resources.contains(&resource);
        if holds(&POLICY_RESOURCES) {
            SeenBy::Static
        } else if REVIEW_RESOURCES.iter().any(holds) {
            SeenBy::Nobody
        } else {
            SeenBy::All
        }
    }

    /// Whether a policy that is static, or is not, is among them.
    #[inline]
    pub fn includes(self, is_static: bool) -> bool {
        self == SeenBy::All || (self == SeenBy::Static && is_static)
    }
}
