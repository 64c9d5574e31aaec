//! A field of a document, from which diagnostics are made. Its position is looked up only when one is.

use std::ops::Range;
use std::sync::Arc;

use celadmit_manifest::document::{Document, Origin};

use super::{Code, Diagnostic, Levels};

/// A document and a field path such as `spec.validations[0].expression`. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    origin: Origin,
    field: String,
    levels: Arc<Levels>,
}

impl Site {
    /// The field need not exist: its nearest ancestor is then underlined. The empty path is the object itself.
    pub(crate) fn new(document: &Document, field: impl Into<String>) -> Self {
        Self { origin: document.origin.clone(), field: field.into(), levels: Arc::new(Levels::of(document)) }
    }

    /// The site of an expression that stands in no document.
    #[cfg(feature = "direct")]
    pub(crate) fn of_string(origin: Origin) -> Self {
        Self { origin, field: String::new(), levels: Arc::default() }
    }

    /// The site of a field of this one.
    pub(crate) fn child(&self, key: &str) -> Self {
        let dot = if self.field.is_empty() { "" } else { "." };
        self.beside(format!("{}{dot}{key}", self.field))
    }

    /// The site of an item of this list.
    pub(crate) fn item(&self, index: usize) -> Self {
        self.beside(format!("{}[{index}]", self.field))
    }

    /// The field path.
    pub(crate) fn field(&self) -> &str {
        &self.field
    }

    /// The name of its file, and the line on which the text of its string value starts.
    #[cfg(feature = "direct")]
    pub(crate) fn start(&self) -> (&str, usize) {
        let file = self.origin.file();
        (&file.name, file.line(self.origin.range_in_string(&self.field, 0..1).start))
    }

    /// A diagnostic that underlines the field's value.
    pub(crate) fn diagnostic(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.underlining(code, message, self.origin.value_range(&self.field))
    }

    /// A diagnostic that underlines `range`, which counts bytes of the field's string value.
    pub(crate) fn diagnostic_at(&self, code: Code, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.underlining(code, message, self.origin.range_in_string(&self.field, range))
    }

    /// A diagnostic that underlines the field's key.
    pub(crate) fn key_diagnostic(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.underlining(code, message, self.origin.key_range(&self.field))
    }

    fn beside(&self, field: String) -> Self {
        Self { origin: self.origin.clone(), field, levels: Arc::clone(&self.levels) }
    }

    fn underlining(&self, code: Code, message: impl Into<String>, range: Range<usize>) -> Diagnostic {
        let field = (!self.field.is_empty()).then(|| self.field.clone());
        let levels = Some(Arc::clone(&self.levels));
        Diagnostic { field, levels, ..Diagnostic::new(code, message).underlining(self.origin.file(), range) }
    }
}
