//! Why the API server would refuse a manifest before any policy sees it.

use std::fmt;
use std::ops::Deref;

/// A reason for which the API server would refuse a manifest before any policy sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Where it is, such as `spec.replicas`; empty for the whole object.
    pub field: String,
    /// What is wrong there. It never quotes a Secret's data.
    pub message: String,
}

impl Problem {
    /// A problem at this field.
    pub fn new(field: &str, message: String) -> Self {
        Problem { field: field.to_owned(), message }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.field.is_empty() { "" } else { ": " };
        write!(formatter, "{}{separator}{}", self.field, self.message)
    }
}

impl std::error::Error for Problem {}

/// All the problems of one object, as an error that works with `?`. It derefs to a slice of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problems(Vec<Problem>);

impl From<Vec<Problem>> for Problems {
    fn from(problems: Vec<Problem>) -> Self {
        Problems(problems)
    }
}

impl Deref for Problems {
    type Target = [Problem];

    fn deref(&self) -> &[Problem] {
        &self.0
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |position| if position == 0 { "" } else { "; " };
        self.iter()
            .enumerate()
            .try_for_each(|(position, problem)| write!(formatter, "{}{problem}", separator(position)))
    }
}

impl std::error::Error for Problems {}
