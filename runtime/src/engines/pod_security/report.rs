//! What the checks found in one pod.

use std::collections::HashSet;
use std::fmt;

use super::Standard;

/// The result of [`check`](super::check). If the pod fails, it displays as the API server's denial.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Report {
    pub(super) standard: Standard,
    pub(super) violations: Vec<Violation>,
}

/// One check that a pod fails. It displays as its part of the API server's message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// What is wrong, such as `hostPath volumes`.
    pub reason: &'static str,
    /// Where, such as `volume "logs"`.
    pub detail: String,
    /// The path of each field to change or add, such as `spec.volumes[0].hostPath`. There is at least one.
    pub fields: Vec<String>,
}

impl Report {
    /// Whether the pod meets the standard.
    pub fn allowed(&self) -> bool {
        self.violations.is_empty()
    }

    /// The checks that it fails, in the API server's order.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// The distinct fields of all violations, a line for each. An annotation's key can hold a line end, but no valid one.
    pub(super) fn fields(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            let mut seen = HashSet::new();
            (self.violations.iter().flat_map(|violation| &violation.fields))
                .filter(|field| !field.contains('\n') && seen.insert(*field))
                .try_for_each(|field| writeln!(out, "{field}"))
        })
    }

    /// All that follows `violates ` or `would violate `.
    pub(super) fn listing<'r>(&self, violations: &'r [Violation]) -> impl fmt::Display + use<'r> {
        let standard = self.standard;
        fmt::from_fn(move |out| {
            write!(out, "PodSecurity \"{standard}\"")?;
            (violations.iter().enumerate())
                .try_for_each(|(at, violation)| write!(out, "{} {violation}", if at == 0 { ':' } else { ',' }))
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", if self.allowed() { "meets" } else { "violates" }, self.listing(&self.violations))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.detail.as_str() {
            "" => out.write_str(self.reason),
            detail => write!(out, "{} ({detail})", self.reason),
        }
    }
}
