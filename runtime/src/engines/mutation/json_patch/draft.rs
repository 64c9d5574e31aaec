//! An object under a patch. A map or list is copied when an operation first goes into it, and is then edited in place,
//! so that many operations on one long list copy it once.

use std::fmt;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::engines::mutation::MAX_DEPTH;
use crate::languages::cel::go_int;
use crate::values::{Map, Value, identical};

pub(super) enum Draft<'a> {
    Untouched(Value<'a>),
    /// A map as it was, and the keys that were visited or changed, in their order. A removed key has `None`.
    Map(&'a Map<'a>, Vec<'a, (&'a str, Option<Draft<'a>>)>),
    /// A list as it was, and as it is.
    List(&'a [Value<'a>], Vec<'a, Draft<'a>>),
}

/// Why a map or list refuses a key.
pub(super) enum BadKey<'a> {
    Missing(&'a str),
    NoNumber(go_int::NumberError<'a>),
    NoNumberToAddAt(&'a str, go_int::NumberError<'a>),
    OutOfRange(i64),
}

impl fmt::Display for BadKey<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BadKey::Missing(key) => write!(out, "Unable to remove nonexistent key: {key}: missing value"),
            BadKey::NoNumber(cause) => cause.fmt(out),
            BadKey::NoNumberToAddAt(key, cause) => write!(out, "value was not a proper array index: '{key}': {cause}"),
            BadKey::OutOfRange(index) => {
                write!(out, "Unable to access invalid index: {index}: invalid index referenced")
            }
        }
    }
}

/// A map or list, and a key that it may or may not have.
pub(super) struct Slot<'d, 'a> {
    parent: &'d mut Draft<'a>,
    pub key: &'a str,
    arena: &'a Bump,
}

impl<'a> Draft<'a> {
    /// The slot that a pointer names, if its parent exists. Text before the pointer's first `/` is ignored.
    pub fn slot(&mut self, arena: &'a Bump, pointer: &'a str) -> Option<Slot<'_, 'a>> {
        let mut keys = pointer.split('/').skip(1).map(|key| unescape(arena, key));
        let mut slot = Slot { parent: self.open(arena)?, key: keys.next()?, arena };
        for (depth, key) in keys.enumerate() {
            let child = slot.into_child().filter(|_| depth < MAX_DEPTH)?;
            slot = Slot { parent: child.open(arena)?, key, arena };
        }
        Some(slot)
    }

    fn open(&mut self, arena: &'a Bump) -> Option<&mut Self> {
        match *self {
            Draft::Untouched(Value::Map(map)) => *self = Draft::Map(map, Vec::with_capacity_in(2, arena)),
            Draft::Untouched(Value::List(items)) => {
                let mut copy = Vec::with_capacity_in(items.len() + 1, arena);
                copy.extend(items.iter().copied().map(Draft::Untouched));
                *self = Draft::List(items, copy);
            }
            Draft::Untouched(_) => return None,
            Draft::Map(..) | Draft::List(..) => {}
        }
        Some(self)
    }

    /// The value so far. Whatever has not changed is the very value that it was.
    pub fn value(&self, arena: &'a Bump) -> Value<'a> {
        match self {
            Draft::Untouched(value) => *value,
            Draft::List(old, items) => {
                let new = &*arena.alloc_slice_fill_iter(items.iter().map(|item| item.value(arena)));
                let is_same = old.len() == new.len() && old.iter().zip(new).all(|(old, new)| identical(old, new));
                Value::List(if is_same { old } else { new })
            }
            Draft::Map(old, edits) => Value::Map(edited(arena, old, edits)),
        }
    }
}

fn edited<'a>(arena: &'a Bump, old: &'a Map<'a>, edits: &[(&'a str, Option<Draft<'a>>)]) -> &'a Map<'a> {
    let mut changes = Vec::with_capacity_in(edits.len(), arena);
    for (key, draft) in edits {
        match (old.get_str(key), draft.as_ref().map(|draft| draft.value(arena))) {
            (Some(old), Some(new)) if identical(old, &new) => {}
            (None, None) => {}
            (_, new) => changes.push((*key, new)),
        }
    }
    match changes[..] {
        [] => old,
        [(key, Some(value))] => old.with(arena, key, value),
        _ => {
            let is_changed = |key: &Value<'_>| changes.binary_search_by_key(&key.as_str(), |it| Some(it.0)).is_ok();
            let kept = old.entries().iter().copied().filter(|(key, _)| !is_changed(key));
            let set = changes.iter().filter_map(|(key, value)| Some((Value::text(key), (*value)?)));
            Map::build(arena, &Vec::from_iter_in(kept.chain(set), arena))
        }
    }
}

