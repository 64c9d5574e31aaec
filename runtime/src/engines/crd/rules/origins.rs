//! Finds, by its address, the schema of a list or a map that a rule sees, and the value that it was converted from.
//!
//! Few rules compare or add lists and maps, so the table is filled only when one does.

use std::cell::Cell;

use bumpalo::Bump;

use crate::languages::context::Context;
use crate::program::crd::{Schema, Type};
use crate::values::Value;

/// Where a list or a map comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub schema: &'a Schema<'a>,
    pub stored: Value<'a>,
}

/// An address, and a list's length.
type Identity = (usize, usize);
type Slot<'a> = Cell<Option<(Identity, Origin<'a>)>>;
/// `self` and `oldSelf`, each as stored and as converted.
type Subjects<'a> = [Option<(&'a Value<'a>, &'a Value<'a>)>; 2];

/// A hash table in the arena.
#[derive(Default)]
pub(super) struct Origins<'a> {
    /// Their number is a power of two, and at least half are empty.
    slots: Cell<&'a [Slot<'a>]>,
    count: Cell<usize>,
    /// What the running rule sees, until it is in the table.
    expected: Cell<Option<(&'a Schema<'a>, Subjects<'a>)>>,
}

impl<'a> Origins<'a> {
    /// Says which values the next rules see.
    #[inline]
    pub fn expect(&self, schema: &'a Schema<'a>, subjects: Subjects<'a>) {
        self.expected.set(Some((schema, subjects)));
    }

    /// `None` for a scalar, and for what the rule itself has built.
    pub fn find(&self, cx: &Context<'a>, value: &Value<'a>) -> Option<Origin<'a>> {
        let identity = identity(value)?;
        if let Some((schema, subjects)) = self.expected.take() {
            subjects.into_iter().flatten().for_each(|(stored, typed)| self.add_tree(cx, schema, stored, typed));
        }
        slot(self.slots.get(), identity)?.get().map(|(_, origin)| origin)
    }

    fn add_tree(&self, cx: &Context<'a>, schema: &'a Schema<'a>, stored: &Value<'a>, typed: &Value<'a>) {
        if !self.add(cx, typed, Origin { schema, stored: *stored }) || schema.kind == Type::Any {
            return;
        }
        if let Some(each) = schema.items.as_deref() {
            stored.items().iter().zip(typed.items()).for_each(|(stored, typed)| self.add_tree(cx, each, stored, typed));
        }
        for (key, typed) in typed.entries().iter().filter(|(_, typed)| identity(typed).is_some()) {
            let name = key.as_str().unwrap_or_default();
            if let Some(member) = schema.visible(name) {
                self.add_tree(cx, member, stored.at(name), typed);
            }
        }
    }

    /// Whether it is a list or a map that was not yet in the table.
    pub fn add(&self, cx: &Context<'a>, typed: &Value<'a>, origin: Origin<'a>) -> bool {
        let Some(identity) = identity(typed) else { return false };
        if 2 * self.count.get() >= self.slots.get().len() && !self.grow(cx) {
            return false;
        }
        let Some(free) = slot(self.slots.get(), identity).filter(|slot| slot.get().is_none()) else { return false };
        free.set(Some((identity, origin)));
        self.count.set(self.count.get() + 1);
        true
    }

    fn grow(&self, cx: &Context<'a>) -> bool {
        let length = (self.slots.get().len() * 4).max(16);
        if cx.reserve(length * size_of::<Slot<'_>>()).is_err() {
            return false;
        }
        let slots = &*cx.arena().alloc_slice_fill_default(length);
        for entry in self.slots.replace(slots).iter().filter_map(Cell::get) {
            slot(slots, entry.0).inspect(|slot| slot.set(Some(entry)));
        }
        true
    }
}

/// An empty list with an address that no other has, so that its schema can be found too.
pub(in crate::engines::crd) fn distinct_empty_list(arena: &Bump) -> Value<'_> {
    Value::List(&arena.alloc([Value::Null; 2])[1..1])
}

fn identity(value: &Value<'_>) -> Option<Identity> {
    match *value {
        Value::List(items) => Some((items.as_ptr().addr(), items.len())),
        Value::Map(map) => Some((std::ptr::from_ref(map).addr(), usize::MAX)),
        _ => None,
    }
}

/// The slot that has an identity, or else the one that it would get.
fn slot<'s, 'a>(slots: &'s [Slot<'a>], identity: Identity) -> Option<&'s Slot<'a>> {
    let hash = ((identity.0 as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize;
    let (before, from) = slots.split_at_checked(hash & slots.len().checked_sub(1)?)?;
    from.iter().chain(before).find(|slot| slot.get().is_none_or(|(other, _)| other == identity))
}
