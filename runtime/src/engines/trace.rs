//! Why each policy did or did not apply, and what each validation gave. It is recorded only on request.

use bumpalo::Bump;

use super::Failure;
use crate::program::{Policy, Validation};
use crate::values::Evidence;

/// It begins the reason for a skip that an exception grants.
pub(super) const EXCEPTED: &str = "the exception ";

/// What became of one policy, under one binding and param where it came that far.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trace<'a> {
    /// The policy's name.
    pub policy: &'static str,
    /// The binding's name.
    pub binding: Option<&'a str>,
    /// What happened.
    pub outcome: Outcome<'a>,
    /// The namespace of one of Kyverno's namespaced policies. It is empty for any other.
    pub namespace: &'static str,
    pub(crate) result: Option<KyvernoResult>,
}

/// What Kyverno's reports say of a policy that matched, whatever its `validationActions` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KyvernoResult {
    /// Every validation holds, or an exception with `reportResult: pass` applies.
    Pass,
    /// A validation is false.
    Fail,
    /// An expression has an error.
    Error,
    /// A match condition is false, or an exception applies.
    Skip,
}

impl<'a> Trace<'a> {
    /// For a host that reports on a policy which evaluation never reached.
    pub fn new(policy: &'static str, binding: Option<&'a str>, outcome: Outcome<'a>) -> Self {
        Trace { policy, binding, outcome, namespace: "", result: None }
    }

    /// `None` unless the policy is Kyverno's and its `matchConstraints` match.
    pub fn kyverno_result(&self) -> Option<KyvernoResult> {
        self.result
    }

    /// Whether one of Kyverno's exceptions took the request out of the policy. The outcome then names it.
    pub fn is_excepted(&self) -> bool {
        self.result.is_some() && matches!(self.outcome, Outcome::Skipped(why) if why.starts_with(EXCEPTED))
    }
}

/// How far a policy came.
#[derive(Clone, Copy, Debug)]
pub enum Outcome<'a> {
    /// It does not apply, for this reason.
    Skipped(&'a str),
    /// This error kept its validations from giving results. `failurePolicy` may have ignored it.
    Stopped(&'a str),
    /// Its validations ran. Those of a Kyverno policy end with the first that does not pass.
    Ran(&'a [Step<'a>]),
}

/// The result of one validation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// Its expression.
    pub expression: &'static str,
    /// Its message or error, unless it passed.
    pub failure: Option<&'a str>,
    /// Whether `failure` is an error.
    pub is_error: bool,
    /// Why it failed, as [`Decision::evidence`](crate::Decision::evidence) gives it.
    pub evidence: Option<&'a Evidence<'a>>,
}

impl<'a> Outcome<'a> {
    pub(crate) fn ran(arena: &'a Bump, policy: &'static Policy, failures: &[Failure<'a>]) -> Self {
        let passed = |validation: &Validation| Step {
            expression: validation.expression.0,
            failure: None,
            is_error: false,
            evidence: None,
        };
        let steps = arena.alloc_slice_fill_iter(policy.validations.iter().map(passed));
        for failure in failures {
            if let Some(step) = steps.get_mut(failure.index) {
                (step.failure, step.is_error) = (Some(failure.message), failure.is_error);
                step.evidence = failure.evidence;
            }
        }
        Outcome::Ran(steps)
    }

    /// Without the steps after this one.
    #[cfg(feature = "kyverno")]
    pub(crate) fn up_to(self, last: usize) -> Self {
        if let Outcome::Ran(steps) = self { Outcome::Ran(steps.get(..=last).unwrap_or(steps)) } else { self }
    }
}
