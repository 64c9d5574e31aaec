//! One fault of one field.

use std::fmt::{self, Display};

/// One reason to refuse an object, as in the API server's `status.details.causes`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Cause {
    /// The field's path, such as `spec.ports[0].name`, or `<nil>` if the cause has none.
    pub field: String,
    /// The sort of fault.
    pub reason: CauseReason,
    /// What is wrong, such as `Invalid value: -1: must be positive`.
    pub message: String,
}

/// The sorts of [`Cause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum CauseReason {
    /// A field is missing.
    Required,
    /// A value breaks a rule.
    Invalid,
    /// A value is none of those listed.
    NotSupported,
    /// A value must be unique, and is not.
    Duplicate,
    /// A field may not be set, or may not change.
    Forbidden,
    /// A value names something that does not exist.
    NotFound,
    /// A string is too long.
    TooLong,
    /// A list or a map has too many members.
    TooMany,
    /// A value has the wrong type or format.
    TypeInvalid,
    /// The check itself failed.
    Internal,
}

impl CauseReason {
    /// Its name in a status, such as `FieldValueRequired`.
    pub fn as_str(self) -> &'static str {
        self.spellings().0
    }

    /// Its name, and the words that start its messages.
    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            CauseReason::Required => ("FieldValueRequired", "Required value"),
            CauseReason::Invalid => ("FieldValueInvalid", "Invalid value"),
            CauseReason::NotSupported => ("FieldValueNotSupported", "Unsupported value"),
            CauseReason::Duplicate => ("FieldValueDuplicate", "Duplicate value"),
            CauseReason::Forbidden => ("FieldValueForbidden", "Forbidden"),
            CauseReason::NotFound => ("FieldValueNotFound", "Not found"),
            CauseReason::TooLong => ("FieldValueTooLong", "Too long"),
            CauseReason::TooMany => ("FieldValueTooMany", "Too many"),
            CauseReason::TypeInvalid => ("FieldValueTypeInvalid", "Invalid value"),
            CauseReason::Internal => ("InternalError", "Internal error"),
        }
    }
}

impl Cause {
    /// A cause that a host has found.
    pub fn new(field: impl Into<String>, reason: CauseReason, message: impl Into<String>) -> Self {
        Cause { field: field.into(), reason, message: message.into() }
    }

    /// A cause in the API server's form: the reason's words, the value if that reason shows one, and any detail.
    #[doc(hidden)]
    #[cold]
    pub fn worded(field: impl Display, reason: CauseReason, value: impl Display, detail: impl Display) -> Self {
        use CauseReason::{Forbidden, Internal, Required, TooLong};
        let (words, detail) = (reason.spellings().1, detail.to_string());
        let colon = if detail.is_empty() { "" } else { ": " };
        let message = match reason {
            Required | Forbidden | TooLong | Internal => format!("{words}{colon}{detail}"),
            _ => format!("{words}: {value}{colon}{detail}"),
        };
        Cause { field: field.to_string(), reason, message }
    }
}

impl Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.field, self.message)
    }
}
