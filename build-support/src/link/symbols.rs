//! Gives each field name and regular expression of a program one position.

use std::collections::HashMap;

use super::{FieldId, PatternId, Reads, Texts};
use crate::optimise;

#[derive(Default)]
pub(crate) struct Symbols {
    fields: Interned,
    /// The positions among `fields` of those that a CRD's rule writes with an escape, by how it writes them.
    escaped: HashMap<String, usize>,
    patterns: Interned,
}

#[derive(Default)]
struct Interned {
    texts: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Interned {
    fn position(&mut self, text: &str) -> usize {
        *self.positions.entry(text.into()).or_insert_with(|| {
            self.texts.push(text.into());
            self.texts.len() - 1
        })
    }
}

impl Symbols {
    pub fn field(&mut self, name: &str) -> FieldId {
        FieldId(self.fields.position(name))
    }

    pub fn escaped_field(&mut self, name: &str, written: &str) -> FieldId {
        FieldId(*self.escaped.entry(written.into()).or_insert_with(|| {
            self.fields.texts.push(name.into());
            self.fields.texts.len() - 1
        }))
    }

    pub(super) fn into_texts(self) -> Texts {
        let escaped = self.escaped.into_iter().map(|(written, position)| (position, written)).collect();
        Texts { fields: self.fields.texts, escaped, patterns: self.patterns.texts }
    }

    pub fn pattern(&mut self, text: &str) -> PatternId {
        PatternId(self.patterns.position(text))
    }

    pub fn reads(&mut self, reads: &optimise::Reads) -> Reads {
        match reads {
            optimise::Reads::Whole => Reads::Whole,
            optimise::Reads::Parts(fields, each) => Reads::Parts(
                fields.iter().map(|(name, part)| (self.field(name), self.reads(part))).collect(),
                each.as_deref().map(|each| Box::new(self.reads(each))),
            ),
        }
    }
}
