//! Why a policy failed: the fields that decided it, and the values of its parts.

use std::ops::Range;

/// How much [`Evidence`] an evaluator gathers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// [`Evidence::fields`] alone.
    Fields,
    /// [`Evidence::excerpts`] too. The objects are then decoded whole, so that their values are shown as they are.
    Values,
}

/// Why a validation or a rule failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence<'a> {
    /// The fields at fault, the most telling first, such as `spec.containers[1].image` or
    /// `metadata.labels[app.kubernetes.io/name]`. One may be missing from the object. They are fields of `object`, or
    /// of `oldObject` on a DELETE.
    pub fields: &'a [&'a str],
    /// The expression that failed, and then the variables through which it failed. Empty without [`Detail::Values`].
    pub excerpts: &'a [Excerpt<'a>],
}

/// One expression, with the values that its parts had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// The name of the variable that it defines; `None` for the expression that failed.
    pub variable: Option<&'a str>,
    /// Its whole source.
    pub text: &'a str,
    /// The file that holds it.
    pub file: &'a str,
    /// The line of that file on which it starts, from 1.
    pub line: usize,
    /// By where they start, and the outer one first. Parts in a loop are all from one round.
    pub parts: &'a [Part<'a>],
}

/// A subexpression or a loop's variable, and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part<'a> {
    /// Its bytes in [`Excerpt::text`].
    pub range: Range<usize>,
    /// Its value as JSON, or the text of its error. A value that JSON lacks, such as a quantity, is a string. It is cut
    /// after 1 MiB. **It may hold the data of a Secret.**
    pub value: &'a str,
    /// Whether `value` is the text of an error.
    pub is_error: bool,
    /// Whether it is a clause that decided the result, and not an operand of one.
    pub decides: bool,
    /// The field that it is, if it is one, spelt as in [`Evidence::fields`].
    pub field: Option<&'a str>,
}

/// Makes an [`Evidence`] outside this crate.
pub fn evidence<'a>(fields: &'a [&'a str], excerpts: &'a [Excerpt<'a>]) -> Evidence<'a> {
    Evidence { fields, excerpts }
}

/// Makes an [`Excerpt`] outside this crate.
pub fn excerpt<'a>(
    variable: Option<&'a str>,
    text: &'a str,
    (file, line): (&'a str, usize),
    parts: &'a [Part<'a>],
) -> Excerpt<'a> {
    Excerpt { variable, text, file, line, parts }
}

/// Makes a [`Part`] outside this crate.
pub fn part<'a>(
    range: Range<usize>,
    value: Result<&'a str, &'a str>,
    decides: bool,
    field: Option<&'a str>,
) -> Part<'a> {
    Part { range, value: value.unwrap_or_else(|error| error), is_error: value.is_err(), decides, field }
}
