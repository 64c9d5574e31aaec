//! Hashes of strings, in hexadecimal.

use hmac::digest::Digest;
use hmac::digest::core_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use subtle::ConstantTimeEq;

use super::hex;
use crate::languages::context::Context;
use crate::values::Value;

fn hash<'a, D: Digest>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    hex::digits(cx, &D::digest(text.as_str()?))
}

fn keyed<'a, D: Digest + BlockSizeUser>(cx: &Context<'a>, text: &Value<'a>, key: &Value<'a>) -> Option<Value<'a>> {
    let mac = SimpleHmac::<D>::new_from_slice(key.as_str()?.as_bytes()).ok()?;
    hex::digits(cx, &mac.chain_update(text.as_str()?).finalize().into_bytes())
}

/// `crypto.md5`.
pub fn md5<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    hash::<Md5>(cx, text)
}

/// `crypto.sha1`.
pub fn sha1<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    hash::<Sha1>(cx, text)
}

/// `crypto.sha256`.
pub fn sha256<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    hash::<Sha256>(cx, text)
}

/// `crypto.hmac.md5`.
pub fn hmac_md5<'a>(cx: &Context<'a>, text: &Value<'a>, key: &Value<'a>) -> Option<Value<'a>> {
    keyed::<Md5>(cx, text, key)
}

/// `crypto.hmac.sha1`.
pub fn hmac_sha1<'a>(cx: &Context<'a>, text: &Value<'a>, key: &Value<'a>) -> Option<Value<'a>> {
    keyed::<Sha1>(cx, text, key)
}

/// `crypto.hmac.sha256`.
pub fn hmac_sha256<'a>(cx: &Context<'a>, text: &Value<'a>, key: &Value<'a>) -> Option<Value<'a>> {
    keyed::<Sha256>(cx, text, key)
}

/// `crypto.hmac.sha512`.
pub fn hmac_sha512<'a>(cx: &Context<'a>, text: &Value<'a>, key: &Value<'a>) -> Option<Value<'a>> {
    keyed::<Sha512>(cx, text, key)
}

/// `crypto.hmac.equal`. Its time does not tell where two strings of one length differ.
pub fn hmac_equal<'a>(_: &Context<'a>, left: &Value<'a>, right: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(left.as_str()?.as_bytes().ct_eq(right.as_str()?.as_bytes()).into()))
}
