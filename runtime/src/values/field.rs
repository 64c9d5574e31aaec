//! Field names with their integer ids.

use super::{Cause, Fault, Value};

// Generated code holds one `static` for each. The id is computed from the name alone. So the runtime's own reads, objects
// decoded before any policy was known and subtrees kept whole all agree on it, with no table to share. Two names may have
// one id: a lookup checks the name.
/// A field that a policy names.
#[derive(Debug)]
pub struct Field {
    /// As it is written.
    pub name: &'static str,
    pub(crate) chars: u32,
    pub(crate) id: u32,
    missing: Cause<'static>,
}

impl Field {
    /// Prepares a name, at compile time.
    pub const fn new(name: &'static str) -> Self {
        let bytes = name.as_bytes();
        let mut chars: u32 = 0;
        let mut at = 0;
        while at < bytes.len() {
            chars += (bytes[at] & 0xC0 != 0x80) as u32;
            at += 1;
        }
        Field { name, chars, id: id_of(name), missing: Cause::NoSuchKey(Value::Str(name, chars)) }
    }

    /// A property that a CRD's rule names with an escape. An error quotes it as it is `written`, which is ASCII.
    pub const fn escaped(name: &'static str, written: &'static str) -> Self {
        Field { missing: Cause::NoSuchKey(Value::Str(written, written.len() as u32)), ..Field::new(name) }
    }

    /// Its `no such key` error, which costs no allocation.
    #[inline]
    pub(crate) fn missing(&'static self) -> Fault<'static> {
        Fault(&self.missing)
    }
}

/// Hashes a name's length and three of its bytes. Only small tables use it, so weak spreading costs little.
#[inline]
pub(crate) const fn id_of(name: &str) -> u32 {
    let bytes = name.as_bytes();
    let ([first, .., last] | [first @ last]) = bytes else { return 0 };
    let word = u32::from_le_bytes([*first, bytes[bytes.len() / 2], *last, bytes.len() as u8]);
    word.wrapping_mul(0x9E37_79B1) >> 20
}
