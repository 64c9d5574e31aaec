//! The outline of a Gatekeeper template, which code can name with or without the feature `rego`.

#[derive(Clone, Copy)]
pub(crate) struct Template {
    pub(crate) name: &'static str,
    /// The kind of its constraints.
    pub(crate) kind: &'static str,
    pub(crate) has_parameters: bool,
}
