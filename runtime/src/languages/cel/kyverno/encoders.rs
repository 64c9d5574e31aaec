//! cel-go's `base64` functions.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{self, GeneralPurpose, NO_PAD, PAD};

use crate::languages::context::Context;
use crate::values::Fault;

/// Go ignores the spare bits of the last character. cel-go takes all of the padding or none of it.
const DECODERS: [GeneralPurpose; 2] = [
    GeneralPurpose::new(&STANDARD, PAD.with_decode_allow_trailing_bits(true)),
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true)),
];

/// `base64.encode(bytes)`.
pub fn encode<'a>(cx: &Context<'a>, bytes: &'a [u8]) -> Result<&'a str, Fault<'a>> {
    cx.reserve(bytes.len().saturating_mul(3))?;
    Ok(cx.arena().alloc_str(&general_purpose::STANDARD.encode(bytes)))
}

/// `base64.decode(text)`. Line breaks do not count.
pub fn decode<'a>(cx: &Context<'a>, text: &'a str) -> Result<&'a [u8], Fault<'a>> {
    cx.reserve(text.len().saturating_mul(3))?;
    let joined = text.replace(['\r', '\n'], "");
    if let Some(bytes) = DECODERS.iter().find_map(|decoder| decoder.decode(&joined).ok()) {
        return Ok(cx.arena().alloc_slice_copy(&bytes));
    }
    // The error is that of the attempt without padding.
    let stray = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !b"+/\r\n".contains(&byte));
    let at = stray.unwrap_or(text.len().saturating_sub(1));
    Err(cx.fault(format_args!("illegal base64 data at input byte {at}")))
}
