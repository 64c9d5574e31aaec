//! What a handler answers.

/// Whether a request may go on, and what its sender is warned of.
///
/// ```
/// use celadmit_app::Verdict;
///
/// let verdict: Verdict = Verdict::allow().warn("the label `team` will be required from May");
/// assert!(verdict.is_allowed());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Verdict {
    pub(super) denial: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Verdict {
    /// Lets the request go on.
    pub fn allow() -> Self {
        Verdict { denial: None, warnings: Vec::new() }
    }

    /// Refuses the request as forbidden, with a message for its sender.
    pub fn deny(message: impl Into<String>) -> Self {
        Verdict { denial: Some(message.into()), warnings: Vec::new() }
    }

    /// Adds a warning, which the sender gets whether or not the request is allowed.
    pub fn warn(mut self, message: impl Into<String>) -> Self {
        self.warnings.push(message.into());
        self
    }

    /// A mutating handler's answer, with the object as it should be. A denial changes nothing.
    pub fn with_object<K>(self, object: K) -> Mutation<K> {
        Mutation { verdict: self, object: Some(object) }
    }

    /// Whether it lets the request go on.
    pub fn is_allowed(&self) -> bool {
        self.denial.is_none()
    }
}

/// A mutating handler's answer: [`Verdict::with_object`], or `verdict.into()` to change nothing.
///
/// ```
/// use celadmit_app::{Handler, Request, Verdict};
/// use k8s_openapi::api::core::v1::Pod;
///
/// let handler = Handler::mutating("label-team", async |request: Request<Pod>| {
///     let Some(mut pod) = request.object().cloned() else { return Verdict::allow().into() };
///     pod.metadata.labels.get_or_insert_default().insert("team".into(), request.namespace().into());
///     Verdict::allow().with_object(pod)
/// });
/// ```
#[must_use]
pub struct Mutation<K> {
    pub(super) verdict: Verdict,
    pub(super) object: Option<K>,
}

impl<K> From<Verdict> for Mutation<K> {
    fn from(verdict: Verdict) -> Self {
        Mutation { verdict, object: None }
    }
}
