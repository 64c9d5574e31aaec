//! The rules that many kinds share. Each passes an absent field, unless its name says that the field is required.

use std::ops::RangeInclusive;

use celadmit::__private::scheme::Quantity;
use serde_json::Value;

use super::Field;
use super::forms::{Form, PORT_NAME};

impl Field<'_> {
    /// Refuses an absent or empty field, and tells whether there is a value.
    pub fn require(&self, advice: &str) -> bool {
        if self.is_empty() {
            self.required(advice);
        }
        !self.is_empty()
    }

    /// Refuses a field that is present.
    pub fn forbid(&self, advice: &str) {
        if self.is_set() {
            self.forbidden(advice);
        }
    }

    pub fn one_of(&self, supported: &[&str]) {
        if self.is_set() && !supported.contains(&self.text()) {
            self.unsupported(supported);
        }
    }

    pub fn require_one_of(&self, supported: &[&str]) {
        if self.is_empty() {
            return self.required(format_args!("give one of {}", supported.join(", ")));
        }
        self.one_of(supported);
    }

    pub fn form(&self, form: Form) {
        if self.is_set() {
            self.text_form(self.text(), form);
        }
    }

    pub fn require_form(&self, form: Form) {
        if self.require(form.advice) {
            self.form(form);
        }
    }

    /// Checks other text than the field's, such as a map's key.
    pub fn text_form(&self, text: &str, form: Form) {
        if !(form.test)(text) {
            self.invalid_text(text, form.advice);
        }
    }

    pub fn at_least(&self, least: i64) {
        if self.value.as_i64().is_some_and(|number| number < least) {
            self.invalid(format_args!("must be {least} or more"));
        }
    }

    pub fn within(&self, range: RangeInclusive<i64>) {
        if self.value.as_i64().is_some_and(|number| !range.contains(&number)) {
            self.invalid(format_args!("must be from {} to {}", range.start(), range.end()));
        }
    }

    /// A port's number or, where the field can hold a string, its name.
    pub fn port(&self) {
        match self.value {
            Value::String(name) if name.parse::<u16>().is_ok() => {
                self.invalid("a quoted number is read as a port's name: remove the quotes");
            }
            Value::String(_) => self.form(PORT_NAME),
            _ => self.within(1..=65535),
        }
    }

    /// A number that is not negative, or a percentage.
    pub fn count_or_percent(&self) {
        if self.value.is_string() && self.percent().is_none() {
            self.invalid("must be a whole number with no quotes, or a percentage such as 25%");
        }
        self.at_least(0);
    }

    pub fn at_most_100_percent(&self) {
        if self.percent().is_some_and(|percent| percent > 100) {
            self.invalid("must be 100% or less");
        }
    }

    /// The number in a string such as `25%`.
    pub fn percent(&self) -> Option<i64> {
        let digits = self.text().strip_suffix('%')?;
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| digits.parse().unwrap_or(i64::MAX))
    }

    /// A quantity, in billionths.
    pub fn nanos(&self) -> Option<i128> {
        nanos(self.value)
    }

    /// Refuses a change from the old object's value.
    pub fn immutable(&self, old: &Value) {
        if !is_same(self.value, old) {
            self.invalid("field is immutable: restore its old value, or delete the object and create it again");
        }
    }
}

fn nanos(quantity: &Value) -> Option<i128> {
    Quantity::parse(quantity.as_str()?).map(|quantity| quantity.nanos)
}

/// Equality in which an empty list or map is the same as none, as it is once an object is stored.
pub(super) fn is_same(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| is_same(new, old))
        }
        (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) => {
            let removed = old.as_object().into_iter().flatten().filter(|(name, _)| new.get(name).is_none());
            let mut fields = new.as_object().into_iter().flatten().chain(removed);
            fields.all(|(name, _)| is_same_field(name, &new[name], &old[name]))
        }
        (Value::Array(items), Value::Null) | (Value::Null, Value::Array(items)) => items.is_empty(),
        _ => new == old,
    }
}

/// Quantities are compared by their amounts: `1Gi` is `1073741824`.
pub(super) fn is_same_field(name: &str, new: &Value, old: &Value) -> bool {
    let is_same_amount = |new, old| nanos(new).is_some_and(|amount| Some(amount) == nanos(old));
    match (name, new, old) {
        ("limits" | "requests" | "overhead", Value::Object(amounts), Value::Object(old_amounts)) => {
            amounts.len() == old_amounts.len()
                && amounts.iter().all(|(name, new)| *new == old[name] || is_same_amount(new, &old[name]))
        }
        ("sizeLimit" | "divisor", ..) => new == old || is_same_amount(new, old),
        _ => is_same(new, old),
    }
}
