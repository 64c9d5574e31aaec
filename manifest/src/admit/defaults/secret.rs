//! A Secret's type, and its `stringData`, which joins `data`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::admit::edit::{entries, fill, remove, set, text, within};

pub(super) fn apply(secret: &mut Value) {
    fill(secret, "type", "Opaque");
    for (key, value) in entries(&remove(secret, "stringData").unwrap_or_default()) {
        within(secret, "data", |data| set(data, key, STANDARD.encode(text(value))));
    }
}
