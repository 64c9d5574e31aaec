//! The outcome of a request.

mod recorder;
mod response;
mod trace;

use std::fmt;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

pub(crate) use recorder::{Failure, Recorder};
pub use response::is_plain;
pub(crate) use response::{GoJson, write_refusal};
pub use trace::{Outcome, Step, Trace};

use crate::admission::Admission;
use crate::binding::{Action, Reason};
#[cfg(feature = "pod-security")]
use crate::pod_security::Details;

/// The verdict on a request, with every violation.
///
/// From an [`Evaluator`](crate::Evaluator) it borrows the scratch; from a [`PolicySet`](crate::PolicySet) it is
/// `Decision<'static>` and owns its text.
#[must_use = "a denial is no `Err`: ask `allowed()`, or write the answer"]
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
pub(crate) struct Findings<'a> {
    api_version: &'a str,
    uid: &'a str,
    cost: u64,
    trace: &'a [Trace<'a>],
    subject: Option<&'a Admission<'a>>,
    #[cfg(feature = "pod-security")]
    pod_security: Option<&'a Details<'a>>,
    violations: &'a [Violation<'a>],
    annotations: &'a [(&'a str, &'a str)],
}

/// One failure of one policy under one binding, and one action that follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation<'a> {
    /// The policy's or the template's name, `PodSecurity`, or `kubernetes.admission` for OPA's rules.
    pub policy: &'a str,
    /// The binding's or the constraint's name; `None` if the policy itself is misconfigured, or is one that takes no binding.
    pub binding: Option<&'a str>,
    /// The expression that failed; `None` if none is to blame, as when params are missing.
    pub expression: Option<&'a str>,
    /// The policy's message, or the error.
    pub message: &'a str,
    /// What follows from it. A binding with two actions gives two violations.
    pub action: Action,
    /// The reason that a denial gives.
    pub reason: Reason,
    /// Whether evaluation failed, as opposed to an expression being false.
    pub is_error: bool,
    /// Whether the client is warned. The API server merges equal warnings, and drops one with a control character.
    pub(crate) warns: bool,
    /// Whether JSON can hold the message as it is.
    pub(crate) plain: bool,
    pub(crate) voice: Voice,
}

/// Whose wording a violation has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "features construct the others")]
pub(crate) enum Voice {
    /// That of a ValidatingAdmissionPolicy.
    Policy,
    /// The message alone.
    Bare,
    /// Gatekeeper's: the constraint in brackets, and in a denial a line for each violation.
    Constraint,
    /// OPA's: in a denial, all messages with commas between them.
    Rules,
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

impl Violation<'_> {
    /// Writes what the API server puts before the message.
    #[inline(always)]
    fn introduce(&self, mut write: impl FnMut(&str)) {
        if self.voice != Voice::Policy {
            if let (Voice::Constraint, Some(name)) = (self.voice, self.binding) {
                ["[", name, "] "].into_iter().for_each(write);
            }
            return;
        }
        let denies = self.action == Action::Deny;
        if denies {
            write("ValidatingAdmissionPolicy '")
        } else {
            write("Validation failed for ValidatingAdmissionPolicy '")
        }
        write(self.policy);
        if let Some(binding) = self.binding {
            write("' with binding '");
            write(binding);
        }
        if denies { write("' denied request: ") } else { write("': ") }
    }
}

/// The API server's own words for it.
impl fmt::Display for Violation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = Ok(());
        self.introduce(|piece| written = written.and_then(|()| out.write_str(piece)));
        written.and_then(|()| out.write_str(self.message))
    }
}

impl<'a> Decision<'a> {
    pub(crate) fn borrowing(findings: &'a Findings<'a>) -> Self {
        Decision(Held::Borrowed(findings))
    }

