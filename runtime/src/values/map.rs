//! Maps. A small one finds a key through a table of field ids; a large one is sorted, which no choice of keys can slow.

use std::cmp::Ordering;

use bumpalo::Bump;

use super::field::id_of;
use super::{Field, Value, same};

const SLOTS: usize = 64;
/// The most entries of a map that uses the table. The empty slots left over end every search.
const SMALL: usize = 40;

/// A key and its value.
pub type Entry<'a> = (Value<'a>, Value<'a>);

/// An immutable map with distinct keys.
#[derive(Clone, Copy, Debug)]
pub struct Map<'a> {
    entries: &'a [Entry<'a>],
    /// For a small map: one more than the position of each string key, at the first free slot from its id on.
    slots: [u8; SLOTS],
}

impl<'a> Map<'a> {
    /// A map of entries that [`canonical_entries`] has returned.
    pub const fn new(entries: &'a [Entry<'a>]) -> Self {
        let mut slots: [u8; SLOTS] = [0; SLOTS];
        let mut position = 0;
        while position < entries.len() && entries.len() <= SMALL {
            if let Value::Str(key, _) = entries[position].0 {
                let mut slot = id_of(key) as usize % SLOTS;
                while slots[slot] != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = position as u8 + 1;
            }
            position += 1;
        }
        Map { entries, slots }
    }

    /// Copies entries into the arena. Of two with one key the last wins, in CEL as in JSON.
    pub fn build(arena: &'a Bump, entries: &[Entry<'a>]) -> &'a Self {
        Map::of_names(arena, entries).unwrap_or_else(|| arena.alloc(Map::new(canonical_entries(arena, entries))))
    }

    /// The same, if the keys are few, all strings and distinct, as is nearly always so. It is inlined, so that literal
    /// keys get their slots at compile time.
    #[inline(always)]
    pub(crate) fn of_names(arena: &'a Bump, entries: &[Entry<'a>]) -> Option<&'a Self> {
        if entries.len() > SMALL {
            return None;
        }
        let copy = arena.alloc_slice_copy(entries);
        let map = arena.alloc_with(|| Map { entries: copy, slots: [0; SLOTS] });
        for (position, (key, _)) in entries.iter().enumerate() {
            let key = key.as_str()?;
            let free = map.probe(key, id_of(key)).err()?;
            map.slots[free] = position as u8 + 1;
        }
        Some(map)
    }

    /// A copy with one entry set.
    pub(crate) fn with(&self, arena: &'a Bump, key: &'a str, value: Value<'a>) -> &'a Self {
        if let Some(position) = self.get_str(key).map(|old| self.position_of(old)) {
            let entries = arena.alloc_slice_copy(self.entries);
            entries[position].1 = value;
            return arena.alloc(Map { entries, slots: self.slots });
        }
        let new = (Value::text(key), value);
        let free = if self.len() < SMALL { self.probe(key, id_of(key)).err() } else { None };
        let position = match self.len() {
            ..=SMALL => self.len(),
            _ => self.entries.partition_point(|entry| key_order(&entry.0, &new.0).is_lt()),
        };
        let mut entries = bumpalo::collections::Vec::with_capacity_in(self.len() + 1, arena);
        entries.extend_from_slice_copy(&self.entries[..position]);
        entries.push(new);
        entries.extend_from_slice_copy(&self.entries[position..]);
        let mut map = Map { entries: entries.into_bump_slice(), slots: self.slots };
        match free {
            Some(slot) => map.slots[slot] = map.len() as u8,
            None if self.len() == SMALL => map = Map::new(canonical_entries(arena, map.entries)),
            None => {}
        }
        arena.alloc(map)
    }

    /// A map of the same keys, with other values.
    pub(crate) fn replacing_values<E>(
        &self,
        arena: &'a Bump,
        mut replace: impl FnMut(&Value<'a>, &Value<'a>) -> Result<Value<'a>, E>,
    ) -> Result<Self, E> {
        let entries = arena.alloc_slice_copy(self.entries);
        for (key, value) in entries.iter_mut() {
            *value = replace(key, value)?;
        }
        Ok(Map { entries, slots: self.slots })
    }

    /// Where a value that a lookup gave stands among the entries.
    fn position_of(&self, value: &Value<'a>) -> usize {
        (std::ptr::from_ref(value).addr() - self.entries.as_ptr().addr()) / size_of::<Entry<'a>>()
    }

    /// The value under a name, or the free slot that ends the search for it.
    #[inline(always)]
    fn probe(&self, name: &str, id: u32) -> Result<&'a Value<'a>, usize> {
        let mut slot = id as usize % SLOTS;
        while let Some((key, value)) = self.entries.get(usize::from(self.slots[slot]).wrapping_sub(1)) {
            if matches!(key, Value::Str(key, _) if same(key, name)) {
                return Ok(value);
            }
            slot = (slot + 1) % SLOTS;
        }
        Err(slot)
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries. Go's order is random, so no answer may depend on ours.
    #[inline]
    pub fn entries(&self) -> &'a [Entry<'a>] {
        self.entries
    }

    /// Looks up a prepared name.
    #[inline(always)]
    pub fn field(&self, field: &Field) -> Option<&'a Value<'a>> {
        self.field_at_once(field).unwrap_or_else(|| self.named(field.name, field.id))
    }

    /// The answer, if the first slot settles it. That takes no call, and so leaves the caller no register to save.
    #[inline(always)]
    pub(crate) fn field_at_once(&self, field: &Field) -> Option<Option<&'a Value<'a>>> {
        match self.entries.get(usize::from(self.slots[field.id as usize % SLOTS]).wrapping_sub(1)) {
            // A key decoded by a read plan is the field's own static name.
            Some((Value::Str(key, _), value)) if std::ptr::eq(*key, field.name) => Some(Some(value)),
            None if self.len() <= SMALL => Some(None),
            _ => None,
        }
    }

    /// Looks up a string key.
    pub fn get_str(&self, name: &str) -> Option<&'a Value<'a>> {
        self.named(name, id_of(name))
    }

    /// Like `get_str`, but inlined, so that a literal name is hashed at compile time and compared as a constant.
    #[inline(always)]
    pub(crate) fn get_literal(&self, name: &str) -> Option<&'a Value<'a>> {
        self.by_text(name, id_of(name))
    }

    /// Like [`Map::field`], for where a key is seldom the field's own name, as in the maps that the runtime builds.
    #[inline(always)]
    pub(crate) fn by_text(&self, name: &str, id: u32) -> Option<&'a Value<'a>> {
        match self.entries.get(usize::from(self.slots[id as usize % SLOTS]).wrapping_sub(1)) {
            Some((Value::Str(key, _), value)) if same(name, key) => Some(value),
            None if self.len() <= SMALL => None,
            _ => self.named(name, id),
        }
    }

    #[inline(never)]
    fn named(&self, name: &str, id: u32) -> Option<&'a Value<'a>> {
        if self.len() <= SMALL { self.probe(name, id).ok() } else { self.exact(&Value::Str(name, 0)) }
    }

    /// Looks up any key. A number also finds an `int` or `uint` key of its value, but never a `double` key.
    pub fn get(&self, key: &Value<'_>) -> Option<&'a Value<'a>> {
        let whole = match *key {
            Value::Str(name, _) => return self.get_str(name),
            Value::Int(number) => Some(number.into()),
            Value::Uint(number) => Some(number.into()),
            Value::Double(number) if number.is_nan() => return None,
            Value::Double(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        self.exact(key)
            .or_else(|| self.exact(&Value::Int(i64::try_from(whole?).ok()?)))
            .or_else(|| self.exact(&Value::Uint(u64::try_from(whole?).ok()?)))
    }

    #[inline(never)]
    fn exact(&self, key: &Value<'_>) -> Option<&'a Value<'a>> {
        let position = if self.len() <= SMALL {
            self.entries.iter().position(|entry| key_order(&entry.0, key).is_eq())?
        } else {
            self.entries.binary_search_by(|entry| key_order(&entry.0, key)).ok()?
        };
        self.entries.get(position).map(|entry| &entry.1)
    }
}

/// Sorts entries by key and keeps the last of each key.
pub fn canonical_entries<'a>(arena: &'a Bump, entries: &[Entry<'a>]) -> &'a [Entry<'a>] {
    // A stable sort would allocate on the heap.
    let order = arena.alloc_slice_fill_iter(entries);
    order.sort_unstable_by(|a, b| {
        key_order(&a.0, &b.0).then_with(|| std::ptr::from_ref(*b).cmp(&std::ptr::from_ref(*a)))
    });
    let mut kept = bumpalo::collections::Vec::with_capacity_in(entries.len(), arena);
    for entry in order {
        let never_equal = matches!(entry.0, Value::Double(number) if number.is_nan());
        if never_equal || kept.last().is_none_or(|last: &Entry<'a>| key_order(&last.0, &entry.0).is_ne()) {
            kept.push(**entry);
        }
    }
    kept.into_bump_slice()
}

/// A total order on keys in which keys are equal as they are in a Go map: lists, maps and optionals by identity.
pub(crate) fn key_order(a: &Value<'_>, b: &Value<'_>) -> Ordering {
    fn identity(items: &[Value<'_>]) -> i128 {
        (items.as_ptr().addr() as i128) << 32 | items.len() as i128
    }
    fn rank<'v>(key: &'v Value<'_>) -> (u8, i128, &'v [u8]) {
        match *key {
            Value::Str(text, _) => (0, 0, text.as_bytes()),
            Value::Bool(truth) => (1, truth.into(), &[]),
            Value::Int(number) => (2, number.into(), &[]),
            Value::Uint(number) => (3, number.into(), &[]),
            Value::Double(number) => (4, (number + 0.0).to_bits().into(), &[]),
            Value::Bytes(bytes) => (5, 0, bytes),
            Value::Duration(nanos) => (6, nanos.into(), &[]),
            Value::Timestamp(time) => (7, i128::from(time.seconds) << 32 | i128::from(time.nanos), &[]),
            Value::Type(name) => (8, 0, name.as_bytes()),
            Value::List(items) => (9, identity(items), &[]),
            Value::Map(map) => (10, std::ptr::from_ref(map).addr() as i128, &[]),
            Value::Optional(inner) => (11, inner.map_or(0, |at| std::ptr::from_ref(at).addr() as i128), &[]),
            Value::Opaque(opaque) => (12, std::ptr::from_ref(opaque).addr() as i128, &[]),
            Value::Set(members) => (13, identity(members), &[]),
            Value::Number(text) => (14, 0, text.as_bytes()),
            Value::Null | Value::Error(_) => (15, 0, &[]),
        }
    }
    match (a, b) {
        (Value::Str(a, _), Value::Str(b, _)) => a.cmp(b),
        _ => rank(a).cmp(&rank(b)),
    }
}
