//! Holds the causes for which an object is invalid against what a case expects.

use celadmit::validation::Cause;

use super::model::{Expectation, ExpectedCause, Verdict};
use super::results::Difference;
use crate::report::secrets::Censor;

/// The most causes that a failure shows.
const SHOWN: usize = 20;

impl ExpectedCause {
    pub(super) fn parts(&self) -> [(&'static str, &Option<String>); 4] {
        [
            ("cause.field", &self.field),
            ("cause.reason", &self.reason),
            ("cause.message", &self.message),
            ("cause.messageContains", &self.message_part),
        ]
    }

    fn describes(&self, cause: &Cause) -> bool {
        self.field.as_ref().is_none_or(|field| *field == cause.field)
            && self.reason.as_ref().is_none_or(|reason| reason == cause.reason.as_str())
            && self.message.as_ref().is_none_or(|message| *message == cause.message)
            && self.message_part.as_ref().is_none_or(|part| cause.message.contains(part))
    }
}

impl Expectation {
    /// False if there is no cause.
    pub(super) fn holds_for_invalid(&self, causes: &[Cause]) -> bool {
        self.verdict.is_none_or(|verdict| verdict == Verdict::Deny)
            && !self.concerns_policies()
            && (self.verdict.is_some() || self.cause.is_some())
            && causes.iter().any(|cause| self.cause.as_ref().is_none_or(|expected| expected.describes(cause)))
    }

    pub(super) fn difference_from_invalid(&self, causes: &[Cause], censor: &Censor) -> Difference {
        if self.holds_for_invalid(causes) {
            return None;
        }
        let mut lines = self.lines(censor);
        lines.push("actual: deny, as invalid".into());
        for cause in causes.iter().take(SHOWN) {
            lines.push(format!("  {} at {}: {:?}", cause.reason.as_str(), cause.field, censor.cause(&cause.message)));
        }
        lines.extend((causes.len() > SHOWN).then(|| format!("  and {} more", causes.len() - SHOWN)));
        lines.extend(self.concerns_policies().then(|| "note: no policy sees an invalid object".into()));
        Some(lines)
    }
}
