//! Results of subexpressions that policies have in common, kept for the rest of the request, and of those that
//! a loop's body repeats, kept for the round.

use std::cell::Cell;

use bumpalo::Bump;

use super::meter::EXPRESSION_LIMIT;
use super::{Context, ValueCode};
use crate::values::{Test, Value};

/// Two results in one slot only displace each other, so the number of policies does not decide how much is cleared.
const SLOTS: usize = 256;

/// A subexpression that depends on `object` and `oldObject` alone.
#[derive(Debug)]
pub struct Shared {
    /// Unique in its set, even a joined one, and not 0.
    pub id: u32,
    /// Evaluates it.
    pub code: ValueCode,
}

#[derive(Clone, Copy, Default)]
struct Known<'a> {
    value: Option<&'a Value<'a>>,
    id: u32,
    cost: u32,
}

/// The slots are made for the first result, since most requests to Pod Security or Rego alone have none.
#[derive(Default)]
pub(super) struct Results<'a>(Cell<Option<&'a [Cell<Known<'a>>; SLOTS]>>);

impl<'a> Results<'a> {
    #[inline(always)]
    fn get(&self, id: u32) -> Option<Known<'a>> {
        Some(self.0.get()?[id as usize % SLOTS].get())
    }

    fn set(&self, known: Known<'a>, arena: &'a Bump) {
        let empty = || [const { Cell::new(Known { value: None, id: 0, cost: 0 }) }; SLOTS];
        let slots = self.0.get().unwrap_or_else(|| arena.alloc_with(empty));
        self.0.set(Some(slots));
        slots[known.id as usize % SLOTS].set(known);
    }

    pub fn forget(&self) {
        self.0.get().into_iter().flatten().for_each(|slot| slot.set(Known::default()));
    }
}

/// A value, and what evaluating it cost.
pub type Remembered<'a> = Cell<Option<(&'a Value<'a>, u64)>>;

/// A subexpression that depends on a loop's variable alone, for one round of that loop.
pub struct Once<'a, F> {
    code: F,
    known: Remembered<'a>,
}

impl<'a, F: Fn() -> &'a Value<'a>> Once<'a, F> {
    /// It is evaluated at its first use.
    #[inline(always)]
    pub fn new(code: F) -> Self {
        Once { code, known: Cell::new(None) }
    }

    /// Its value, at the cost of evaluating it.
    #[inline(always)]
    pub fn get(&self, cx: &Context<'a>) -> &'a Value<'a> {
        cx.once(&self.known, &self.code)
    }
}

impl<'a> Context<'a> {
    /// What is `known`, or else the result of `code`. Either way, it costs what `code` does.
    #[inline(always)]
    pub fn once(&self, known: &Remembered<'a>, code: &impl Fn() -> &'a Value<'a>) -> &'a Value<'a> {
        match known.get() {
            Some((value, cost)) if self.cost() + cost <= EXPRESSION_LIMIT => self.paid(cost, value),
            _ => self.remember(known, code),
        }
    }

    #[inline(never)]
    fn remember(&self, known: &Remembered<'a>, code: &impl Fn() -> &'a Value<'a>) -> &'a Value<'a> {
        let before = self.cost();
        let value = code();
        known.set((self.cost() <= EXPRESSION_LIMIT).then(|| (value, self.cost().saturating_sub(before))));
        value
    }

    /// The value of a shared subexpression, at the cost of evaluating it.
    #[inline]
    pub fn shared(&self, shared: &Shared) -> &'a Value<'a> {
        match self.known(shared.id) {
            // Where the limit is crossed, the step that crosses it matters.
            Some((value, cost)) if self.cost() + cost <= EXPRESSION_LIMIT => self.paid(cost, value),
            _ => self.evaluate_shared(shared),
        }
    }

    /// The value and the cost of a shared subexpression that has been evaluated.
    #[inline(always)]
    pub(super) fn known(&self, id: u32) -> Option<(&'a Value<'a>, u64)> {
        let known = self.results.get(id).filter(|known| known.id == id)?;
        Some((known.value?, known.cost.into()))
    }

    /// If a shared test is known to be true: spends what a whole expression costs that ends with it.
    #[inline(always)]
    pub(crate) fn passes_by(&self, id: u32) -> bool {
        let Some((Value::Bool(true), cost)) = self.known(id) else { return false };
        self.meter.spend(cost);
        true
    }

    #[inline(never)]
    fn evaluate_shared(&self, shared: &Shared) -> &'a Value<'a> {
        let before = self.cost();
        let value = shared.code.run(self);
        if self.cost() <= EXPRESSION_LIMIT {
            let known = Known { value: Some(value), id: shared.id, cost: self.cost().saturating_sub(before) as u32 };
            self.results.set(known, self.arena());
        }
        value
    }

    /// A test's outcome as a value in the arena, or a static one.
    #[inline]
    pub fn keep_test(&self, test: Test<'a>) -> &'a Value<'a> {
        match test {
            Ok(true) => &Value::Bool(true),
            Ok(false) => &Value::Bool(false),
            Err(fault) => self.keep(Value::Error(fault)),
        }
    }
}
