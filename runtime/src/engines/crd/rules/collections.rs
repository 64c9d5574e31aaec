//! `==`, `in` and `+` on the lists and maps of a custom resource. Only the left operand's schema counts.
//!
//! The API server pairs the items of sets and map lists by their stored form, but takes the right operand's scalars as
//! converted. So a set of dates does not equal its copy, and a set of objects cannot be compared at all.

use std::cmp::Ordering;

use bumpalo::collections::Vec;

use super::convert::convert;
use super::origins::{Origin, Origins, distinct_empty_list};
use crate::engines::crd::correlate::is_identical;
use crate::languages::context::{Context, Typed};
use crate::program::crd::{ListType, Schema, Type};
use crate::values::{Fault, Map, Test, Value, key_order};

/// How far a comparison looks for values with a schema inside those that a rule has built.
const BUILT_DEPTH: u8 = 32;

impl<'a> Typed<'a> for Origins<'a> {
    fn equals(&self, cx: &Context<'a>, left: &Value<'a>, right: &Value<'a>) -> Test<'a> {
        Operation { cx, origins: self }.operands_equal(left, right, BUILT_DEPTH)
    }

    fn contains(&self, cx: &Context<'a>, list: &Value<'a>, item: &Value<'a>) -> Test<'a> {
        let operation = Operation { cx, origins: self };
        let is_plain = |value: &Value<'a>| value.is_ok() && cx.typed_for(value).is_none();
        if list.items().iter().all(is_plain) || self.find(cx, list).is_none() {
            return Ok(list.items().iter().any(|other| matches!(operation.equal(item, other, BUILT_DEPTH), Ok(true))));
        }
        let mut outcome = Ok(false);
        for other in list.items() {
            match operation.equal(other, item, BUILT_DEPTH) {
                Ok(true) => return Ok(true),
                failed => outcome = outcome.and(failed),
            }
        }
        outcome
    }

    fn has_schema(&self, cx: &Context<'a>, list: &'a [Value<'a>]) -> bool {
        self.find(cx, &Value::List(list)).is_some()
    }

    fn add(&self, cx: &Context<'a>, left: &Value<'a>, right: &[Value<'a>]) -> Option<Result<Value<'a>, Fault<'a>>> {
        let origin = self.find(cx, left)?;
        Some(Operation { cx, origins: self }.sum(origin, origin.schema.items.as_deref()?, left.items(), right))
    }

    fn stored(&self, cx: &Context<'a>, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Optional(Some(inner)) => self.stored(cx, inner),
            _ => self.find(cx, value).map_or(*value, |origin| origin.stored),
        }
    }
}

#[derive(Clone, Copy)]
struct Operation<'o, 'a> {
    cx: &'o Context<'a>,
    origins: &'o Origins<'a>,
}

impl<'a> Operation<'_, 'a> {
    fn stored(self, value: &Value<'a>) -> Value<'a> {
        self.origins.stored(self.cx, value)
    }

    /// The operator looks for null first, which a list or map with a schema does not do for its members.
    fn operands_equal(self, left: &Value<'a>, right: &Value<'a>, depth: u8) -> Test<'a> {
        if right.is_null() { Ok(left.is_null()) } else { self.equal(left, right, depth) }
    }

    fn equal(self, left: &Value<'a>, right: &Value<'a>, depth: u8) -> Test<'a> {
        let Some(origin) = self.origins.find(self.cx, left) else { return self.built_equal(left, right, depth) };
        match (*left, *right) {
            _ if origin.schema.kind == Type::Any => Ok(is_identical(left, &self.stored(right))),
            (Value::List(left), Value::List(right)) => self.lists_equal(origin, left, right),
            (Value::Map(left), Value::Map(map)) => {
                self.maps_equal(origin, left, map, self.origins.find(self.cx, right))
            }
            (_, Value::Error(fault)) => Err(fault),
            _ => Err(Fault::NO_SUCH_OVERLOAD),
        }
    }

    /// For a left operand with no schema. Inside it, a comparison that fails counts as equal.
    fn built_equal(self, left: &Value<'a>, right: &Value<'a>, depth: u8) -> Test<'a> {
        let nested = |left, right| self.operands_equal(left, right, depth - 1).unwrap_or(true);
        match (*left, *right) {
            (Value::Error(fault), _) => Err(fault),
            _ if depth == 0 => left.equals(right),
            (Value::Optional(Some(left)), Value::Optional(Some(right))) => self.equal(left, right, depth - 1),
            (Value::List(left), Value::List(right)) => {
                Ok(left.len() == right.len() && left.iter().zip(right).all(|(left, right)| nested(left, right)))
            }
            (Value::Map(left), Value::Map(map)) => Ok(Some(left.len()) == self.stored(right).size()
                && left.entries().iter().all(|(key, left)| map.get(key).is_some_and(|right| nested(left, right)))),
            _ => left.equals(right),
        }
    }

    /// Null fields count in the size. A field with no schema is compared only where both sides have it.
    fn maps_equal(self, origin: Origin<'a>, left: &Map<'a>, right: &Map<'a>, other: Option<Origin<'a>>) -> Test<'a> {
        let other = other.and_then(|other| if let Value::Map(stored) = other.stored { Some(stored) } else { None });
        if origin.stored.entries().len() != other.unwrap_or(right).len() {
            return Ok(false);
        }
        all(origin.stored.entries(), |(key, stored)| {
            if origin.schema.visible(key.as_str().unwrap_or_default()).is_none() {
                return Ok(other
                    .ok_or(Fault::NO_SUCH_OVERLOAD)?
                    .get(key)
                    .is_none_or(|other| is_identical(stored, other)));
            }
            match (left.get(key), right.get(key)) {
                (Some(left), Some(right)) => self.equal(left, right, BUILT_DEPTH),
                (left, right) => Ok(left.is_none() && right.is_none()),
            }
        })
    }

    fn lists_equal(self, origin: Origin<'a>, left: &[Value<'a>], right: &[Value<'a>]) -> Test<'a> {
        if left.len() != right.len() {
            return Ok(false);
        }
        if origin.schema.list_type == ListType::Atomic {
            return all(left.iter().zip(right), |(left, right)| self.equal(left, right, BUILT_DEPTH));
        }
        let index = Index::new(self.cx, origin.schema, origin.stored.items())?;
        all(right, |item| match index.positions(&self.stored(item))?.last().and_then(|at| left.get(*at)) {
            Some(paired) if origin.schema.list_type == ListType::Map => self.equal(paired, item, BUILT_DEPTH),
            found => Ok(found.is_some()),
        })
    }

    /// A set gains the items that it lacks, and a map list has its items replaced by those with their keys.
    fn sum(
        self,
        origin: Origin<'a>,
        each: &Schema<'a>,
        left: &[Value<'a>],
        right: &[Value<'a>],
    ) -> Result<Value<'a>, Fault<'a>> {
        let (cx, schema) = (self.cx, origin.schema);
        cx.reserve(3 * (size_of_val(left) + size_of_val(right)))?;
        let start = |items| {
            let mut list = Vec::with_capacity_in(left.len() + right.len(), cx.arena());
            list.extend_from_slice_copy(items);
            list
        };
        let (mut typed, mut stored, mut both) =
            (start(left), start(origin.stored.items()), start(origin.stored.items()));
        both.extend(right.iter().map(|item| self.stored(item)));
        let index = Index::new(
            cx,
            schema,
            match schema.list_type {
                ListType::Atomic => &[],
                ListType::Set => &both,
                ListType::Map => origin.stored.items(),
            },
        )?;
        for ((position, raw), item) in both.iter().enumerate().skip(left.len()).zip(right) {
            let is_scalar = item.is_ok() && !matches!(item, Value::List(_) | Value::Map(_));
            let item = is_scalar.then(|| convert(cx, each, item, false)).flatten().unwrap_or(*item);
            match (schema.list_type, index.positions(raw)?) {
                (ListType::Set, [first, ..]) if *first < position => {}
                (ListType::Map, [.., last]) => {
                    if let Some(places) = typed.get_mut(*last).zip(stored.get_mut(*last)) {
                        (*places.0, *places.1) = (item, *raw);
                    }
                }
                _ => {
                    typed.push(item);
                    stored.push(*raw);
                }
            }
        }
        let sum = if typed.is_empty() { distinct_empty_list(cx.arena()) } else { Value::List(typed.into_bump_slice()) };
        self.origins.add(cx, &sum, Origin { schema, stored: Value::List(stored.into_bump_slice()) });
        Ok(sum)
    }
}

/// The first outcome that is not true.
fn all<'a, T>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> Test<'a>) -> Test<'a> {
    items.into_iter().map(test).find(|outcome| !matches!(outcome, Ok(true))).unwrap_or(Ok(true))
}

