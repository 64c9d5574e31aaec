//! How outcomes serialize, for a log or a resource's status. It is written by hand, since serde's derive would add to
//! every user's build.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Decision, Denied};
use crate::engines::Violation;
use crate::values::validation::{Cause, NotEvaluated, Report};
use crate::values::{Action, Reason};

/// Serializes a type as a struct. Each key is always there, as formats that do not describe themselves need.
macro_rules! record {
    ($name:literal, $type:ty, |$it:ident| { $($key:literal: $value:expr),* $(,)? }) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $it = self;
                let mut record = serializer.serialize_struct($name, [$($key),*].len())?;
                $(record.serialize_field($key, &$value)?;)*
                record.end()
            }
        }
    };
}

record!("Violation", Violation<'_>, |violation| {
    "policy": violation.policy,
    "binding": violation.binding,
    "validation": violation.validation,
    "expression": violation.expression,
    "fields": violation.fields().collect::<Vec<_>>(),
    "message": violation.message,
    "action": violation.action,
    "reason": violation.reason,
    "isError": violation.is_error,
});

record!("Decision", Decision<'_>, |decision| {
    "allowed": decision.allowed(),
    "code": decision.denial().map_or(200, |denial| denial.reason.code()),
    "reason": decision.denial().map(|denial| denial.reason),
    "message": decision.denial().map(|_| decision.to_string()),
    "violations": decision.violations(),
    "warnings": decision.warnings().map(Violation::to_string).collect::<Vec<_>>(),
    "auditAnnotations": Pairs(decision.findings().recorded.annotations),
});

record!("Denied", Denied, |denied| {
    "code": denied.code(),
    "reason": denied.reason(),
    "message": denied.message(),
    "violations": denied.violations(),
});

// Neither the object nor the patch: they may be a Secret's.
#[cfg(feature = "mutation")]
record!("Mutated", super::Mutated<'_>, |mutated| {
    "allowed": mutated.allowed(),
    "code": mutated.code(),
    "reason": mutated.reason(),
    "message": mutated.message(),
    "violations": mutated.denial().and_then(|failure| failure.violation()).as_slice(),
    "changed": mutated.is_changed(),
});

record!("Report", Report, |report| {
    "valid": report.is_valid(),
    "message": (!report.is_valid()).then(|| report.to_string()),
    "causes": report.causes(),
    "warnings": report.warnings(),
    "notEvaluated": report.not_evaluated(),
});

record!("Cause", Cause, |cause| { "field": cause.field, "reason": cause.reason.as_str(), "message": cause.message });

record!("NotEvaluated", NotEvaluated, |check| { "what": check.what, "why": check.why });

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// Keys and values, as a map.
struct Pairs<'a>(&'a [(&'a str, &'a str)]);

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}
