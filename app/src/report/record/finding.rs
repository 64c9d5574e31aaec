//! One thing that is said of an object, and how grave it is.

use celadmit::{Action, pod_security};

use crate::report::annotation::Level;
use crate::report::evidence;

pub(crate) struct Finding {
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
    pub(crate) cause: Cause,
}

pub(crate) enum Cause {
    Violation(Violated),
    /// A mutation failed, and `failurePolicy: Ignore` let the request go on without it.
    Ignored(Violated),
    /// A cause of the API server's 422, whose `message` is the `detail`.
    Invalid {
        field: String,
        reason: &'static str,
        detail: String,
    },
    /// The API server's validation warns, as of a rule that an unchanged value fails.
    Tolerated,
    /// A CRD's rules, or its whole schema, were left out.
    NotEvaluated,
    UnknownField {
        field: String,
        fails: bool,
    },
    DuplicateField {
        field: String,
        fails: bool,
    },
    /// Verdicts rest on something that was not given.
    Assumption,
    /// It would fail, but is in the baseline.
    Known(Box<Cause>),
    /// The object could not be checked.
    Error,
}

/// The policy that an object broke.
pub(crate) struct Violated {
    pub(crate) policy: String,
    pub(crate) binding: Option<String>,
    /// `binding` or `constraint`.
    pub(crate) binder: &'static str,
    pub(crate) expression: Option<String>,
    pub(crate) action: Action,
    /// Whether it fails the run: its action is `Deny`, or one that `--fail-on` takes in.
    pub(crate) fails: bool,
    pub(crate) reason: &'static str,
    pub(crate) is_error: bool,
    /// The fields to change, where they are known.
    pub(crate) fields: Vec<String>,
}

impl Finding {
    pub(crate) fn error(line: Option<usize>, message: String) -> Self {
        Finding { line, message, cause: Cause::Error }
    }

    pub(crate) fn excuse(&mut self) {
        self.cause = Cause::Known(Box::new(std::mem::replace(&mut self.cause, Cause::Error)));
    }

    pub(crate) fn is_known(&self) -> bool {
        matches!(self.cause, Cause::Known(_))
    }

    /// Its cause, whether or not it is in the baseline.
    pub(crate) fn plain_cause(&self) -> &Cause {
        if let Cause::Known(cause) = &self.cause { cause } else { &self.cause }
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self.cause, Cause::Error)
    }

    /// Whether it makes the exit status 1. Every format goes by `level`, and so agrees with this.
    pub(crate) fn fails(&self) -> bool {
        self.level() == Level::Error && !self.is_error()
    }

    /// The field of an error that reads `FIELD: problem`.
    pub(crate) fn field_in_message(&self) -> &str {
        self.message.split_once(": ").unwrap_or_default().0
    }

    /// `at spec.hostPID`. The messages of Pod Security name their fields themselves.
    pub(super) fn fields(&self) -> Option<String> {
        match self.plain_cause() {
            Cause::Violation(violated) if violated.policy != pod_security::NAME => evidence::at(&violated.fields),
            _ => None,
        }
    }

    pub(crate) fn level(&self) -> Level {
        match &self.cause {
            Cause::Violation(Violated { fails: true, .. }) => Level::Error,
            Cause::Violation(Violated { action: Action::Warn, .. })
            | Cause::Ignored(_)
            | Cause::Tolerated
            | Cause::NotEvaluated
            | Cause::Assumption
            | Cause::UnknownField { fails: false, .. }
            | Cause::DuplicateField { fails: false, .. } => Level::Warning,
            Cause::Violation(Violated { action: Action::Audit, .. }) | Cause::Known(_) => Level::Note,
            _ => Level::Error,
        }
    }

    /// The policy's name, or one that no policy can have.
    pub(crate) fn rule(&self) -> &str {
        match self.plain_cause() {
            Cause::Violation(violated) | Cause::Ignored(violated) => &violated.policy,
            Cause::Invalid { .. } => "celadmit/invalid",
            Cause::Tolerated => "celadmit/validation-warning",
            Cause::NotEvaluated => "celadmit/not-evaluated",
            Cause::UnknownField { .. } => "celadmit/unknown-field",
            Cause::DuplicateField { .. } => "celadmit/duplicate-field",
            Cause::Assumption => "celadmit/assumption",
            Cause::Error | Cause::Known(_) => "celadmit/not-checked",
        }
    }
}
