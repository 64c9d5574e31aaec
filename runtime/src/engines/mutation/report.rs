//! What the mutating policies did with a request: the object, a denial, and on request a trace.

use std::fmt;

use super::limits::differs;
use crate::engines::trace::EXCEPTED;
use crate::engines::{Violation, Wording};
use crate::program::Policy;
use crate::values::{Action, Admission, Reason, Value, write_json};

/// The end of both passes.
#[derive(Clone, Copy)]
pub(crate) struct Report<'a> {
    /// The request with its new object; as it came if it is denied.
    pub admission: &'a Admission<'a>,
    pub is_changed: bool,
    /// At least about the size of the object as JSON, if it has changed.
    pub size: usize,
    pub denial: Option<MutationFailure<'a>>,
    pub cost: u64,
    pub trace: &'a [MutationTrace<'a>],
}

/// Why mutation denied a request, in parts that borrow from the [`Mutated`](crate::Mutated). The error to pass on is
/// [`Denied`](crate::Denied).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MutationFailure<'a> {
    /// The policy that failed. There is none if a stock plugin refused the mutated object.
    pub policy: Option<&'static str>,
    /// Its binding, unless the policy itself is misconfigured.
    pub binding: Option<&'a str>,
    /// The HTTP status: 403, 400 for one of Kyverno's policies, or 500 for a JSON Patch whose result is no object of its kind.
    pub code: u16,
    /// `Invalid`, `Forbidden`, `BadRequest` or `InternalError`.
    pub reason: &'static str,
    /// The API server's whole message.
    pub message: &'a str,
    /// The error alone, without the words that name the policy and the binding.
    pub cause: &'a str,
}

impl<'a> MutationFailure<'a> {
    /// The failure as a violation, if it is a policy's.
    pub(crate) fn violation(&self) -> Option<Violation<'a>> {
        let outcome = (Action::Deny, Reason::named(self.reason).unwrap_or(Reason::Invalid));
        Some(Violation::new(Wording::Bare, self.policy?, self.binding, outcome, self.cause, true))
    }
}

impl fmt::Display for MutationFailure<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message)
    }
}

/// What became of one mutating policy in one pass, under one binding and param where it came that far.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MutationTrace<'a> {
    /// The policy's name.
    pub policy: &'static str,
    /// The policy itself. Several of Kyverno's can have one name.
    pub outline: &'static Policy,
    /// The binding's name.
    pub binding: Option<&'a str>,
    /// The param's name.
    pub param: Option<&'a str>,
    /// 1, or 2 for the reinvocation.
    pub pass: u8,
    /// What happened.
    pub outcome: MutationOutcome<'a>,
}

impl MutationTrace<'_> {
    /// Whether one of Kyverno's exceptions took the request out of the policy.
    pub fn is_excepted(&self) -> bool {
        matches!(self.outcome, MutationOutcome::Skipped(why) if why.starts_with(EXCEPTED))
    }
}

/// How far a mutating policy came.
#[derive(Clone, Copy, Debug)]
pub enum MutationOutcome<'a> {
    /// It does not apply, for this reason.
    Skipped(&'a str),
    /// This error of its configuration or its match conditions kept it from running. `failurePolicy` may have ignored it.
    Stopped(&'a str),
    /// Its mutations ran, in this order. An error of status 500 ends the list early.
    Ran(&'a [MutationStep<'a>]),
}

/// The result of one mutation.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct MutationStep<'a> {
    /// Its expression.
    pub expression: &'static str,
    /// Why it failed. `failurePolicy` may have ignored that.
    pub error: Option<&'a str>,
    pub(super) before: &'a Value<'a>,
    pub(super) after: &'a Value<'a>,
}

impl MutationStep<'_> {
    /// Whether it changed the object.
    pub fn is_changed(&self) -> bool {
        differs(self.before, self.after)
    }

    /// Appends the object that it saw, as JSON.
    pub fn write_before(&self, out: &mut Vec<u8>) {
        write_json(out, self.before);
    }

    /// Appends the object that it left, as JSON.
    pub fn write_after(&self, out: &mut Vec<u8>) {
        write_json(out, self.after);
    }
}

impl fmt::Debug for MutationStep<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Not the objects: one may be a Secret.
        out.debug_struct("MutationStep")
            .field("expression", &self.expression)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
