//! The hook by which the lists and maps that a CRD's rule sees behave as their schema says.
//!
//! A value does not carry its schema, so that policies pay nothing for it. Only operations on lists and maps look here.

use super::Context;
use crate::values::{Fault, Test, Value};

/// The operations that depend on a schema. No operand is an error.
pub(crate) trait Typed<'a> {
    /// `left == right`.
    fn equals(&self, cx: &Context<'a>, left: &Value<'a>, right: &Value<'a>) -> Test<'a>;

    /// `item in list`.
    fn contains(&self, cx: &Context<'a>, list: &Value<'a>, item: &Value<'a>) -> Test<'a>;

    /// Whether a list has a schema, as one that the rule has built does not.
    fn has_schema(&self, cx: &Context<'a>, list: &'a [Value<'a>]) -> bool;

    /// `left + right` on lists, or `None` if the left one has no schema.
    fn add(&self, cx: &Context<'a>, left: &Value<'a>, right: &[Value<'a>]) -> Option<Result<Value<'a>, Fault<'a>>>;

    /// The value as the object holds it: a map with its null and unknown fields, which count in its size.
    fn stored(&self, cx: &Context<'a>, value: &Value<'a>) -> Value<'a>;
}

impl<'a> Context<'a> {
    /// The hook, if a rule is running and the value is or may hold a list or a map.
    #[inline(always)]
    pub(crate) fn typed_for(&self, value: &Value<'a>) -> Option<&'a dyn Typed<'a>> {
        self.typed.get().filter(|_| matches!(value, Value::List(_) | Value::Map(_) | Value::Optional(Some(_))))
    }

    /// [`Value::equals`], by the left operand's schema if it has one.
    #[inline(always)]
    pub(crate) fn equals(&self, left: &Value<'a>, right: &Value<'a>) -> Test<'a> {
        self.typed_for(left).map_or_else(|| left.equals(right), |typed| typed.equals(self, left, right))
    }

    /// Sets a rule's `self` and `oldSelf`.
    #[inline]
    pub(crate) fn set_self(&self, new: &'a Value<'a>, old: &'a Value<'a>) {
        self.inputs.object.set(new);
        self.inputs.old_object.set(old);
        self.results.forget();
    }
}
