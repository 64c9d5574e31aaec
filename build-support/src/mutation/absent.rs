//! Stands in without the feature `mutation`. `load` then refuses a mutating policy, so nothing builds an object.

use celadmit::__private::{Bump, Context, Map, MapBuilder, Value};

pub(crate) fn parts<'a>(_: &Value<'a>) -> Option<(&'static str, &'a Map<'a>)> {
    None
}

pub(crate) fn of_parts<'a>(_: &'a Bump, _: &'static str, fields: &'a Map<'a>) -> Value<'a> {
    Value::Map(fields)
}

pub(crate) fn built<'a>(_: &Context<'a>, _: &'static str, _: &'a Map<'a>) -> Option<(Value<'a>, u64)> {
    None
}

pub(crate) fn literal<'a>(cx: &Context<'a>, _: &'static str, fields: MapBuilder<'a>) -> Value<'a> {
    fields.literal(cx)
}
