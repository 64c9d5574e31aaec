//! Finds a value among a list's elements by CEL's equality, without comparing it with each of a long list's.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::languages::context::Context;
use crate::values::{Fault, Value};

/// With no more elements or searches than this, an index does not pay.
const FEW: usize = 16;
/// How many levels of lists and maps a fingerprint looks into.
const LEVELS: u8 = 3;

/// A list, prepared for searching.
pub(super) struct Members<'m, 'a> {
    cx: &'m Context<'a>,
    items: &'m [Value<'a>],
    /// Each element's fingerprint and position, in order.
    index: Option<&'a [(u64, usize)]>,
}

impl<'m, 'a> Members<'m, 'a> {
    pub fn new(cx: &'m Context<'a>, items: &'m [Value<'a>], searches: usize) -> Result<Self, Fault<'a>> {
        // By its schema, a list or a map can equal one with another fingerprint.
        if items.len().min(searches) <= FEW || items.first().is_some_and(|first| cx.typed_for(first).is_some()) {
            return Ok(Members { cx, items, index: None });
        }
        cx.reserve(items.len() * size_of::<(u64, usize)>())?;
        let index = cx.arena().alloc_slice_fill_copy(items.len(), (0, 0));
        for (slot, (position, item)) in index.iter_mut().zip(items.iter().enumerate()) {
            let Some(print) = fingerprint(item, LEVELS) else { return Ok(Members { cx, items, index: None }) };
            *slot = (print, position);
        }
        index.sort_unstable();
        Ok(Members { cx, items, index: Some(index) })
    }

    pub fn contains(&self, wanted: &Value<'a>) -> bool {
        self.contains_among(wanted, |_| true)
    }

    /// Whether an element at a position that `counts` equals `wanted`.
    pub fn contains_among(&self, wanted: &Value<'a>, counts: impl Fn(usize) -> bool) -> bool {
        let is_match = |position| {
            counts(position)
                && self.items.get(position).is_some_and(|item| matches!(self.cx.equals(wanted, item), Ok(true)))
        };
        if let Some(index) = self.index
            && let Some(print) = fingerprint(wanted, LEVELS)
        {
            let start = index.partition_point(|entry| entry.0 < print);
            let candidates = index.iter().skip(start).take_while(|entry| entry.0 == print);
            return candidates.map(|entry| entry.1).any(is_match);
        }
        (0..self.items.len()).any(is_match)
    }
}

/// A number that equal values share. `None` where a library's type may take part, since inside a list or map one counts
/// as equal to anything that it cannot be compared with.
fn fingerprint(value: &Value<'_>, levels: u8) -> Option<u64> {
    let mut state = DefaultHasher::new();
    match *value {
        Value::Null => {}
        Value::Bool(truth) => truth.hash(&mut state),
        // Numbers are equal across types, and adding zero turns -0.0 into 0.0.
        Value::Int(number) => (number as f64).to_bits().hash(&mut state),
        Value::Uint(number) => (number as f64).to_bits().hash(&mut state),
        Value::Double(number) => (number + 0.0).to_bits().hash(&mut state),
        Value::Str(text, _) | Value::Type(text) => text.hash(&mut state),
        Value::Bytes(bytes) => bytes.hash(&mut state),
        Value::Duration(nanos) => nanos.hash(&mut state),
        Value::Timestamp(time) => (time.seconds, time.nanos).hash(&mut state),
        Value::List(_) | Value::Map(_) if levels == 0 => value.size().hash(&mut state),
        Value::List(items) => {
            for item in items {
                fingerprint(item, levels - 1)?.hash(&mut state);
            }
        }
        Value::Map(map) => {
            // A sum does not depend on the order of the entries.
            let mut sum: u64 = 0;
            for (key, member) in map.entries() {
                let mut entry = DefaultHasher::new();
                (fingerprint(key, 0)?, fingerprint(member, levels - 1)?).hash(&mut entry);
                sum = sum.wrapping_add(entry.finish());
            }
            sum.hash(&mut state);
        }
        Value::Optional(_) | Value::Opaque(_) | Value::Set(_) | Value::Number(_) | Value::Error(_) => return None,
    }
    Some(state.finish())
}
