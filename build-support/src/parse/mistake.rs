//! What is wrong with an expression, before it is placed in a file.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};
use crate::load::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake {
    /// The bytes of the expression to underline.
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub(crate) fn new(span: &Range<usize>, message: impl Into<String>) -> Mistake {
        Mistake { span: span.clone(), message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Mistake {
        self.maybe_help(Some(help))
    }

    pub(crate) fn maybe_help(self, help: Option<impl Into<String>>) -> Mistake {
        Mistake { help: help.map(Into::into), ..self }
    }

    /// The diagnostic for this mistake in `source`.
    pub(crate) fn at(self, source: &Source, code: Code) -> Diagnostic {
        source.site.diagnostic_at(code, self.span, self.message).maybe_help(self.help)
    }
}
