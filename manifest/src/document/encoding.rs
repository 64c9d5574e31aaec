//! Turns a file's bytes into text. PowerShell's `>` writes UTF-16, and kubectl reads it.

use std::borrow::Cow;

/// The text, without a byte order mark. The error holds what precedes the first invalid byte.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).map(Cow::Owned),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match rest.utf8_chunks().next() {
            Some(chunk) if chunk.invalid().is_empty() => Ok(Cow::Borrowed(chunk.valid())),
            Some(chunk) => Err(chunk.valid().to_owned()),
            None => Ok(Cow::Borrowed("")),
        },
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd): (&[[u8; 2]], &[u8]) = bytes.as_chunks();
    let mut text: String = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(character) => text.push(character),
            Err(_) => return Err(text),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err(text) }
}
