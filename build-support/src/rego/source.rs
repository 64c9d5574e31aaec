//! The text of a Rego module, and where it stands: in a template's YAML, or in a file of its own.

use std::sync::Arc;

use celadmit_manifest::document::SourceFile;

use super::ast::Span;
use crate::diagnostic::{Code, Diagnostic, Site};

#[derive(Clone)]
pub(super) enum Source {
    Field(String, Site),
    File(Arc<SourceFile>),
}

/// What is wrong with some bytes of a module.
#[derive(Clone, Debug)]
pub(super) struct ModuleError {
    pub code: Code,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl ModuleError {
    pub fn new(code: Code, span: &Span, message: impl Into<String>) -> Self {
        ModuleError { code, span: span.clone(), message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        ModuleError { help: Some(help.into()), ..self }
    }
}

impl Source {
    pub fn text(&self) -> &str {
        match self {
            Source::Field(text, _) => text,
            Source::File(file) => &file.text,
        }
    }

    pub fn diagnostic(&self, ModuleError { code, span, message, help }: ModuleError) -> Diagnostic {
        let diagnostic = match self {
            Source::Field(_, site) => site.diagnostic_at(code, span, message),
            Source::File(file) => Diagnostic::new(code, message).underlining(file, span),
        };
        diagnostic.maybe_help(help)
    }
}
