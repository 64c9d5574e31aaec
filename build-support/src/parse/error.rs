//! What is wrong with an expression, before it is placed in a file.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};
use crate::load::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ExprError {
    /// The bytes of the expression to underline.
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl ExprError {
    pub(crate) fn new(span: &Range<usize>, message: impl Into<String>) -> ExprError {
        ExprError { span: span.clone(), message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> ExprError {
        self.maybe_help(Some(help))
    }

    pub(crate) fn maybe_help(self, help: Option<impl Into<String>>) -> ExprError {
        ExprError { help: help.map(Into::into), ..self }
    }

    /// The diagnostic for this mistake in `source`.
    pub(crate) fn at(self, source: &Source, code: Code) -> Diagnostic {
        source.site.diagnostic_at(code, self.span, self.message).maybe_help(self.help)
    }
}
