//! How many violations a case of gator's expects, and with which messages.

use celadmit::host::rego::matches_pattern;
use serde_json::Value;

use crate::report::evidence::Evidence;
use crate::report::secrets::Censor;
use crate::suite::field::Field;
use crate::suite::model::Location;
use crate::suite::results::{Difference, evidence_lines};

pub(super) const FIELDS: &[&str] = &["violations", "message"];

/// A violation, or an evaluation error, which gator counts as one.
pub(super) struct Found {
    pub(super) message: String,
    pub(super) is_error: bool,
    pub(super) evidence: Evidence,
}

pub(super) struct Assertion {
    location: Location,
    /// `None` for one or more.
    count: Option<u64>,
    /// Only the violations in whose message it finds something are counted.
    pattern: Option<String>,
}

impl Assertion {
    pub(super) fn read(field: &Field<'_>) -> Result<Self, String> {
        let count: Option<u64> = match field.get("violations") {
            None => None,
            // Without quotes, the two words are read as booleans.
            Some(given) if given.value == "yes" || given.value == true => None,
            Some(given) if given.value == "no" || given.value == false => Some(0),
            Some(given) => Some(given.value.as_u64().ok_or_else(|| given.must_be("`yes`, `no` or a count"))?),
        };
        let pattern = match field.get("message") {
            None => None,
            Some(given) => match given.value {
                // With an empty alternative before it, any pattern that compiles matches.
                Value::String(pattern) if matches_pattern(&format!("|{pattern}"), "") => Some(pattern.clone()),
                _ => return Err(given.must_be("a regular expression")),
            },
        };
        Ok(Assertion { location: field.location(), count, pattern })
    }

    /// Whether it asks for this message in particular.
    pub(super) fn names(&self, message: &str) -> bool {
        self.pattern.as_deref().is_some_and(|pattern| !pattern.is_empty() && matches_pattern(pattern, message))
    }

    /// What it expected, unless that holds.
    fn unmet(&self, found: &[Found]) -> Option<String> {
        let pattern = self.pattern.as_deref().unwrap_or_default();
        let counted = found.iter().filter(|found| matches_pattern(pattern, &found.message)).count();
        let wanted = match self.count {
            None if counted == 0 => "at least 1 violation".to_owned(),
            Some(count) if count != counted as u64 => violations(count),
            _ => return None,
        };
        let matching = if pattern.is_empty() { String::new() } else { format!(" matching {pattern:?}") };
        Some(format!("expected ({}): {wanted}{matching}", self.location))
    }
}

pub(super) fn difference(assertions: &[Assertion], found: &[Found], censor: &Censor) -> Difference {
    let mut lines: Vec<_> =
        assertions.iter().filter_map(|one| one.unmet(found)).map(|line| censor.mask(&line)).collect();
    if lines.is_empty() {
        return None;
    }
    lines.push(format!("actual: {}", violations(found.len() as u64)));
    for Found { message, is_error, evidence } in found {
        let message = censor.mask(message);
        lines.push(format!("  {}{message:?}", if *is_error { "an evaluation error: " } else { "" }));
        lines.extend(evidence_lines(evidence, None, str::to_owned));
    }
    Some(lines)
}

fn violations(count: u64) -> String {
    format!("{count} violation{}", if count == 1 { "" } else { "s" })
}
