//! All that the stages take from the runtime's feature `mutation`. Without it, `absent.rs` stands here.

use celadmit::__private::library::{Initializer, objects};
use celadmit::__private::{Bump, Context, Map, MapBuilder, Value};

/// The type's name and the fields of what an initializer has built.
pub(crate) fn parts<'a>(value: &Value<'a>) -> Option<(&'static str, &'a Map<'a>)> {
    value.as_initializer().map(|object| (object.type_name, object.fields))
}

/// The value that has these [`parts`].
pub(crate) fn of_parts<'a>(arena: &'a Bump, type_name: &'static str, fields: &'a Map<'a>) -> Value<'a> {
    objects::in_arena(arena, Initializer { type_name, fields })
}

/// What an initializer with these fields gives, and its own cost. `None` if it fails.
pub(crate) fn built<'a>(cx: &Context<'a>, type_name: &'static str, fields: &'a Map<'a>) -> Option<(Value<'a>, u64)> {
    Some((objects::build(cx, type_name, fields).ok()?, objects::COST))
}

/// Ends an initializer at run time.
pub(crate) fn literal<'a>(cx: &Context<'a>, type_name: &'static str, fields: MapBuilder<'a>) -> Value<'a> {
    objects::literal(cx, type_name, fields)
}
