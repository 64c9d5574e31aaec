//! A serde `Serializer` that fills the arena from any struct, as if it had gone through JSON.

use std::fmt::{self, Display};

use bumpalo::Bump;
use bumpalo::collections::Vec;
use serde::ser::{self, Serialize};

use super::{Named, Plan};
use crate::values::{EMPTY_MAP, Entry, Error, ErrorKind, GoValue, Map, Value};

/// `Serialize` recurses on the caller's stack, so structs cannot go as deep as JSON.
const MAX_DEPTH: usize = 256;

/// Copies all of a struct into the arena.
pub fn decode_struct<'a>(source: &(impl Serialize + ?Sized), arena: &'a Bump) -> Result<Value<'a>, Error> {
    serialize(source, arena, &Plan::whole())
}

pub(crate) fn serialize<'a>(
    source: &(impl Serialize + ?Sized),
    arena: &'a Bump,
    plan: &Plan,
) -> Result<Value<'a>, Error> {
    let mut members = Vec::new_in(arena);
    source.serialize(Filler { members: &mut members, plan, depth: 0 }).map_err(|failure| failure.0)
}

#[derive(Debug)]
struct Failure(Error);

impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Failure(Error::new(ErrorKind::Malformed, format!("the object cannot be serialized: {message}")))
    }
}

type Filled<'a> = Result<Value<'a>, Failure>;

struct Filler<'s, 'a> {
    /// The members so far of every list and map that is open, innermost last. A list's have a null key.
    members: &'s mut Vec<'a, Entry<'a>>,
    plan: &'s Plan,
    depth: usize,
}

/// An open list or map.
struct Container<'s, 'a> {
    members: &'s mut Vec<'a, Entry<'a>>,
    /// `None` inside an enum variant that is not read.
    plan: Option<&'s Plan>,
    depth: usize,
    first_member: usize,
    /// The key whose value comes next, and that value's plan.
    pending: Option<(Value<'a>, &'s Plan)>,
    /// The name of the enum variant around it.
    variant: Option<&'static str>,
}

impl<'s, 'a> Filler<'s, 'a> {
    fn open(self, variant: Option<&'static str>) -> Result<Container<'s, 'a>, Failure> {
        if self.depth >= MAX_DEPTH {
            let message = "the struct is nested deeper than the limit of 256 levels; pass it as JSON";
            return Err(Failure(Error::new(ErrorKind::TooLarge, message)));
        }
        let plan = variant.map_or(Some(self.plan), |name| plan_of(self.plan, name));
        let first_member = self.members.len();
        Ok(Container { members: self.members, plan, depth: self.depth + 1, first_member, pending: None, variant })
    }
}

#[inline]
fn plan_of<'s>(plan: &'s Plan, key: &str) -> Option<&'s Plan> {
    if plan.whole { Some(plan) } else { plan.field(key).map(|named| &*named.plan).or(plan.each.as_deref()) }
}

impl<'s, 'a> Container<'s, 'a> {
    fn member(&mut self, key: Value<'a>, plan: &Plan, source: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        let value = source.serialize(Filler { members: self.members, plan, depth: self.depth })?;
        self.members.push((key, value));
        Ok(())
    }

    fn element(&mut self, source: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        match self.plan.and_then(|plan| if plan.whole { Some(plan) } else { plan.each.as_deref() }) {
            Some(plan) => self.member(Value::Null, plan, source),
            None => Ok(()),
        }
    }

    fn field(&mut self, key: &'static str, source: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        self.select(key);
        self.pending.take().map_or(Ok(()), |(key, plan)| self.member(key, plan, source))
    }

    #[inline(never)]
    fn select(&mut self, key: &'a str) {
        self.pending = self.plan.and_then(|plan| match plan.field(key) {
            Some(Named { name, chars, plan }) => Some((Value::Str(name, *chars), &**plan)),
            None => Some((Value::text(key), if plan.whole { plan } else { plan.each.as_deref()? })),
        });
    }

