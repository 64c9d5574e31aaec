//! The path of a field, as reports spell it: `spec.containers[0].image` or `metadata.labels[app.kubernetes.io/name]`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path(pub(crate) Vec<Step>);

impl Path {
    /// What follows this path in `field`, if that is this field or one inside it. The API server's validation writes
    /// a map's key with or without brackets, so both are taken.
    pub(crate) fn strip_from<'f>(&self, field: &'f str) -> Option<&'f str> {
        self.0.iter().try_fold(field, |rest, step| match (rest.strip_prefix('['), step) {
            (Some(inner), Step::Key(key)) => inner.strip_prefix(key.as_str())?.strip_prefix(']'),
            (Some(inner), Step::Index(index)) => {
                inner.split_once(']').filter(|(digits, _)| digits.parse() == Ok(*index)).map(|(_, rest)| rest)
            }
            (None, Step::Key(key)) => (rest.strip_prefix('.').unwrap_or(rest).strip_prefix(key.as_str()))
                .filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])),
            (None, Step::Index(_)) => None,
        })
    }

    pub(crate) fn parent(&self) -> Path {
        Path(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// As a JSON Pointer.
    pub(crate) fn pointer(&self) -> String {
        let token = |step: &Step| match step {
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Step::Index(index) => format!("/{index}"),
        };
        self.0.iter().map(token).collect()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| !key.is_empty() && !key.contains(['.', '/', '[', ']', ' ']);
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if is_word(key) => write!(out, "{}{key}", if position == 0 { "" } else { "." }),
            Step::Key(key) => write!(out, "[{key}]"),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}
