//! Gives each field name and regular expression of a program one position.

use std::collections::HashMap;

use super::{FieldId, PatternId, Reads};
use crate::optimise;

#[derive(Default)]
pub(crate) struct Symbols {
    pub(super) fields: Interned,
    pub(super) patterns: Interned,
}

#[derive(Default)]
pub(super) struct Interned {
    pub texts: Vec<String>,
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
