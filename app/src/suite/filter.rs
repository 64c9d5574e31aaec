//! Chooses cases by name.

use regex::Regex;

#[derive(Clone)]
pub(super) struct Filter {
    pub(super) text: String,
    /// `None` if the text is no regular expression.
    regex: Option<Regex>,
}

impl Filter {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        match text {
            "" => Err("expected a part of a name, or a regular expression"),
            _ => Ok(Filter { text: text.into(), regex: Regex::new(text).ok() }),
        }
    }

    /// A name that is copied from a report matches itself, whatever brackets it has.
    pub(super) fn matches(&self, name: &str) -> bool {
        name.contains(&self.text) || self.regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}
