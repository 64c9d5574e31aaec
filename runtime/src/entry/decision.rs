//! The outcome of a request.

use std::fmt;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::engines::PodSecurityDetails;
use super::{Denied, response};
use crate::engines::{Recorded, Trace, Violation, Wording};
use crate::values::{Action, Admission, Evidence};

/// The verdict on a request, with every violation.
///
/// From an [`Evaluator`](crate::Evaluator) it borrows the scratch; from a [`PolicySet`](crate::PolicySet) it is
/// `Decision<'static>` and owns its text.
///
/// It displays as the API server's message for a denial, or as `allowed` with any warnings. It serializes as `allowed`,
/// `code`, `reason`, `message`, `violations`, `warnings` and `auditAnnotations`.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// # let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// let decision = policies.validate(&celadmit::Request::create(&pod))?;
/// for violation in decision.violations() {
///     println!("{}: {}", violation.action, violation.message);
/// }
/// let mut answer = Vec::new();
/// decision.write_webhook_review(&mut answer);
/// assert!(answer.ends_with(br#""allowed":true}}"#));
/// # Ok::<(), celadmit::Error>(())
/// ```
#[must_use = "a denial is no `Err`: call `into_result()`, ask `allowed()`, or write the answer"]
pub struct Decision<'a>(Held<'a>);

enum Held<'a> {
    Borrowed(&'a Findings<'a>),
    Owned(OwnedFindings),
}

self_cell!(
    struct OwnedFindings {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Findings,
    }
);

#[derive(Clone, Copy, Debug)]
pub(super) struct Findings<'a> {
    pub recorded: Recorded<'a>,
    pub pod_security: Option<&'a PodSecurityDetails<'a>>,
}

/// What a request is about, with nothing of its objects.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are an AdmissionRequest's fields")]
pub struct RequestInfo<'a> {
    pub uid: &'a str,
    pub operation: &'static str,
    pub group: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub dry_run: bool,
}

impl<'a> RequestInfo<'a> {
    pub(super) fn of(admission: &Admission<'a>) -> Self {
        RequestInfo {
            uid: admission.uid,
            operation: admission.operation.as_str(),
            group: admission.request_resource.group,
            resource: admission.request_resource.name,
            subresource: admission.subresource,
            namespace: admission.namespace,
            name: admission.name,
            dry_run: admission.dry_run,
        }
    }
}

impl<'a> Decision<'a> {
    pub(super) fn borrowing(findings: &'a Findings<'a>) -> Self {
        Decision(Held::Borrowed(findings))
    }

