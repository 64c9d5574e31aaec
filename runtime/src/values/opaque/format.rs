//! A named format, and what its check finds.

use std::fmt;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::Value;

/// A form that a string can be checked against.
#[derive(Debug)]
pub struct Format {
    pub(crate) name: &'static str,
    /// The length of the regular expression that the API server charges for.
    pub(crate) pattern_size: u64,
    pub(crate) check: for<'a> fn(&'a str, &mut Complaints<'_, 'a>),
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

/// What a check finds wrong.
pub(crate) struct Complaints<'c, 'a> {
    pub(crate) arena: &'a Bump,
    /// Formats text within the evaluation's memory limit.
    pub(crate) printer: &'c dyn Fn(fmt::Arguments<'_>) -> &'a str,
    pub(crate) texts: Vec<'a, Value<'a>>,
}

impl<'a> Complaints<'_, 'a> {
    pub(crate) fn add(&mut self, text: &'a str) {
        self.texts.push(Value::text(text));
    }

    pub(crate) fn print(&mut self, text: fmt::Arguments<'_>) {
        self.add((self.printer)(text));
    }

    pub(crate) fn unless(&mut self, holds: bool, text: &'a str) {
        if !holds {
            self.add(text);
        }
    }
}
