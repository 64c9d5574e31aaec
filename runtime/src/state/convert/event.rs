//! Converts an Event between the core group and `events.k8s.io`, which serve one store under different field names.
//! Every cluster writes both, so a rule for either, or for all of a group, meets the other all the time.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{Map, Value};

/// A field's name in the core group, and in `events.k8s.io`.
const RENAMED: [(&str, &str); 7] = [
    ("involvedObject", "regarding"),
    ("message", "note"),
    ("source", "deprecatedSource"),
    ("firstTimestamp", "deprecatedFirstTimestamp"),
    ("lastTimestamp", "deprecatedLastTimestamp"),
    ("count", "deprecatedCount"),
    ("reportingComponent", "reportingController"),
];

/// The core group writes these even when they are empty.
const ALWAYS_IN_CORE: [&str; 2] = ["reportingComponent", "reportingInstance"];

pub(super) fn convert<'a>(arena: &'a Bump, event: &Value<'a>, to_core: bool) -> Value<'a> {
    let mut entries = Vec::new_in(arena);
    entries.extend(ALWAYS_IN_CORE.into_iter().filter(|_| to_core).map(|key| (key.into(), "".into())));
    for (key, value) in event.entries() {
        let name = key.as_str().unwrap_or_default();
        let renamed = RENAMED.into_iter().find_map(|(core, events)| match to_core {
            true => (events == name).then_some(core),
            false => (core == name).then_some(events),
        });
        if value.as_str() != Some("") {
            entries.push((renamed.unwrap_or(name).into(), *value));
        }
    }
    Value::Map(Map::build(arena, &entries))
}
