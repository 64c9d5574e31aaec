//! The text of a computed number: the fewest digits that tell it from its neighbours.

use num_bigint::BigUint;

use super::Float;

/// A whole number is written in full, and any other as by `%g`.
pub(super) fn shortest(number: Float) -> String {
    // In halves of the last place, the neighbours' territory begins one unit away.
    let halves = number.exponent - 1;
    let unit = BigUint::from(5_u8).pow((-halves).max(0) as u32) << halves.max(0);
    let exact = &unit * number.mantissa * 2_u8;
    let [low, all, high] = [&exact - &unit, exact.clone(), exact + unit].map(|of| of.to_radix_be(10));
    let mut point: i64 = all.len() as i64 + halves.min(0);
    let (mut kept, up) = cut(trimmed(&low), trimmed(&all), trimmed(&high), number.mantissa.is_multiple_of(2));
    if up {
        while kept.pop_if(|digit| *digit == 9).is_some() {}
        point += i64::from(kept.is_empty());
        let last = kept.pop().unwrap_or(0);
        kept.push(last + 1);
    }
    let digits: String = trimmed(&kept).iter().map(|digit| char::from(b'0' + digit)).collect();
    let sign = if number.negative { "-" } else { "" };
    let is_plain = number.is_whole() || (-3..=6).contains(&point);
    if is_plain && point <= 0 {
        return format!("{sign}0.{}{digits}", "0".repeat(-point as usize));
    }
    let before = if is_plain { point as usize } else { 1 };
    let (whole, fraction) = digits.split_at(before.min(digits.len()));
    let dot = if fraction.is_empty() { "" } else { "." };
    let exponent = if is_plain { String::new() } else { format!("e{:+03}", point - 1) };
    format!("{sign}{whole}{}{dot}{fraction}{exponent}", "0".repeat(before - whole.len()))
}

fn trimmed(mut digits: &[u8]) -> &[u8] {
    while let [rest @ .., 0] = digits {
        digits = rest;
    }
    digits
}

/// The digits to keep, and whether to add one to the last. The bounds themselves count if `closed`.
fn cut(low: &[u8], all: &[u8], high: &[u8], closed: bool) -> (Vec<u8>, bool) {
    for (at, &digit) in all.iter().enumerate() {
        let [below, above] = [low, high].map(|of| of.get(at).copied().unwrap_or(0));
        let may_fall = below != digit || closed && low.len() == at + 1;
        let may_rise = above != digit && (closed || above > digit + 1 || high.len() > at + 1);
        if may_fall || may_rise {
            let (kept, rest) = all.split_at(at + 1);
            let is_nearer_above = if rest == [5] { digit % 2 == 1 } else { rest.first() >= Some(&5) };
            return (kept.to_vec(), may_rise && !rest.is_empty() && (!may_fall || is_nearer_above));
        }
    }
    (all.to_vec(), false)
}
