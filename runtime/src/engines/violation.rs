//! One failure of one policy, and the words that stand before its message.

use std::fmt;

use bumpalo::Bump;

use crate::values::{Action, Reason};

/// One failure of one policy under one binding, and one action that follows from it.
///
/// It displays as the API server words it. It serializes as its public fields and `fields`, in camel case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation<'a> {
    /// The policy's or the template's name, `PodSecurity`, or `kubernetes.admission` for OPA's rules.
    pub policy: &'a str,
    /// The binding's or the constraint's name; `None` if the policy itself is misconfigured, or is one that takes no binding.
    pub binding: Option<&'a str>,
    /// The index in the policy's `validations`, from 0; `None` if something else failed, such as a match condition.
    pub validation: Option<usize>,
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
    /// A line for each path.
    pub(crate) fields: &'a str,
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
    /// Kyverno's: `Policy NAME failed: `, and in a denial all of them with semicolons between them.
    #[cfg_attr(not(feature = "kyverno"), allow(dead_code))]
    Kyverno,
}

impl<'a> Violation<'a> {
    /// One that no expression is to blame for.
    pub(crate) fn new(
        wording: Wording,
        policy: &'a str,
        binding: Option<&'a str>,
        (action, reason): (Action, Reason),
        message: &'a str,
        is_error: bool,
    ) -> Self {
        Violation {
            policy,
            binding,
            validation: None,
            expression: None,
            message,
            action,
            reason,
            is_error,
            fields: "",
            warns: action == Action::Warn,
            plain: false,
            wording,
            introduction: Introduction(None),
        }
    }

    /// The fields of the object that it is about, such as `spec.replicas` or `metadata.labels[app.kubernetes.io/name]`.
    ///
    /// For a validation, the compiler finds them: they are the fields that it tests, through variables and loops, without
    /// guards such as `object.kind`. `[*]` stands for any item or key, as in `spec.containers[*].image`. They are the same for
    /// every request, so not each need be at fault, and a validation for several kinds gives the paths of all. Pod Security
    /// gives the very fields, as in `spec.containers[1].ports[0].hostPort`. Rego gives none.
    pub fn fields(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.fields.split_terminator('\n')
    }

    pub(crate) fn copy_into<'b>(&self, arena: &'b Bump) -> Violation<'b> {
        let text = |text: &str| -> &'b str { arena.alloc_str(text) };
        let Violation { validation, action, reason, is_error, warns, plain, wording, .. } = *self;
        Violation {
            policy: text(self.policy),
            binding: self.binding.map(text),
            validation,
            expression: self.expression.map(text),
            message: text(self.message),
            action,
            reason,
            is_error,
            fields: text(self.fields),
            warns,
            plain,
            wording,
            introduction: Introduction(None),
        }
    }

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
            (_, Wording::Kyverno, _) => {
                write("Policy ");
                write(self.policy);
                write(if self.is_error { " error: " } else { " failed: " });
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
