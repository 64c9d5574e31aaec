//! Turns an edit of a struct into a JSON Patch for the object that the struct was read from.
//!
//! Three values take part: the `raw` object, and the struct as JSON `before` and `after` the edit. What changed is told
//! by the last two alone, since reading a struct both drops and adds fields. How to say it depends on the first.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::offline::pairing;

pub(super) fn written(object: &impl Serialize) -> Result<Value, String> {
    serde_json::to_value(object).map_err(|error| format!("the object cannot be written: {error}"))
}

/// The patch is tried before it is sent, since a type may read its fields from other places than it writes them to.
pub(super) fn of_edit<K>(raw: &Value, before: &Value, after: &K) -> Result<Vec<Value>, String>
where
    K: Serialize + DeserializeOwned,
{
    if before.is_null() {
        return Err("it returned an object for a request that has none".into());
    }
    let mut patch = Vec::new();
    change("", raw, before, &written(after)?, &mut patch);
    if !patch.is_empty() {
        let attempt = || -> Result<K, Box<dyn std::error::Error>> {
            let mut patched = raw.clone();
            json_patch::patch(&mut patched, &serde_json::from_value::<json_patch::Patch>(patch.clone().into())?)?;
            Ok(serde_json::from_value(patched)?)
        };
        attempt().map_err(|error| format!("its edit cannot be applied: {error}"))?;
    }
    Ok(patch)
}

fn change(path: &str, raw: &Value, before: &Value, after: &Value, patch: &mut Vec<Value>) {
    match (raw, before, after) {
        _ if before == after => {}
        (Value::Object(raw), Value::Object(before), Value::Object(after)) => members(path, raw, before, after, patch),
        // The struct left it out, as it holds nothing that the struct knows.
        (Value::Object(raw), Value::Null, Value::Object(after)) => members(path, raw, &Map::new(), after, patch),
        (Value::Array(raw), Value::Array(before), Value::Array(after)) => elements(path, raw, before, after, patch),
        _ => patch.push(json!({"op": "replace", "path": path, "value": after})),
    }
}

fn members(
    path: &str,
    raw: &Map<String, Value>,
    before: &Map<String, Value>,
    after: &Map<String, Value>,
    patch: &mut Vec<Value>,
) {
    let inside = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
    for key in before.keys().filter(|key| !after.contains_key(*key) && raw.contains_key(*key)) {
        patch.push(json!({"op": "remove", "path": inside(key)}));
    }
    for (key, value) in after.iter().filter(|(key, value)| before.get(*key) != Some(*value)) {
        match raw.get(key) {
            Some(held) => change(&inside(key), held, before.get(key).unwrap_or(&Value::Null), value, patch),
            None => patch.push(json!({"op": "add", "path": inside(key), "value": value})),
        }
    }
}

/// For each element of a struct's list, its place in the list that it was read from. They differ for a set.
fn as_read(raw: &[Value], read: &[Value]) -> Vec<Option<usize>> {
    match raw.len() == read.len() && raw.iter().zip(read).all(|(raw, read)| agree(raw, read)) {
        true => (0..raw.len()).map(Some).collect(),
        false => pairing::origins(raw, read),
    }
}

/// Whether they are equal in what both have.
fn agree(raw: &Value, read: &Value) -> bool {
    match (raw, read) {
        (Value::Object(raw), Value::Object(read)) => {
            read.iter().all(|(key, read)| raw.get(key).is_none_or(|raw| agree(raw, read)))
        }
        (Value::Array(raw), Value::Array(read)) => raw.iter().zip(read).all(|(raw, read)| agree(raw, read)),
        _ => raw.is_null() || raw == read,
    }
}

/// Removes, moves and adds whole elements, so that each takes its unknown fields along.
fn elements(path: &str, raw: &[Value], before: &[Value], after: &[Value], patch: &mut Vec<Value>) {
    let inside = |index| format!("{path}/{index}");
    let read_from = as_read(raw, before);
    // For each element of `after`: its place in `raw`, and what it was there and in `before`.
    let trace = |earlier| {
        let place = (*read_from.get(earlier?)?)?;
        Some((place, raw.get(place)?, before.get(earlier?)?))
    };
    let origins: Vec<_> = pairing::origins(before, after).into_iter().map(trace).collect();
    // The places of the elements that are kept and not yet in position. They follow those that are, last one first.
    let mut waiting: Vec<_> = origins.iter().flatten().map(|origin| origin.0).collect();
    waiting.sort_unstable();
    for place in (0..raw.len()).rev().filter(|place| waiting.binary_search(place).is_err()) {
        patch.push(json!({"op": "remove", "path": inside(place)}));
    }
    waiting.reverse();
    for (index, (value, origin)) in after.iter().zip(origins).enumerate() {
        let Some((place, held, earlier)) = origin else {
            patch.push(json!({"op": "add", "path": inside(index), "value": value}));
            continue;
        };
        if let Ok(at) = waiting.binary_search_by(|other| place.cmp(other)) {
            waiting.remove(at);
            if at < waiting.len() {
                patch.push(json!({"op": "move", "from": inside(index + waiting.len() - at), "path": inside(index)}));
            }
        }
        change(&inside(index), held, earlier, value, patch);
    }
}
