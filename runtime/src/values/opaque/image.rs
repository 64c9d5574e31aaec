//! An image reference, in the parts that a Kyverno policy can ask for.

/// A reference to an image by its tag or its digest.
#[derive(Debug)]
pub struct Image<'a> {
    /// As it was written, by which references are compared: `nginx` is not `nginx:latest`.
    pub(crate) text: &'a str,
    pub(crate) registry: &'a str,
    pub(crate) repository: &'a str,
    /// Empty if there is a digest, even where a tag stands before it.
    pub(crate) tag: &'a str,
    pub(crate) digest: &'a str,
}
