//! An access check while `authorizer` builds it, and its answer.

/// An access check so far. All four stages of the builder hold one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question<'a> {
    /// A namespace and name; `None` for the request's user.
    pub(crate) service_account: Option<(&'a str, &'a str)>,
    pub(crate) path: Option<&'a str>,
    pub(crate) group: &'a str,
    pub(crate) resource: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
    pub(crate) field_selector: &'a str,
    pub(crate) label_selector: &'a str,
}

/// The result of `check`.
#[derive(Clone, Copy, Debug)]
pub struct Answer<'a> {
    pub(crate) allowed: bool,
    pub(crate) reason: &'a str,
    pub(crate) error: Option<&'a str>,
}
