//! Hashes of strings, in hexadecimal.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::languages::context::Context;
use crate::values::Fault;

/// `md5(text)`.
pub fn md5<'a>(cx: &Context<'a>, text: &str) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{:x}", Md5::digest(text))))
}

/// `sha1(text)`.
pub fn sha1<'a>(cx: &Context<'a>, text: &str) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{:x}", Sha1::digest(text))))
}

/// `sha256(text)`.
pub fn sha256<'a>(cx: &Context<'a>, text: &str) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{:x}", Sha256::digest(text))))
}
