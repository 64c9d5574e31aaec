//! Finds the bytes that JSON does not take as they are inside a string: quote, backslash and control characters. Both
//! reading and writing spend most of their time here, so it looks at a block at once.

use std::io::Write;

/// Appends text as it stands between JSON's quotes. Text that is known to be `plain` is not searched.
#[inline]
pub(crate) fn escape(out: &mut Vec<u8>, text: &str, plain: bool) {
    let mut rest = text.as_bytes();
    while let Some((clean, [special, after @ ..])) =
        rest.split_at_checked(if plain { rest.len() } else { find_special(rest, 0) })
    {
        out.extend_from_slice(clean);
        match special {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', *special]),
            b'\n' => out.extend_from_slice(b"\\n"),
            _ => drop(write!(out, "\\u{special:04x}")),
        }
        rest = after;
    }
    out.extend_from_slice(rest);
}

/// The position of the first such byte from `at` on, or the length.
#[inline(always)]
pub(crate) fn find_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        match first_in_block(block) {
            Some(offset) => return at + offset,
            None => at += 16,
        }
    }
    in_tail(bytes, at)
}

#[inline(never)]
fn in_tail(bytes: &[u8], at: usize) -> usize {
    let rest = bytes.get(at..).unwrap_or_default();
    if bytes.last_chunk::<16>().is_some_and(|last| first_in_block(last).is_none()) {
        return at + rest.len();
    }
    at + rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | 0..0x20)).unwrap_or(rest.len())
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn first_in_block(block: &[u8; 16]) -> Option<usize> {
    use safe_arch::{cmp_eq_mask_i8_m128i as equal, min_u8_m128i, move_mask_i8_m128i, set_splat_i8_m128i as splat};
    let block = safe_arch::load_unaligned_m128i(block);
    let control = equal(min_u8_m128i(block, splat(0x1F)), block);
    let found = move_mask_i8_m128i(control | equal(block, splat(b'"' as i8)) | equal(block, splat(b'\\' as i8)));
    (found != 0).then(|| found.trailing_zeros() as usize)
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
use by_word as first_in_block;

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[inline(always)]
fn by_word(block: &[u8; 16]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 255;
    let word = u128::from_le_bytes(*block);
    // Flipping bit 1 moves the quote to 0x20, and keeps the control characters below it.
    let low = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
    let backslash = (word ^ (ONES * 0x5C)).wrapping_sub(ONES);
    let found = (low | backslash) & !word & (ONES * 0x80);
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

/// Whether text is printable ASCII with no quote and no backslash.
#[inline]
pub fn is_plain(text: &str) -> bool {
    !any_byte(text, |byte| !(0x20..0x7F).contains(&byte) | (byte == b'"') | (byte == b'\\'))
}

/// Whether text has a control character.
pub(crate) fn has_control(text: &str) -> bool {
    any_byte(text, |byte| !(0x20..0x7F).contains(&byte)) && text.contains(char::is_control)
}

/// Tests blocks of a fixed length with no early exit, which the compiler turns into vector operations.
#[inline(always)]
fn any_byte(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let Some(last) = text.as_bytes().last_chunk::<16>() else { return text.bytes().any(test) };
    let mut found = last.map(|byte| u8::from(test(byte)).wrapping_neg());
    for block in text.as_bytes().as_chunks::<16>().0 {
        found = std::array::from_fn(|at| found[at] | u8::from(test(block[at])).wrapping_neg());
    }
    u128::from_ne_bytes(found) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_position_is_classed_alike_by_all_three_searches() {
        for (filler, byte, at) in
            (0..256 * 16).flat_map(|n| [b'!', b'#', b']', 0xFF].map(|filler| (filler, n as u8, n / 256)))
        {
            let mut block = [filler; 16];
            block[at] = byte;
            let expected = matches!(byte, b'"' | b'\\' | 0..0x20).then_some(at);
            assert_eq!(in_tail(&block, 0), expected.unwrap_or(16));
            assert_eq!((first_in_block(&block), by_word(&block)), (expected, expected), "{byte} at {at}");
        }
    }
}