    fn findings(&self) -> &Findings<'_> {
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
    /// Gatekeeper's constraints and OPA's rules come last, and a denial by them reports all of their violations.
    #[must_use]
    pub fn denial(&self) -> Option<&Violation<'_>> {
        self.violations().iter().find(|violation| violation.action == Action::Deny)
    }

    /// Every violation, by policy and binding name. Those of constraints follow, by `enforcementAction` and message.
    #[must_use]
    pub fn violations(&self) -> &[Violation<'_>] {
        self.findings().violations
    }

    /// The warnings that the client sees. Each displays as its whole text.
    pub fn warnings(&self) -> impl Iterator<Item = &Violation<'_>> {
        self.violations().iter().filter(|violation| violation.warns)
    }

    /// The audit annotations, under the API server's own keys.
    pub fn audit_annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.findings().annotations.iter().copied()
    }

    /// The cost of all expressions that were run, in the API server's units.
    pub fn cost(&self) -> u64 {
        self.findings().cost
    }

    /// What became of each policy that has a rule for the resource, if the evaluator was `traced`. An owned copy has none.
    pub fn trace(&self) -> &[Trace<'_>] {
        self.findings().trace
    }

    /// What Pod Security did, if it saw the request. An owned copy has none.
    #[cfg(feature = "pod-security")]
    pub fn pod_security(&self) -> Details<'_> {
        self.findings().pod_security.copied().unwrap_or_default()
    }

    /// What the request was about. An owned copy has none.
    pub fn request_info(&self) -> Option<RequestInfo<'_>> {
        self.findings().subject.map(|admission| RequestInfo {
            uid: admission.uid,
            operation: admission.operation.as_str(),
            group: admission.request_resource.group,
            resource: admission.request_resource.name,
            subresource: admission.subresource,
            namespace: admission.namespace,
            name: admission.name,
            dry_run: admission.dry_run,
        })
    }

    /// Appends the answering AdmissionReview, as one line of JSON with no line end.
    ///
    /// Audit annotations have the keys that the API server's own policies give them. A webhook must answer with
    /// [`Decision::write_webhook_review`] instead, since the API server drops such keys from a webhook.
    pub fn write_review(&self, out: &mut Vec<u8>) {
        response::write_review(self, response::own_key, out);
    }

    /// Like [`Decision::write_review`], for a webhook. The API server puts the webhook's name and `/` before each audit
    /// annotation's key, and drops it unless the result is a qualified name. So `/` becomes `_`, and a key longer than
    /// 63 characters ends in a hash instead of its rest.
    pub fn write_webhook_review(&self, out: &mut Vec<u8>) {
        response::write_review(self, response::webhook_key, out);
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Decision<'static> {
        let from = self.findings();
        Decision(Held::Owned(OwnedFindings::new(MutBorrow::new(Bump::new()), |arena| {
            from.copy_into(arena.borrow_mut())
        })))
    }
}

impl Findings<'_> {
    fn copy_into<'b>(&self, arena: &'b Bump) -> Findings<'b> {
        let text = |text: &str| -> &'b str { arena.alloc_str(text) };
        let violation = |of: &Violation<'_>| -> Violation<'b> {
            let Violation { action, reason, is_error, warns, plain, voice, .. } = *of;
            let (policy, message) = (text(of.policy), text(of.message));
            let (binding, expression): (Option<&'b str>, Option<&'b str>) =
                (of.binding.map(text), of.expression.map(text));
            Violation { policy, binding, expression, message, action, reason, is_error, warns, plain, voice }
        };
        Findings {
            api_version: text(self.api_version),
            uid: text(self.uid),
            cost: self.cost,
            trace: &[],
            subject: None,
            #[cfg(feature = "pod-security")]
            pod_security: None,
            violations: arena.alloc_slice_fill_iter(self.violations.iter().map(violation)),
            annotations: arena
                .alloc_slice_fill_iter(self.annotations.iter().map(|(key, value)| (text(key), text(value)))),
        }
    }
}

impl fmt::Debug for Decision<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Decision")
            .field("allowed", &self.allowed())
            .field("violations", &self.violations())
            .field("audit_annotations", &self.findings().annotations)
            .finish()
    }
}
