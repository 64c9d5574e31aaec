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
    /// If ranges count the bytes of a rewritten copy of the field's text: the edits of each rewriting, in order.
    rewritings: Vec<Arc<[Edit]>>,
}

/// A piece of text that has taken the place of another.
#[derive(Debug)]
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

impl Site {
    /// The field need not exist: its nearest ancestor is then underlined. The empty path is the object itself.
    pub(crate) fn new(document: &Document, field: impl Into<String>) -> Self {
        let levels = Arc::new(Levels::of(document));
        Self { origin: document.origin.clone(), field: field.into(), levels, rewritings: Vec::new() }
    }

    /// The site of an expression that stands in no document.
    #[cfg(feature = "direct")]
    pub(crate) fn of_string(origin: Origin) -> Self {
        Self { origin, field: String::new(), levels: Arc::default(), rewritings: Vec::new() }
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

    /// Has ranges count the bytes of the text as it is after these edits, which are in order and do not overlap.
    #[cfg(feature = "kyverno")]
    pub(crate) fn follow(&mut self, edits: &[(Range<usize>, String)]) {
        let ends = edits.iter().scan((0, 0), |(old_end, new_end), (old, text)| {
            let start = *new_end + (old.start - *old_end);
            (*old_end, *new_end) = (old.end, start + text.len());
            Some(Edit { old: old.clone(), new: start..*new_end })
        });
        self.rewritings.push(ends.collect());
    }

    /// Whether its text has gone through a rewriting, even one that changed nothing.
    #[cfg(feature = "kyverno")]
    pub(crate) fn is_rewritten(&self) -> bool {
        !self.rewritings.is_empty()
    }

    /// The bytes of the text as written that a range stands for. Part of an edit stands for all that it replaced.
    fn as_written(&self, range: Range<usize>) -> Range<usize> {
        self.rewritings.iter().rev().fold(range, |Range { start, end }, edits| {
            let last_before = |offset| edits[..edits.partition_point(|edit| edit.new.start < offset)].last();
            let past = |edit: &Edit, offset: usize| edit.old.end + offset.saturating_sub(edit.new.end);
            let start = last_before(start + 1)
                .map_or(start, |edit| if start < edit.new.end { edit.old.start } else { past(edit, start) });
            start..last_before(end).map_or(end, |edit| past(edit, end)).max(start)
        })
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
        self.underlining(code, message, self.origin.range_in_string(&self.field, self.as_written(range)))
    }

    /// A diagnostic that underlines the field's key.
    pub(crate) fn key_diagnostic(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.underlining(code, message, self.origin.key_range(&self.field))
    }

    fn beside(&self, field: String) -> Self {
        Self { origin: self.origin.clone(), field, levels: Arc::clone(&self.levels), rewritings: Vec::new() }
    }

    fn underlining(&self, code: Code, message: impl Into<String>, range: Range<usize>) -> Diagnostic {
        let field = (!self.field.is_empty()).then(|| self.field.clone());
        let levels = Some(Arc::clone(&self.levels));
        Diagnostic { field, levels, ..Diagnostic::new(code, message).underlining(self.origin.file(), range) }
    }
}
