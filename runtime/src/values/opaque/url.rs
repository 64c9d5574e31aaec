//! A URL, in the parts that a policy can ask for.

use std::fmt;

/// An absolute URL or an absolute path.
#[derive(Debug)]
pub struct Url<'a> {
    pub(crate) scheme: &'a str,
    pub(crate) host: &'a str,
    pub(crate) escaped_path: &'a str,
    pub(crate) query: &'a str,
    /// The whole of it as Go spells it, by which URLs are compared.
    pub(crate) text: &'a str,
}

impl PartialEq for Url<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Url<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.text)
    }
}
