//! One failure of one policy, and the words that stand before its message.

use std::fmt;

use crate::values::{Action, Reason};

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
    pub(crate) wording: Wording,
    pub(crate) introduction: Introduction<'a>,
}

/// What stands before a message, if that is at hand in one piece. The other fields decide it, so it tells no two apart.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) struct Introduction<'a>(pub Option<&'a str>);

impl PartialEq for Introduction<'_> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Whose wording a violation has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wording {
    /// That of a ValidatingAdmissionPolicy.
    Policy,
    /// The message alone.
    Bare,
    /// Gatekeeper's: the constraint in brackets, and in a denial a line for each violation.
    Constraint,
    /// OPA's: in a denial, all messages with commas between them.
    Rules,
}

impl Violation<'_> {
    /// Writes what the API server puts before the message.
    #[inline(always)]
    pub(crate) fn introduce(&self, mut write: impl FnMut(&str)) {
        match (self.introduction.0, self.wording, self.binding) {
            (Some(whole), ..) => write(whole),
            (_, Wording::Policy, binding) => introduce_policy(self.policy, binding, self.action == Action::Deny, write),
            (_, Wording::Constraint, Some(name)) => {
                write("[");
                write(name);
                write("] ");
            }
            _ => {}
        }
    }
}

#[inline(always)]
pub(super) fn introduce_policy(policy: &str, binding: Option<&str>, denies: bool, mut write: impl FnMut(&str)) {
    if denies {
        write("ValidatingAdmissionPolicy '")
    } else {
        write("Validation failed for ValidatingAdmissionPolicy '")
    }
    write(policy);
    if let Some(binding) = binding {
        write("' with binding '");
        write(binding);
    }
    if denies { write("' denied request: ") } else { write("': ") }
}

/// The API server's own words for it.
impl fmt::Display for Violation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut written = Ok(());
        self.introduce(|piece| written = written.and_then(|()| out.write_str(piece)));
        written.and_then(|()| out.write_str(self.message))
    }
}