    #[inline(never)]
    fn close(self, is_map: bool) -> Filled<'a> {
        let arena = self.members.bump();
        let members = self.members.get(self.first_member..).unwrap_or_default();
        let value = match is_map {
            true if members.is_empty() => EMPTY_MAP,
            true => Value::Map(Map::build(arena, members)),
            false => Value::List(arena.alloc_slice_fill_iter(members.iter().map(|member| member.1))),
        };
        self.members.truncate(self.first_member);
        Ok(self.variant.map_or(value, |name| Value::Map(Map::build(arena, &[(Value::text(name), value)]))))
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, number: $type) -> Filled<'a> {
            Ok(i64::try_from(i128::try_from(number).unwrap_or(i128::MAX)).map_or(Value::Double(number as f64), Value::Int))
        }
    )*};
}

impl<'s, 'a> ser::Serializer for Filler<'s, 'a> {
    type Ok = Value<'a>;
    type Error = Failure;
    type SerializeSeq = Container<'s, 'a>;
    type SerializeTuple = Container<'s, 'a>;
    type SerializeTupleStruct = Container<'s, 'a>;
    type SerializeTupleVariant = Container<'s, 'a>;
    type SerializeMap = Container<'s, 'a>;
    type SerializeStruct = Container<'s, 'a>;
    type SerializeStructVariant = Container<'s, 'a>;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);

    fn serialize_bool(self, truth: bool) -> Filled<'a> {
        Ok(Value::Bool(truth))
    }

    fn serialize_f32(self, number: f32) -> Filled<'a> {
        // JSON has the shortest digits of the `f32`, which are not those of the same number as an `f64`.
        self.serialize_f64(number.to_string().parse().unwrap_or(f64::NAN))
    }

    fn serialize_f64(self, number: f64) -> Filled<'a> {
        Ok(if number.is_finite() { Value::Double(number) } else { Value::Null })
    }

    fn serialize_char(self, letter: char) -> Filled<'a> {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Filled<'a> {
        Ok(Value::text(self.members.bump().alloc_str(text)))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Filled<'a> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Filled<'a> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, source: &T) -> Filled<'a> {
        source.serialize(self)
    }

    fn serialize_unit(self) -> Filled<'a> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Filled<'a> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Filled<'a> {
        Ok(Value::text(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, source: &T) -> Filled<'a> {
        source.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, source: &T) -> Filled<'a>
    where
        T: Serialize + ?Sized,
    {
        let mut map = self.open(None)?;
        map.field(variant, source)?;
        map.close(true)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'s, 'a>, Failure> {
        self.open(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'s, 'a>, Failure> {
        self.open(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Container<'s, 'a>, Failure> {
        self.open(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Container<'s, 'a>, Failure> {
        self.open(Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'s, 'a>, Failure> {
        self.open(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Container<'s, 'a>, Failure> {
        self.open(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Container<'s, 'a>, Failure> {
        self.open(Some(name))
    }
}

macro_rules! containers {
    ($($trait:ident: $method:ident($($key:ident)?) => $add:ident, is_map: $is_map:literal;)*) => {$(
        impl<'a> ser::$trait for Container<'_, 'a> {
            type Ok = Value<'a>;
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? source: &T) -> Result<(), Failure> {
                self.$add($($key,)? source)
            }

            fn end(self) -> Filled<'a> {
                self.close($is_map)
            }
        }
    )*};
}

containers! {
    SerializeSeq: serialize_element() => element, is_map: false;
    SerializeTuple: serialize_element() => element, is_map: false;
    SerializeTupleStruct: serialize_field() => element, is_map: false;
    SerializeTupleVariant: serialize_field() => element, is_map: false;
    SerializeStruct: serialize_field(key) => field, is_map: true;
    SerializeStructVariant: serialize_field(key) => field, is_map: true;
}

impl<'a> ser::SerializeMap for Container<'_, 'a> {
    type Ok = Value<'a>;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, source: &T) -> Result<(), Failure> {
        let Some(plan) = self.plan else { return Ok(()) };
        let key = match source.serialize(Filler { members: self.members, plan, depth: self.depth })? {
            Value::Str(key, _) => key,
            key @ (Value::Int(_) | Value::Bool(_)) => self.members.bump().alloc_str(&GoValue(&key).to_string()),
            _ => return Err(ser::Error::custom("a map's key must be a string")),
        };
        self.select(key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, source: &T) -> Result<(), Failure> {
        self.pending.take().map_or(Ok(()), |(key, plan)| self.member(key, plan, source))
    }

    fn end(self) -> Filled<'a> {
        self.close(true)
    }
}