    pub(super) fn findings(&self) -> &Findings<'_> {
        match &self.0 {
            Held::Borrowed(findings) => findings,
            Held::Owned(owned) => owned.borrow_dependent(),
        }
    }

    /// Whether the request may go on.
    #[must_use]
    pub fn allowed(&self) -> bool {
        self.denial().is_none()
    }

    /// The violation that a denial reports: the first by policy and binding name. The API server picks one at random.
    ///
    /// Kyverno's policies come next, and Gatekeeper's constraints and OPA's rules last. A denial by either of those reports
    /// all of their violations.
    #[must_use]
    pub fn denial(&self) -> Option<&Violation<'_>> {
        self.violations().iter().find(|violation| violation.action == Action::Deny)
    }

    /// The denials that the message lists after the first, each with the text that stands before it.
    pub(super) fn further_denials(&self) -> impl Iterator<Item = (&'static str, &Violation<'_>)> {
        let first = self.denial().map(|first| first.wording);
        let lists_all = matches!(first, Some(Wording::Constraint | Wording::Rules | Wording::Kyverno));
        let listed = if lists_all { self.violations() } else { &[] };
        let is_listed = move |wording| (wording == Wording::Kyverno) == (first == Some(Wording::Kyverno));
        let denials = listed.iter().filter(move |it| it.action == Action::Deny && is_listed(it.wording));
        let separator = |earlier: &Violation<'_>| match earlier.wording {
            Wording::Rules => ", ",
            Wording::Kyverno => "; ",
            _ => "\n",
        };
        (denials.clone().zip(denials.skip(1))).map(move |(earlier, denial)| (separator(earlier), denial))
    }

    /// Makes a denial an error, for `?`. A decision that allows comes back as it is, with its warnings.
    ///
    /// ```
    /// # let policies = celadmit::PolicySet::empty();
    /// # let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
    /// let decision = policies.validate(&celadmit::Request::create(&pod))?.into_result()?;
    /// assert_eq!(decision.to_string(), "allowed");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the request is denied.
    pub fn into_result(self) -> Result<Self, Denied> {
        match self.denial().map(|denial| denial.reason) {
            None => Ok(self),
            Some(reason) => Err(Denied::new(reason.code(), reason.as_str(), &self.to_string(), self.violations())),
        }
    }

    /// Every violation, by policy and binding name. Those of Kyverno's policies follow, and then those of constraints,
    /// by `enforcementAction` and message.
    #[must_use]
    pub fn violations(&self) -> &[Violation<'_>] {
        self.findings().recorded.violations
    }

    /// The warnings that the client sees. Each displays as its whole text.
    pub fn warnings(&self) -> impl Iterator<Item = &Violation<'_>> {
        self.violations().iter().filter(|violation| violation.warns)
    }

    /// The audit annotations, under the API server's own keys.
    pub fn audit_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.findings().recorded.annotations.iter().copied()
    }

    /// The cost of all expressions that were run, in the API server's units.
    pub fn cost(&self) -> u64 {
        self.findings().recorded.cost
    }

    /// What became of each policy that has a rule for the resource, if the evaluator was `traced`. An owned copy has none.
    pub fn trace(&self) -> &[Trace<'_>] {
        self.findings().recorded.trace
    }

    /// Why the violation at this position of [`Decision::violations`] came about, if the evaluator was `explained` and
    /// the policy can tell. An owned copy has none.
    pub fn evidence(&self, position: usize) -> Option<&Evidence<'_>> {
        let known = self.findings().recorded.evidence;
        known.binary_search_by_key(&position, |entry| entry.0).ok().map(|at| known[at].1)
    }

    /// What the request was about. An owned copy has none.
    pub fn request_info(&self) -> Option<RequestInfo<'_>> {
        self.findings().recorded.admission.map(RequestInfo::of)
    }

    /// Appends the answering AdmissionReview, as one line of JSON with no line end.
    ///
    /// Audit annotations have the keys that the API server's own policies give them. A webhook must answer with
    /// [`Decision::write_webhook_review`] instead, since the API server drops such keys from a webhook.
    pub fn write_review(&self, out: &mut Vec<u8>) {
        response::write_review(self, response::ALLOWED, response::own_key, out);
    }

    /// Like [`Decision::write_review`], for a webhook. The API server puts the webhook's name and `/` before each audit
    /// annotation's key, and drops it unless the result is a qualified name. So `/` becomes `_`, and a key longer than
    /// 63 characters ends in a hash instead of its rest. An answer that allows has an empty `status`, which kube-rs needs.
    pub fn write_webhook_review(&self, out: &mut Vec<u8>) {
        response::write_review(self, response::ALLOWED_BY_WEBHOOK, response::webhook_key, out);
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Decision<'static> {
        match self.0 {
            Held::Borrowed(_) => self.copied(),
            Held::Owned(owned) => Decision(Held::Owned(owned)),
        }
    }

    fn copied(&self) -> Decision<'static> {
        let from = &self.findings().recorded;
        Decision(Held::Owned(OwnedFindings::new(MutBorrow::new(Bump::new()), |arena| Findings {
            recorded: from.copy_into(arena.borrow_mut()),
            pod_security: None,
        })))
    }
}

impl Clone for Decision<'_> {
    fn clone(&self) -> Self {
        match self.0 {
            Held::Borrowed(findings) => Decision::borrowing(findings),
            Held::Owned(_) => self.copied(),
        }
    }
}

impl fmt::Display for Decision<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(denial) = self.denial() {
            write!(out, "{denial}")?;
            return self.further_denials().try_for_each(|(separator, further)| write!(out, "{separator}{further}"));
        }
        out.write_str("allowed")?;
        (self.warnings().enumerate())
            .try_for_each(|(at, warning)| write!(out, "{}{warning}", if at == 0 { ", with warnings: " } else { "; " }))
    }
}

impl fmt::Debug for Decision<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Decision")
            .field("allowed", &self.allowed())
            .field("violations", &self.violations())
            .field("audit_annotations", &self.findings().recorded.annotations)
            .finish()
    }
}
