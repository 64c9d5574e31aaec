//! Turns a stream's bytes into UTF-8, a block at a time. PowerShell's `>` writes UTF-16, and kubectl reads it.

use std::char::DecodeUtf16Error;
use std::io::{self, Read};

const BLOCK_BYTES: usize = 64 << 10;
/// Stands for what is not UTF-16. It is not UTF-8 either, so only the document that holds it is refused.
const INVALID: u8 = 0xff;

#[derive(Clone, Copy)]
enum Encoding {
    Unknown,
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

/// Drops the byte order mark and transcodes UTF-16. UTF-8 passes unchecked.
pub(super) struct Decoder<R> {
    reader: R,
    encoding: Encoding,
    /// The first half of a surrogate pair that a block's end has cut.
    carried: Vec<u8>,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader, encoding: Encoding::Unknown, carried: Vec::new(), ended: false }
    }

    /// Appends the next block to `text`. Returns false once the stream has ended.
    pub(super) fn fill(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let start: usize = text.len();
        text.reserve(BLOCK_BYTES);
        text.append(&mut self.carried);
        self.ended = self.reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(text)? < BLOCK_BYTES;
        if let Encoding::Unknown = self.encoding {
            let mark: usize;
            (self.encoding, mark) = match text.get(start..).unwrap_or_default() {
                [0xff, 0xfe, ..] => (Encoding::Utf16(u16::from_le_bytes), 2),
                [0xfe, 0xff, ..] => (Encoding::Utf16(u16::from_be_bytes), 2),
                [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
                _ => (Encoding::Utf8, 0),
            };
            text.drain(start..start + mark);
        }
        if let Encoding::Utf16(unit) = self.encoding {
            let block: Vec<u8> = text.split_off(start);
            self.transcode(&block, unit, text);
        }
        Ok(true)
    }

    fn transcode(&mut self, block: &[u8], unit: fn([u8; 2]) -> u16, text: &mut Vec<u8>) {
        let (mut pairs, odd): (&[[u8; 2]], &[u8]) = block.as_chunks();
        if let Some((last, before)) = pairs.split_last()
            && !self.ended
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            self.carried.extend(last);
            pairs = before;
        }
        char::decode_utf16(pairs.iter().copied().map(unit)).for_each(|decoded: Result<char, DecodeUtf16Error>| {
            match decoded {
                Ok(character) => text.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(_) => text.push(INVALID),
            }
        });
        if !odd.is_empty() {
            text.push(INVALID);
        }
    }
}
