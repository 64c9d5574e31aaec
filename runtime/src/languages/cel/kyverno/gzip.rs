//! Text to gzip and back.

use std::io::{self, ErrorKind, Read};

use bumpalo::collections::Vec;
use flate2::Compression;
use flate2::bufread::{GzEncoder, MultiGzDecoder};

use super::json::as_text;
use crate::languages::cel::fault;
use crate::languages::context::Context;
use crate::values::{Fault, Value};

/// Reads to the end, within the evaluation's limits: a byte of gzip can stand for a thousand.
fn drain<'a>(cx: &Context<'a>, mut source: impl Read) -> Result<&'a [u8], Fault<'a>> {
    let (mut all, mut chunk) = (Vec::new_in(cx.arena()), [0; 8192]);
    loop {
        cx.go_on()?;
        let count = source.read(&mut chunk).map_err(|error| in_go_words(&error))?;
        if count == 0 {
            return Ok(all.into_bump_slice());
        }
        if count > all.capacity() - all.len() {
            cx.reserve(2 * all.capacity() + count)?;
        }
        all.extend_from_slice_copy(&chunk[..count]);
    }
}

fn in_go_words(error: &io::Error) -> Fault<'static> {
    match error.to_string() {
        _ if error.kind() == ErrorKind::UnexpectedEof => fault!("unexpected EOF"),
        text if text.contains("header") => fault!("gzip: invalid header"),
        text if text.contains("checksum") => fault!("gzip: invalid checksum"),
        _ => fault!("flate: corrupt input"),
    }
}

/// `gzip.decompress(bytes)`.
pub fn decompress<'a>(cx: &Context<'a>, bytes: &[u8]) -> Result<&'a str, Fault<'a>> {
    if bytes.is_empty() {
        return Err(fault!("EOF"));
    }
    str::from_utf8(drain(cx, MultiGzDecoder::new(bytes))?)
        .or(Err(fault!("celadmit cannot hold the result of gzip.decompress, which is not UTF-8")))
}

/// `gzip.compress(text)`. It decompresses to the same text as Go's result, but its bytes are others.
pub fn compress<'a>(cx: &Context<'a>, text: &Value<'a>) -> Result<&'a [u8], Fault<'a>> {
    drain(cx, GzEncoder::new(as_text(cx, text)?.as_bytes(), Compression::default()))
}
