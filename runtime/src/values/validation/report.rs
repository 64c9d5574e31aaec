//! All that was found in one object, and the status by which the API server refuses it.

use std::collections::HashSet;
use std::fmt;
use std::io::Write;

use super::Cause;
use crate::values::GoJson;
use crate::values::go_quote::Quoted;

/// The outcome of validating an object's fields.
///
/// It displays as the API server's message, as the checks that were not made, or as `valid`.
/// It serializes as `valid`, `message`, `causes`, `warnings` and `notEvaluated`.
///
/// ```
/// use celadmit::validation::{Cause, CauseReason, Report};
///
/// let cause = Cause::new("spec.size", CauseReason::Required, "Required value");
/// let error = Report::new("example.com", "Cache", "web", vec![cause]).into_result().unwrap_err();
/// assert_eq!(error.to_string(), r#"Cache.example.com "web" is invalid: spec.size: Required value"#);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    // As `String`s, these would make a report so large that Clippy warns of each function that returns it as an error.
    pub(crate) group: Box<str>,
    pub(crate) kind: Box<str>,
    pub(crate) name: Box<str>,
    pub(crate) causes: Vec<Cause>,
    pub(crate) warnings: Vec<String>,
    /// Sorted, with no repeats.
    not_evaluated: Vec<NotEvaluated>,
}

/// A check that the API server would make, and that was not made here.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct NotEvaluated {
    /// Which check.
    pub what: String,
    /// Why it was left out.
    pub why: String,
}

impl Report {
    /// A report of causes that a host has found in the object of this group, kind and name.
    pub fn new(group: &str, kind: &str, name: &str, causes: Vec<Cause>) -> Self {
        Report { group: group.into(), kind: kind.into(), name: name.into(), causes, ..Report::default() }
    }

    /// Notes a check that was left out, unless it is noted already.
    pub(crate) fn skip(&mut self, what: impl Into<String>, why: impl Into<String>) {
        let skipped = NotEvaluated { what: what.into(), why: why.into() };
        if let Err(position) = self.not_evaluated.binary_search(&skipped) {
            self.not_evaluated.insert(position, skipped);
        }
    }

    /// Whether every check was made, and none found a fault. Otherwise [`Report::causes`] or [`Report::not_evaluated`]
    /// says why not.
    pub fn is_valid(&self) -> bool {
        self.causes.is_empty() && self.not_evaluated.is_empty()
    }

    /// Makes the report an error, for `?`, unless the object is valid. Then it comes back as it is, with its warnings.
    ///
    /// # Errors
    ///
    /// If a check found a fault, or was not made.
    pub fn into_result(self) -> Result<Self, Self> {
        if self.is_valid() { Ok(self) } else { Err(self) }
    }

    /// The faults. Like the API server, it can list one twice.
    pub fn causes(&self) -> &[Cause] {
        &self.causes
    }

    /// The API server's warnings, such as those for failed rules on values that an update leaves unchanged.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The checks that were left out. The API server may refuse the object for any of them.
    pub fn not_evaluated(&self) -> &[NotEvaluated] {
        &self.not_evaluated
    }

    /// The API server's `status.message`, which says each cause once. It is empty if there is no cause.
    pub fn message(&self) -> String {
        let mut seen = HashSet::new();
        let distinct = self.causes.iter().filter(|cause| seen.insert((&cause.field, &cause.message)));
        let causes = match &distinct.map(Cause::to_string).collect::<Vec<_>>()[..] {
            [] => return String::new(),
            [only] => only.clone(),
            several => format!("[{}]", several.join(", ")),
        };
        let dot = if self.group.is_empty() { "" } else { "." };
        format!("{}{dot}{} {} is invalid: {causes}", self.kind, self.group, Quoted(&self.name))
    }

    /// Appends the JSON of the `Status`, with the code 422, by which the API server refuses the object. If there is
    /// no cause it appends nothing.
    pub fn write_status(&self, out: &mut Vec<u8>) {
        if self.causes.is_empty() {
            return;
        }
        // Writing to a vector cannot fail.
        out.extend_from_slice(br#"{"status":"Failure","code":422,"reason":"Invalid","#);
        let _ = write!(out, r#""message":"{}","details":{{"#, GoJson(&self.message()));
        for (key, text) in [("name", &self.name), ("group", &self.group), ("kind", &self.kind)] {
            if !text.is_empty() {
                let _ = write!(out, r#""{key}":"{}","#, GoJson(text));
            }
        }
        for (position, cause) in self.causes.iter().enumerate() {
            let before = if position == 0 { r#""causes":["# } else { "," };
            let (reason, message, field) = (cause.reason.as_str(), GoJson(&cause.message), GoJson(&cause.field));
            let _ = write!(out, r#"{before}{{"reason":"{reason}","message":"{message}","field":"{field}"}}"#);
        }
        out.extend_from_slice(b"]}}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.causes.is_empty() {
            return out.write_str(&self.message());
        }
        out.write_str(if self.is_valid() { "valid" } else { "not every check was made" })?;
        (self.not_evaluated.iter().enumerate()).try_for_each(|(at, NotEvaluated { what, why })| {
            write!(out, "{} {what} ({why})", if at == 0 { ':' } else { ';' })
        })
    }
}

impl std::error::Error for Report {}

#[cfg(test)]
mod tests {
    use super::Report;

    #[test]
    fn a_check_that_was_not_made_is_no_pass() {
        let mut report = Report::default().into_result().unwrap();
        assert_eq!(report.to_string(), "valid");
        report.skip("a rule", "it has no code");
        let error = report.into_result().unwrap_err();
        assert_eq!(error.to_string(), "not every check was made: a rule (it has no code)");
        assert_eq!(serde_json::json!(error)["notEvaluated"][0]["why"], "it has no code");
    }
}
