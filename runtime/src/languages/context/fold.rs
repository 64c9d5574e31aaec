//! What comprehensions iterate over, and the accumulators of those that give a `bool`.
//!
//! The API server expands each macro into a loop over an accumulator variable. The charges here are those of reading
//! and combining that variable.

use std::slice;

use super::{Context, and, or};
use crate::values::{Entry, Fault, Test, Value};

/// The elements of a list or the entries of a map. What is neither has no elements, and fails the comprehension.
pub struct Range<'a> {
    items: slice::Iter<'a, Value<'a>>,
    entries: slice::Iter<'a, Entry<'a>>,
    position: i64,
    fault: Option<Fault<'a>>,
}

impl<'a> Range<'a> {
    /// For a comprehension with one variable, or with two if `paired`.
    #[inline]
    pub fn over(cx: &Context<'a>, value: &Value<'a>, paired: bool) -> Self {
        let (items, entries, fault): (&'a [Value<'a>], &'a [Entry<'a>], Option<Fault<'a>>) = match value {
            Value::List(items) => (items, &[], None),
            Value::Map(map) => (&[], map.entries(), None),
            _ => (&[], &[], Some(not_iterable(cx, value, paired))),
        };
        Range { items: items.iter(), entries: entries.iter(), position: -1, fault }
    }

    /// The next element or key.
    #[inline]
    pub fn advance(&mut self, cx: &Context<'a>) -> Option<&'a Value<'a>> {
        let next = match self.items.next() {
            Some(item) => item,
            None => &self.entries.next()?.0,
        };
        if cx.stopped() { None } else { Some(next) }
    }

    /// The next index and element, or key and value.
    #[inline]
    pub fn advance_pair(&mut self, cx: &Context<'a>) -> Option<(Value<'a>, &'a Value<'a>)> {
        self.position += 1;
        let next = match self.items.next() {
            Some(item) => (Value::Int(self.position), item),
            None => self.entries.next().map(|(key, value)| (*key, value))?,
        };
        if cx.stopped() { None } else { Some(next) }
    }

    /// How many are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.items.len() + self.entries.len()
    }

    /// Ends the loop, and charges for the macro's result.
    #[inline]
    pub(super) fn end(self, cx: &Context<'a>, steps: u64) -> Result<(), Fault<'a>> {
        self.fault.map_or(Ok(()), Err)?;
        cx.steps(steps);
        Ok(())
    }
}

#[cold]
fn not_iterable<'a>(cx: &Context<'a>, value: &Value<'a>, paired: bool) -> Fault<'a> {
    match value {
        Value::Error(fault) => *fault,
        _ if paired => cx.fault(format_args!("unsupported comprehension range type: {}", value.go_type())),
        _ => cx.fault(format_args!("got '{}', expected iterable type", value.go_type())),
    }
}

/// The state of `all`, or of `exists` if `EXISTS`.
pub struct Quantifier<'a, const EXISTS: bool>(Test<'a>);

impl Quantifier<'_, false> {
    /// The state of `all` before the first element.
    #[inline(always)]
    pub fn all() -> Self {
        Quantifier(Ok(true))
    }
}

impl Quantifier<'_, true> {
    /// The state of `exists` before the first element.
    #[inline(always)]
    pub fn exists() -> Self {
        Quantifier(Ok(false))
    }
}

impl<'a, const EXISTS: bool> Quantifier<'a, EXISTS> {
    /// Begins a round. The API server finds out that it may stop only once it has another element, and charges for that.
    #[inline(always)]
    pub fn is_decided(&self, cx: &Context<'a>) -> bool {
        let decided = matches!(self.0, Ok(truth) if truth == EXISTS);
        cx.steps(2 + u64::from(EXISTS) + u64::from(!decided));
        decided
    }

    /// Takes the predicate's result.
    #[inline(always)]
    pub fn take(&mut self, test: Test<'a>) {
        self.0 = if EXISTS { or(self.0, test) } else { and(self.0, test) };
    }

    /// The result.
    #[inline(always)]
    pub fn end(self, cx: &Context<'a>, range: Range<'a>) -> Test<'a> {
        range.end(cx, 1)?;
        self.0
    }
}

/// The state of `exists_one`.
pub struct Counter<'a>(Result<u64, Fault<'a>>);

impl<'a> Counter<'a> {
    /// The state before the first element.
    #[inline]
    pub fn start() -> Self {
        Counter(Ok(0))
    }

    /// Takes the predicate's result. A later error replaces an earlier one.
    #[inline]
    pub fn take(&mut self, cx: &Context<'a>, test: Test<'a>) {
        match test {
            Ok(false) => {}
            Ok(true) => {
                cx.steps(2);
                self.0 = self.0.map(|count| count + 1);
            }
            Err(fault) => self.0 = Err(fault),
        }
    }

    /// The result.
    #[inline]
    pub fn end(self, cx: &Context<'a>, range: Range<'a>) -> Test<'a> {
        range.end(cx, 2)?;
        Ok(self.0? == 1)
    }
}