impl<'d, 'a> Slot<'d, 'a> {
    fn into_child(self) -> Option<&'d mut Draft<'a>> {
        match self.parent {
            Draft::Map(old, edits) => member(old, edits, self.key).as_mut(),
            Draft::List(_, items) => {
                let position = position(self.key, items.len()).ok()?;
                items.get_mut(position)
            }
            Draft::Untouched(_) => None,
        }
    }

    /// What it holds. A map's missing key is no error, and reads as null.
    pub fn get(&mut self) -> Result<Value<'a>, BadKey<'a>> {
        let draft = match self.parent {
            Draft::Map(old, edits) => member(old, edits, self.key).as_mut(),
            Draft::List(_, items) => {
                let position = position(self.key, items.len())?;
                items.get_mut(position)
            }
            Draft::Untouched(_) => None,
        };
        let Some(draft) = draft else { return Ok(Value::Null) };
        let value = draft.value(self.arena);
        *draft = Draft::Untouched(value);
        Ok(value)
    }

    /// Sets a map's key, or inserts into a list.
    pub fn add(&mut self, value: Value<'a>) -> Result<(), BadKey<'a>> {
        match self.parent {
            Draft::List(_, items) if self.key == "-" => items.push(Draft::Untouched(value)),
            Draft::List(_, items) => match position(self.key, items.len() + 1) {
                Ok(position) => items.insert(position, Draft::Untouched(value)),
                Err(BadKey::NoNumber(cause)) => return Err(BadKey::NoNumberToAddAt(self.key, cause)),
                Err(other) => return Err(other),
            },
            _ => return self.replace(value),
        }
        Ok(())
    }

    /// Sets a map's key, even a missing one, or an item of a list.
    pub fn replace(&mut self, value: Value<'a>) -> Result<(), BadKey<'a>> {
        match self.parent {
            Draft::Map(old, edits) => *member(old, edits, self.key) = Some(Draft::Untouched(value)),
            Draft::List(_, items) => {
                let position = position(self.key, items.len())?;
                items[position] = Draft::Untouched(value);
            }
            Draft::Untouched(_) => {}
        }
        Ok(())
    }

    pub fn remove(&mut self) -> Result<(), BadKey<'a>> {
        match self.parent {
            Draft::Map(old, edits) => drop(member(old, edits, self.key).take().ok_or(BadKey::Missing(self.key))?),
            Draft::List(_, items) => drop(items.remove(position(self.key, items.len())?)),
            Draft::Untouched(_) => {}
        }
        Ok(())
    }
}

fn member<'e, 'a>(
    old: &Map<'a>,
    edits: &'e mut Vec<'a, (&'a str, Option<Draft<'a>>)>,
    key: &'a str,
) -> &'e mut Option<Draft<'a>> {
    let position = edits.binary_search_by_key(&key, |edit| edit.0).unwrap_or_else(|position| {
        edits.insert(position, (key, old.get_str(key).copied().map(Draft::Untouched)));
        position
    });
    &mut edits[position].1
}

/// The position that a key names among `count`. A negative one counts from the end.
fn position(key: &str, count: usize) -> Result<usize, BadKey<'_>> {
    let index = go_int::parse(key).map_err(BadKey::NoNumber)?;
    let distance = usize::try_from(index.unsigned_abs()).ok();
    let position = if index < 0 { distance.and_then(|distance| count.checked_sub(distance)) } else { distance };
    position.filter(|position| *position < count).ok_or(BadKey::OutOfRange(index))
}

fn unescape<'a>(arena: &'a Bump, key: &'a str) -> &'a str {
    if !key.contains('~') {
        return key;
    }
    let mut text = bumpalo::collections::String::with_capacity_in(key.len(), arena);
    for (at, piece) in key.split('~').enumerate() {
        let (mark, rest) = match piece.split_at_checked(1) {
            _ if at == 0 => ("", piece),
            Some(("0", rest)) => ("~", rest),
            Some(("1", rest)) => ("/", rest),
            _ => ("~", piece),
        };
        text.extend([mark, rest]);
    }
    text.into_bump_str()
}
