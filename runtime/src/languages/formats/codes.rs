//! Formats of numbers and codes: books, cards, colours and the versions of UUIDs.

use super::{is_hex, openapi};

/// The bytes, if there are no more than `N`, and how many there are.
fn at_most<const N: usize>(bytes: impl Iterator<Item = u8>) -> Option<([u8; N], usize)> {
    let (mut kept, mut count) = ([0; N], 0);
    for byte in bytes {
        *kept.get_mut(count)? = byte;
        count += 1;
    }
    Some((kept, count))
}

/// Whether it has `N` characters beside spaces and dashes, whose worth by position adds up to a multiple of `modulus`.
fn is_isbn<const N: usize>(text: &str, modulus: u32, worth: impl Fn(u32, char) -> Option<u32>) -> bool {
    let marks = text.bytes().filter(|byte| *byte != b'-' && !byte.is_ascii_whitespace());
    at_most::<N>(marks)
        .and_then(|(marks, _)| (1..).zip(marks).map(|(place, mark)| worth(place, mark.into())).sum::<Option<u32>>())
        .is_some_and(|sum| sum.is_multiple_of(modulus))
}

pub(super) fn is_isbn10(text: &str) -> bool {
    is_isbn::<10>(text, 11, |place, mark| {
        Some(place * if (place, mark) == (10, 'X') { 10 } else { mark.to_digit(10)? })
    })
}

pub(super) fn is_isbn13(text: &str) -> bool {
    is_isbn::<13>(text, 10, |place, mark| Some(mark.to_digit(10)? * if place.is_multiple_of(2) { 3 } else { 1 }))
}

/// All that is no digit is ignored.
pub(super) fn is_credit_card(text: &str) -> bool {
    let Some((digits, count)) = at_most::<16>(text.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0')) else {
        return false;
    };
    let has_issuer = matches!(
        (count, digits),
        (13 | 16, [4, ..])
            | (14, [3, 0, 0..=5, ..] | [3, 6 | 8, ..])
            | (15, [3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..])
            | (16, [5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6 | 3, 5, ..])
    );
    let luhn = digits.iter().take(count).rev().zip([1, 2].into_iter().cycle()).map(|(digit, factor)| digit * factor);
    has_issuer && luhn.map(|product| product / 10 + product % 10).sum::<u8>().is_multiple_of(10)
}

pub(super) fn is_ssn(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| if at == 3 || at == 6 { b"- ".contains(&byte) } else { byte.is_ascii_digit() };
    text.len() == 11 && text.bytes().enumerate().all(fits)
}

pub(super) fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hex(digits)
}

pub(super) fn is_rgb_color(text: &str) -> bool {
    let is_level = |level: &str| level == "0" || (!level.starts_with(['0', '+']) && level.parse::<u8>().is_ok());
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')).map(|inner| inner.split(','));
    levels.is_some_and(|levels| levels.clone().count() == 3 && levels.map(str::trim_ascii).all(is_level))
}

/// Version 3 may have any variant.
pub(super) fn is_uuid_of(text: &str, version: u8) -> bool {
    let digit = |at| text.bytes().filter(|byte| *byte != b'-').nth(at);
    openapi::is_uuid(text)
        && digit(12) == Some(version)
        && (version == b'3' || digit(16).is_some_and(|variant| b"89abAB".contains(&variant)))
}
