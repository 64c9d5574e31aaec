//! A loaded node of an expression, and the conversions between the types that it can give.

use std::panic::RefUnwindSafe;

use celadmit::__private::{Context, Remembered, Test, Value};

/// The locals of a running function, by slot. Beside its value, an invariant holds its cost, and the variable of an
/// `OptMap` what its first use costs.
pub(super) type Slots<'a> = [Remembered<'a>];

/// What the runtime asks of code that threads share.
pub(super) trait Shareable: Sync + RefUnwindSafe + 'static {}

impl<T: Sync + RefUnwindSafe + 'static> Shareable for T {}

type KeptFn = dyn for<'a> Fn(&Context<'a>, &Slots<'a>) -> &'a Value<'a> + Sync + RefUnwindSafe;
type OwnedFn = dyn for<'a> Fn(&Context<'a>, &Slots<'a>) -> Value<'a> + Sync + RefUnwindSafe;
type TestFn = dyn for<'a> Fn(&Context<'a>, &Slots<'a>) -> Test<'a> + Sync + RefUnwindSafe;

/// The commonest leaves take no call. A `u32` is the units that one costs.
#[derive(Clone, Copy)]
pub(super) enum Node {
    Constant(&'static Value<'static>),
    Object(u32),
    Local(usize, u32),
    /// Its result is in the arena, or static.
    Kept(&'static KeptFn),
    Owned(&'static OwnedFn),
    Test(&'static TestFn),
}

pub(super) fn kept(code: impl for<'a> Fn(&Context<'a>, &Slots<'a>) -> &'a Value<'a> + Shareable) -> Node {
    Node::Kept(Box::leak(Box::new(code)))
}

pub(super) fn owned(code: impl for<'a> Fn(&Context<'a>, &Slots<'a>) -> Value<'a> + Shareable) -> Node {
    Node::Owned(Box::leak(Box::new(code)))
}

pub(super) fn test(code: impl for<'a> Fn(&Context<'a>, &Slots<'a>) -> Test<'a> + Shareable) -> Node {
    Node::Test(Box::leak(Box::new(code)))
}

#[inline]
fn followed<T>(result: T, after: impl FnOnce()) -> T {
    after();
    result
}

/// A slot is read only where it is bound.
#[inline]
pub(super) fn local<'a>(slot: &Remembered<'a>) -> (&'a Value<'a>, u64) {
    slot.get().unwrap_or((&Value::Null, 0))
}

impl Node {
    #[inline]
    pub fn kept<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> &'a Value<'a> {
        match *self {
            Node::Local(slot, units) => cx.paid(units.into(), local(&slots[slot]).0),
            Node::Kept(code) => code(cx, slots),
            _ => self.kept_slowly(cx, slots),
        }
    }

    fn kept_slowly<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> &'a Value<'a> {
        match *self {
            Node::Constant(value) => value,
            Node::Object(units) => cx.paid(units.into(), cx.object()),
            Node::Owned(code) => cx.keep(code(cx, slots)),
            Node::Test(code) => cx.keep_test(code(cx, slots)),
            Node::Local(..) | Node::Kept(_) => self.kept(cx, slots),
        }
    }

    /// Unlike [`Node::kept`], it takes no room in the arena.
    #[inline]
    pub fn owned<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> Value<'a> {
        match *self {
            Node::Constant(value) => *value,
            Node::Owned(code) => code(cx, slots),
            _ => *self.kept(cx, slots),
        }
    }

    #[inline]
    pub fn test<'a>(&self, cx: &Context<'a>, slots: &Slots<'a>) -> Test<'a> {
        match *self {
            Node::Test(code) => code(cx, slots),
            _ => self.owned(cx, slots).test(),
        }
    }

    /// Calls `after` each time that it has been evaluated.
    pub fn then(self, after: impl Fn(&Context<'_>) + Shareable) -> Node {
        match self {
            Node::Test(code) => test(move |cx, slots| followed(code(cx, slots), || after(cx))),
            Node::Owned(code) => owned(move |cx, slots| followed(code(cx, slots), || after(cx))),
            _ => kept(move |cx, slots| followed(self.kept(cx, slots), || after(cx))),
        }
    }
}
