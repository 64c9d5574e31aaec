//! Rounding to decimal places, which Kyverno adds to cel-go's `math`.

use crate::languages::context::Context;
use crate::values::Fault;

/// `math.round(number, places)`. Halves go away from zero, and negative places are tens, hundreds and so on.
pub fn to_places<'a>(_: &Context<'a>, number: f64, places: i64) -> Result<f64, Fault<'a>> {
    // Past these the power is infinite or zero all the same.
    let scale = 10_f64.powi(places.clamp(-400, 400) as i32);
    Ok((number * scale).round() / scale)
}
