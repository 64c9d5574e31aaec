//! What the API server writes into every object's metadata.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use jiff::Timestamp;
use serde_json::Value;

use super::edit::{copy, fill, remove, set, text, within};

/// Gives a namespaced object its namespace, and takes it from any other.
pub(super) fn set_namespace(object: &mut Value, namespace: Option<&str>) {
    within(object, "metadata", |metadata| match namespace {
        Some(namespace) => fill(metadata, "namespace", namespace),
        None => drop(remove(metadata, "namespace")),
    });
}

/// Of owner references that are equal in every field, the first stays.
pub(super) fn drop_repeated_owners(object: &mut Value) {
    if let Some(Value::Array(owners)) = object.get_mut("metadata").and_then(|it| it.get_mut("ownerReferences")) {
        let mut seen = HashSet::new();
        owners.retain(|owner| seen.insert(owner.clone()));
    }
}

pub(super) fn create(object: &mut Value) {
    let seed = seed(object);
    within(object, "metadata", |metadata| {
        for field in ["deletionTimestamp", "deletionGracePeriodSeconds", "selfLink"] {
            remove(metadata, field);
        }
        if let Some(prefix) = metadata["generateName"].as_str() {
            let name: String = prefix.chars().take(58).chain(suffix(seed)).collect();
            fill(metadata, "name", name);
        }
        set(metadata, "uid", uid(seed));
        set(metadata, "creationTimestamp", now());
    });
}

pub(super) fn update(object: &mut Value, old: &Value) {
    within(object, "metadata", |metadata| {
        remove(metadata, "selfLink");
        copy(metadata, "generation", &old["metadata"]);
        for field in ["creationTimestamp", "deletionTimestamp"] {
            if !old["metadata"][field].is_null() {
                copy(metadata, field, &old["metadata"]);
            }
        }
        for field in ["uid", "resourceVersion", "deletionGracePeriodSeconds", "managedFields"] {
            if metadata[field].is_null() {
                copy(metadata, field, &old["metadata"]);
            }
        }
    });
}

/// Stands in for the API server's random numbers, so that an object gets the same names in each run.
pub(super) fn seed(object: &Value) -> u64 {
    let metadata = &object["metadata"];
    let mut hasher = DefaultHasher::new();
    [&object["kind"], &metadata["namespace"], &metadata["name"], &metadata["generateName"]].map(text).hash(&mut hasher);
    hasher.finish()
}

/// The five characters that end a generated name.
pub(super) fn suffix(seed: u64) -> impl Iterator<Item = char> {
    const ALPHABET: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";
    (0..5).map(move |place| char::from(ALPHABET[(seed / 27u64.pow(place) % 27) as usize]))
}

/// A UUID of version 4.
pub(super) fn uid(seed: u64) -> String {
    let low = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (first, second, third) = (seed >> 32, (seed >> 16) & 0xffff, seed & 0xfff);
    format!("{first:08x}-{second:04x}-4{third:03x}-8{:03x}-{:012x}", low >> 52, low & 0xffff_ffff_ffff)
}

fn now() -> String {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Timestamp::from_second(elapsed.as_secs().cast_signed()).unwrap_or_default().to_string()
}
