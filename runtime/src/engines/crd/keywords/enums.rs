//! `enum`.

use std::fmt;

use super::Walk;
use super::numbers::truncate;
use crate::engines::bad_value::{BadValue, Marshalled};
use crate::engines::crd::correlate::is_identical;
use crate::engines::field_path::Path;
use crate::values::go_quote::Quoted;
use crate::values::validation::CauseReason;
use crate::values::{Value, same};

impl<'a> Walk<'_, 'a> {
    pub(super) fn check_enum(&mut self, allowed: &[Value<'a>], value: &Value<'a>, path: &Path<'_>) {
        if !allowed.iter().any(|choice| matches(value, choice)) {
            let detail = format_args!("supported values: {}", Choices(allowed));
            self.fault(path, CauseReason::NotSupported, &BadValue(value), detail);
        }
    }
}

/// The API server converts the value to the type of the choice, as Go would, and then compares.
fn matches<'a>(value: &Value<'a>, choice: &Value<'a>) -> bool {
    match (*value, *choice) {
        (Value::Str(text, _), Value::Str(choice, _)) => same(text, choice),
        (Value::Null, _) => false,
        (Value::Double(number), Value::Int(choice)) => truncate(number) == choice,
        // A stored CRD has 1 where 1.0 was written.
        (Value::Double(number), Value::Double(choice)) if choice.fract() == 0.0 => number.trunc() == choice,
        (Value::Int(number), Value::Double(choice)) => number as f64 == choice,
        (Value::Int(number), Value::Str(choice, _)) => {
            let letter = u32::try_from(number).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
            choice.chars().eq([letter])
        }
        _ => is_identical(value, choice),
    }
}

/// Each in quotes, with JSON for those that are no strings.
struct Choices<'c>(&'c [Value<'c>]);

impl fmt::Display for Choices<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, choice) in self.0.iter().enumerate() {
            let text = choice.as_str().map_or_else(|| Marshalled(choice).to_string(), String::from);
            write!(out, "{}{}", if position == 0 { "" } else { ", " }, Quoted(&text))?;
        }
        Ok(())
    }
}
