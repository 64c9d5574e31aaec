//! Reads the format `byte` for rules. The API server checks it by the standard alphabet, but decodes it by that of URLs.

use bumpalo::Bump;
use bumpalo::collections::Vec;

/// The bytes, or the position at which Go reports illegal data. Line breaks are passed over.
pub(crate) fn decode<'a>(arena: &'a Bump, text: &str) -> Result<&'a [u8], usize> {
    let mut decoded = Vec::with_capacity_in(text.len() / 4 * 3, arena);
    let mut marks = text.bytes().enumerate().filter(|(_, mark)| !matches!(mark, b'\n' | b'\r'));
    // The digits of the group of four that is being read.
    let (mut bits, mut count): (u32, usize) = (0, 0);
    while let Some((at, mark)) = marks.next() {
        if mark == b'=' && count >= 2 {
            if count == 2 {
                let (at, second) = marks.next().ok_or(text.len())?;
                (second == b'=').then_some(()).ok_or(at - 1)?;
            }
            decoded.extend((bits << (32 - 6 * count)).to_be_bytes().into_iter().take(count - 1));
            return marks.next().map_or(Ok(decoded.into_bump_slice()), |(at, _)| Err(at));
        }
        (bits, count) = (bits << 6 | u32::from(digit(mark).ok_or(at)?), count + 1);
        if count == 4 {
            decoded.extend(bits.to_be_bytes().into_iter().skip(1));
            (bits, count) = (0, 0);
        }
    }
    if count == 0 { Ok(decoded.into_bump_slice()) } else { Err(text.len() - count) }
}

fn digit(mark: u8) -> Option<u8> {
    Some(match mark {
        b'A'..=b'Z' => mark - b'A',
        b'a'..=b'z' => mark - b'a' + 26,
        b'0'..=b'9' => mark - b'0' + 52,
        b'-' => 62,
        b'_' => 63,
        _ => return None,
    })
}
