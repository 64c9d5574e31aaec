//! A ConfigMap, and the rules that a Secret shares with it. No message here quotes a value.

use serde_json::Value;

use super::Field;
use super::forms::CONFIG_KEY;
use super::rules::is_same;

pub(super) fn check(config_map: &Field<'_>, old: Option<&Value>) {
    let (data, binary) = (config_map.get("data"), config_map.get("binaryData"));
    keys(&data);
    keys(&binary);
    for (key, entry) in data.entries().filter(|(key, _)| binary.value.get(key).is_some()) {
        entry.invalid_text(key, "this key is in `binaryData` too: remove one of them");
    }
    frozen(config_map, old, &["data", "binaryData"]);
}

fn keys(data: &Field<'_>) {
    data.entries().for_each(|(key, entry)| entry.text_form(key, CONFIG_KEY));
}

/// Once `immutable` is set, neither it nor these fields may change.
pub(super) fn frozen(object: &Field<'_>, old: Option<&Value>, fields: &[&str]) {
    let Some(old) = old.filter(|old| old["immutable"] == true) else { return };
    for &name in ["immutable"].iter().chain(fields) {
        if !is_same(&object.value[name], &old[name]) {
            object.get(name).forbidden(
                "field is immutable when `immutable` is set: use a new name, or delete the object and create it again",
            );
        }
    }
}
