//! Finds where the items of a `List` stand, holding one of them at a time.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use libyaml_safer::{EventData, MappingStyle, SequenceStyle};

use super::Dialect;
use super::events::Event;
use super::input::Input;
use super::loader::{Anchored, Anchors, Loader, Nesting};
use crate::document::error::ParseError;
use crate::document::list::{Item, Outline};
use crate::document::{ErrorKind, MAX_OBJECT_BYTES, MAX_VALUES};

/// `None` unless the document is a map with one `items`, which is a list.
pub(in crate::document) fn outline(file: &str, range: Range<usize>) -> Result<Option<Outline>, ParseError> {
    let input = Input::new(file, range);
    let mut loader = Loader::new(&input, Dialect::Kubectl, Anchors::new());
    let Some(Event { data: EventData::MappingStart { style, .. }, .. }) = loader.start()? else { return Ok(None) };
    let nesting = Nesting { depth: 1, in_flow: style == MappingStyle::Flow };
    let mut outline = Outline::default();
    loader.limit_from(input.range.start);
    loop {
        let event = loader.events.next()?;
        if event.data == EventData::MappingEnd {
            return loader.end().map(|()| Some(outline));
        }
        let (_, Some(key)) = loader.key(event, nesting)? else { return Ok(None) };
        let value = loader.events.next()?;
        let is_taken = match &value.data {
            EventData::SequenceStart { anchor: None, style, .. } if key == "items" => {
                let items = loader.items(nesting.inner(*style == SequenceStyle::Flow, value.range.start)?)?;
                outline.items.replace(items).is_none()
            }
            _ => outline.take(&key, loader.node(value, nesting)?.text()),
        };
        if !is_taken {
            return Ok(None);
        }
    }
}

impl Loader<'_> {
    fn limit_from(&mut self, start: usize) {
        self.object = start..start + MAX_OBJECT_BYTES;
        self.values = 0;
        self.borrowed.clear();
    }

    fn items(&mut self, nesting: Nesting) -> Result<Vec<Item>, ParseError> {
        let mut items = Vec::new();
        // Each anchor that another item names, without its offsets, which mean nothing in that item's text.
        let mut lent = HashMap::new();
        loop {
            let event = self.events.next()?;
            let start = event.range.start;
            self.limit_from(start);
            let is_block = match event.data {
                EventData::SequenceEnd => return Ok(items),
                _ if items.len() == MAX_VALUES => return Err(ParseError { at: start, kind: ErrorKind::TooManyValues }),
                EventData::MappingStart { style, .. } => style == MappingStyle::Block,
                _ => false,
            };
            self.node(event, nesting)?;
            let mut lend = |own: Arc<Anchored>| {
                let bare = || Arc::new(Anchored { node: own.node.without_offsets(), at: usize::MAX });
                Arc::clone(lent.entry(own.at).or_insert_with(bare))
            };
            let anchors = self.borrowed.drain().map(|(name, own)| (name, lend(own))).collect();
            items.push(Item { range: start..self.events.end, is_block, anchors });
        }
    }
}
