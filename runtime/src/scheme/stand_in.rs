//! Stands in for the API server's random numbers, so that an object gets the same names in each run.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::values::Value;

/// What a dry run reports where the service range is kubeadm's: the range's own address.
pub const CLUSTER_IP: &str = "10.96.0.0";
/// A dry run counts node ports up from just beyond the usual range.
pub const NODE_PORT: i64 = 32769;

/// The number from which an object's names follow, given its kind, namespace, name and `generateName`.
pub fn seed(identity: [&str; 4]) -> u64 {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    hasher.finish()
}

/// What [`seed`] takes.
pub(super) fn identity<'a>(object: &Value<'a>) -> [&'a str; 4] {
    let metadata = object.at("metadata");
    [object.str_at("kind"), metadata.str_at("namespace"), metadata.str_at("name"), metadata.str_at("generateName")]
}

/// The name of an object that gives only `generateName`.
pub(super) fn generated_name(object: &Value<'_>) -> Option<String> {
    let identity @ [_, _, name, prefix] = identity(object);
    (name.is_empty() && !prefix.is_empty()).then(|| prefix.chars().take(58).chain(suffix(seed(identity))).collect())
}

/// The five characters that end a generated name.
pub fn suffix(seed: u64) -> impl Iterator<Item = char> {
    const ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";
    (0..5).map(move |place| char::from(ALPHABET[(seed / 27u64.pow(place) % 27) as usize]))
}

/// A UUID of version 4.
pub fn uid(seed: u64) -> String {
    let low = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (first, second, third) = (seed >> 32, (seed >> 16) & 0xffff, seed & 0xfff);
    format!("{first:08x}-{second:04x}-4{third:03x}-8{:03x}-{:012x}", low >> 52, low & 0xffff_ffff_ffff)
}
