//! Go's escapes for single characters.

use super::translate::{Refusal, consumed, eat, take};

/// Takes a character, escaped or not. Its code may be a surrogate, which no text holds.
pub(super) fn character<'p>(rest: &mut &'p str) -> Result<u32, Refusal<'p>> {
    let from: &'p str = rest;
    let escaped: bool = eat(rest, "\\");
    let c: char = take(rest).ok_or(Refusal("trailing backslash at end of expression", ""))?;
    let code: Option<u32> = match c {
        _ if !escaped => Some(c.into()),
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0A),
        'v' => Some(0x0B),
        'f' => Some(0x0C),
        'r' => Some(0x0D),
        'x' => hexadecimal(rest),
        '0'..='7' => octal(c, rest),
        _ => (c.is_ascii() && !c.is_ascii_alphanumeric()).then_some(c.into()),
    };
    code.ok_or(Refusal("invalid escape sequence", consumed(from, rest)))
}

/// Up to three digits. One alone, other than 0, would be a backreference.
fn octal(first: char, rest: &mut &str) -> Option<u32> {
    let more = rest.chars().take(2).take_while(|c| c.is_digit(8)).count();
    let (digits, after) = rest.split_at(more);
    *rest = after;
    let code = digits.chars().try_fold(first.to_digit(8)?, |code, c| Some(code * 8 + c.to_digit(8)?))?;
    (first == '0' || more > 0).then_some(code)
}

fn hexadecimal(rest: &mut &str) -> Option<u32> {
    if !eat(rest, "{") {
        let (high, low) = (take(rest)?, take(rest)?);
        return Some(high.to_digit(16)? * 16 + low.to_digit(16)?);
    }
    let mut code = take(rest)?.to_digit(16)?;
    while !eat(rest, "}") {
        code = code * 16 + take(rest)?.to_digit(16)?;
        if code > char::MAX.into() {
            return None;
        }
    }
    Some(code)
}
