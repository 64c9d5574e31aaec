//! Resource quantities, such as `500m` and `128Mi`.
//!
//! The API server holds a quantity as a scaled integer or as a big decimal, and a policy can tell which: a decimal is
//! never an integer, `add` and `sub` change a decimal receiver in place, and comparing with a decimal turns the
//! receiver into one. So a quantity is mutable, and none may be shared between evaluations or calls of `quantity`.

mod parse;

use super::fault;
use crate::languages::context::Context;
use crate::values::opaque::Amount;
pub use crate::values::opaque::Quantity;
use crate::values::opaque::scaled::Scaled;
use crate::values::{Fault, Opaque, Test, Value};

pub use parse::Literal;

const TOO_LONG: Fault<'static> = fault!("a quantity of more than 480 digits cannot be evaluated");

#[inline]
fn allocate<'a>(cx: &Context<'a>, scaled: Scaled) -> Result<&'a Amount, Fault<'a>> {
    cx.reserve(size_of::<Amount>())?;
    Ok(cx.arena().alloc_with(|| Amount::new(scaled)))
}

/// `quantity(text)`.
pub fn quantity<'a>(cx: &Context<'a>, text: &'a str) -> Result<Value<'a>, Fault<'a>> {
    let literal = Literal::parse(text)?;
    let scaled = literal.to_scaled();
    let amount = allocate(cx, scaled.unwrap_or_default())?;
    if scaled.is_none() {
        *amount.promote() = literal.to_decimal()?.ok_or(TOO_LONG)?;
    }
    Ok(cx.opaque(Opaque::Quantity(Quantity { amount, text: Some(text) })))
}

/// `isQuantity(text)`.
pub fn is_quantity<'a>(_: &Context<'a>, text: &str) -> Test<'a> {
    Ok(Literal::parse(text).is_ok_and(|literal| literal.has_digits || literal.to_scaled().is_some()))
}

/// `sign(quantity)`.
pub fn sign<'a>(_: &Context<'a>, quantity: &Quantity<'a>) -> Result<i64, Fault<'a>> {
    Ok(quantity.amount.as_scaled().map_or_else(|| quantity.amount.promote().sign(), |scaled| scaled.value.signum()))
}

/// `a.isGreaterThan(b)`.
#[inline]
pub fn is_greater_than<'a>(_: &Context<'a>, a: &Quantity<'a>, b: &Quantity<'a>) -> Test<'a> {
    Ok(a.amount.compare(b.amount).is_gt())
}

/// `a.isLessThan(b)`.
#[inline]
pub fn is_less_than<'a>(_: &Context<'a>, a: &Quantity<'a>, b: &Quantity<'a>) -> Test<'a> {
    Ok(a.amount.compare(b.amount).is_lt())
}

/// `a.compareTo(b)`.
#[inline(never)]
pub fn compare_to<'a>(_: &Context<'a>, a: &Quantity<'a>, b: &Quantity<'a>) -> Result<i64, Fault<'a>> {
    Ok(a.amount.compare(b.amount) as i64)
}

/// `quantity.asApproximateFloat()`.
pub fn as_approximate_float<'a>(_: &Context<'a>, quantity: &Quantity<'a>) -> Result<f64, Fault<'a>> {
    Ok(quantity.amount.as_scaled().map_or_else(|| quantity.amount.promote().to_float(), Scaled::to_float))
}

/// `quantity.asInteger()`.
pub fn as_integer<'a>(_: &Context<'a>, quantity: &Quantity<'a>) -> Result<i64, Fault<'a>> {
    quantity.amount.as_scaled().and_then(|scaled| scaled.at_scale(0)).ok_or(fault!("cannot convert value to integer"))
}

/// `quantity.isInteger()`. It follows the form, not the value: `1000m` is no integer.
pub fn is_integer<'a>(cx: &Context<'a>, quantity: &Quantity<'a>) -> Test<'a> {
    Ok(as_integer(cx, quantity).is_ok())
}

/// `a.add(b)`.
pub fn add<'a>(cx: &Context<'a>, a: &Quantity<'a>, b: &Quantity<'a>) -> Result<Value<'a>, Fault<'a>> {
    combine(cx, a.amount, b.amount, 1)
}

/// `a.add(int)`.
pub fn add_int<'a>(cx: &Context<'a>, a: &Quantity<'a>, value: i64) -> Result<Value<'a>, Fault<'a>> {
    combine(cx, a.amount, &Amount::new(Scaled { value, scale: 0 }), 1)
}

/// `a.sub(b)`.
pub fn sub<'a>(cx: &Context<'a>, a: &Quantity<'a>, b: &Quantity<'a>) -> Result<Value<'a>, Fault<'a>> {
    combine(cx, a.amount, b.amount, -1)
}

/// `a.sub(int)`.
pub fn sub_int<'a>(cx: &Context<'a>, a: &Quantity<'a>, value: i64) -> Result<Value<'a>, Fault<'a>> {
    combine(cx, a.amount, &Amount::new(Scaled { value, scale: 0 }), -1)
}

/// `a + sign × b`.
fn combine<'a>(cx: &Context<'a>, a: &'a Amount, b: &Amount, sign: i64) -> Result<Value<'a>, Fault<'a>> {
    let sum = match (a.as_scaled(), b.as_scaled()) {
        (Some(a), Some(b)) => a.checked_add(Scaled { value: b.value.wrapping_mul(sign), ..b }),
        _ => None,
    };
    let amount = match sum.or(a.as_scaled()) {
        Some(scaled) => allocate(cx, scaled)?,
        None => a,
    };
    if sum.is_none() {
        let mut addend = b.to_decimal();
        addend.negative ^= sign < 0;
        let mut total = amount.promote();
        *total = total.checked_add(&addend).ok_or(TOO_LONG)?;
    }
    Ok(cx.opaque(Opaque::Quantity(Quantity { amount, text: None })))
}
