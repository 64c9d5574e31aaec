//! One way to refuse a field for each reason, in the shape of the API server's messages.

use std::fmt::Display;

use celadmit::validation::CauseReason;
use serde_json::Value;

use super::Field;

/// A longer value is cut short in a message.
const SHOWN_CHARACTERS: usize = 100;

/// `advice` says how to mend the fault. Those that quote the field's value must not be used on a Secret's data.
impl Field<'_> {
    pub fn required(&self, advice: impl Display) {
        self.report(CauseReason::Required, format!("Required value: {advice}"));
    }

    pub fn forbidden(&self, advice: impl Display) {
        self.report(CauseReason::Forbidden, format!("Forbidden: {advice}"));
    }

    pub fn too_long(&self, advice: impl Display) {
        self.report(CauseReason::TooLong, format!("Too long: {advice}"));
    }

    /// Quotes the value, unless it is absent, a list or an object.
    pub fn invalid(&self, advice: impl Display) {
        self.report(CauseReason::Invalid, format!("Invalid value: {}{advice}", shown(self.value)));
    }

    /// Quotes this text, such as a map's key, in place of the value.
    pub fn invalid_text(&self, text: &str, advice: impl Display) {
        self.report(CauseReason::Invalid, format!("Invalid value: {}: {advice}", quoted(text)));
    }

    pub fn unsupported(&self, supported: &[&str]) {
        let (given, supported) = (quoted(self.text()), supported.join("\", \""));
        self.report(
            CauseReason::NotSupported,
            format!("Unsupported value: {given}: supported values: \"{supported}\""),
        );
    }

    pub fn duplicate(&self, advice: impl Display) {
        self.report(CauseReason::Duplicate, format!("Duplicate value: {}{advice}", shown(self.value)));
    }

    pub fn not_found(&self, advice: impl Display) {
        self.report(CauseReason::NotFound, format!("Not found: {}{advice}", shown(self.value)));
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{}: ", quoted(text)),
        Value::Bool(_) | Value::Number(_) => format!("{value}: "),
        Value::Null | Value::Array(_) | Value::Object(_) => String::new(),
    }
}

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