/// The stored items of a set or a map list, by their keys.
struct Index<'i, 'a> {
    cx: &'i Context<'a>,
    schema: &'i Schema<'a>,
    items: &'i [Value<'a>],
    sorted: Vec<'a, usize>,
}

impl<'i, 'a> Index<'i, 'a> {
    fn new(cx: &'i Context<'a>, schema: &'i Schema<'a>, items: &'i [Value<'a>]) -> Result<Self, Fault<'a>> {
        cx.reserve(items.len() * size_of::<usize>())?;
        let mut index = Index { cx, schema, items, sorted: Vec::new_in(cx.arena()) };
        let mut sorted = Vec::with_capacity_in(items.len(), cx.arena());
        for (position, item) in items.iter().enumerate() {
            sorted.extend(index.has_key(item)?.then_some(position));
        }
        sorted.sort_unstable_by(|a, b| index.order(*a, index.item(*b)).then(a.cmp(b)));
        index.sorted = sorted;
        Ok(index)
    }

    /// The positions of the items that have this one's key, in their order.
    fn positions(&self, item: &Value<'a>) -> Result<&[usize], Fault<'a>> {
        if !self.has_key(item)? {
            return Ok(&[]);
        }
        let start = self.sorted.partition_point(|at| self.order(*at, item).is_lt());
        let end = self.sorted.partition_point(|at| self.order(*at, item).is_le());
        Ok(self.sorted.get(start..end).unwrap_or_default())
    }

    /// Whether an item can be paired at all. The API server panics on a key that Go cannot hash.
    fn has_key(&self, item: &Value<'a>) -> Test<'a> {
        let is_set = self.schema.list_type == ListType::Set;
        let fields = self.schema.view.found_keys.iter().map(|key| item.at(key));
        let is_unhashable = |part: &&Value<'a>| matches!(part, Value::List(_) | Value::Map(_) | Value::Bytes(_));
        if let Some(part) = is_set.then_some(item).into_iter().chain(fields).find(is_unhashable) {
            self.cx.abort(format_args!("runtime error: hash of unhashable type {}", part.native_type()));
            return Err(Fault::NO_SUCH_OVERLOAD);
        }
        Ok(if is_set { item.is_ok() && !item.is_null() } else { matches!(item, Value::Map(_)) })
    }

    fn item(&self, position: usize) -> &Value<'a> {
        self.items.get(position).unwrap_or(&Value::Null)
    }

    fn order(&self, position: usize, other: &Value<'a>) -> Ordering {
        let item = self.item(position);
        if self.schema.list_type == ListType::Set {
            return key_order(item, other);
        }
        let by_key = |key: &&str| key_order(item.at(key), other.at(key));
        self.schema.view.found_keys.iter().map(by_key).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}
