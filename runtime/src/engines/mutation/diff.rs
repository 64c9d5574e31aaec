//! The JSON Patch between two objects. It names only what differs, and skips what the two share.

use std::io::Write;

use crate::values::{Map, Value, escape, identical, write_json};

/// How far ahead in a list an item's counterpart is looked for. Past that the patch is still right, but longer.
const WINDOW: usize = 32;

/// Appends the list of operations that makes `after` of `before`.
pub(crate) fn write_patch(out: &mut Vec<u8>, before: &Value<'_>, after: &Value<'_>) {
    out.push(b'[');
    Diff { start: out.len(), out }.values(None, before, after);
    out.push(b']');
}

/// The last step of a path, and the path before it.
struct Path<'p>(Option<&'p Path<'p>>, Step<'p>);

enum Step<'p> {
    Key(&'p str),
    Index(usize),
}

struct Diff<'o> {
    out: &'o mut Vec<u8>,
    /// Where the first operation goes.
    start: usize,
}

impl Diff<'_> {
    fn values(&mut self, path: Option<&Path<'_>>, before: &Value<'_>, after: &Value<'_>) {
        match (before, after) {
            _ if identical(before, after) => {}
            (Value::Map(before), Value::Map(after)) => self.maps(path, before, after),
            (Value::List(before), Value::List(after)) => self.lists(path, before, after),
            _ if is_equal(before, after) => {}
            _ => self.operation("replace", path, Some(after)),
        }
    }

    fn maps(&mut self, path: Option<&Path<'_>>, before: &Map<'_>, after: &Map<'_>) {
        let mut kept = 0;
        for (key, new) in after.entries() {
            let name = key.as_str().unwrap_or_default();
            let path = Some(&Path(path, Step::Key(name)));
            // An edit leaves the entries in their order, so the next one is nearly always the one.
            let next = before.entries().get(kept).filter(|entry| identical(&entry.0, key));
            match next.map(|entry| &entry.1).or_else(|| before.get_str(name)) {
                Some(old) => {
                    kept += 1;
                    self.values(path, old, new);
                }
                None => self.operation("add", path, Some(new)),
            }
        }
        if kept < before.len() {
            for name in before.entries().iter().filter_map(|entry| entry.0.as_str()) {
                if after.get_str(name).is_none() {
                    self.operation("remove", Some(&Path(path, Step::Key(name))), None);
                }
            }
        }
    }

    fn lists(&mut self, path: Option<&Path<'_>>, mut before: &[Value<'_>], after: &[Value<'_>]) {
        let is_among = |item: &Value<'_>, list: &[Value<'_>]| list.iter().take(WINDOW).any(|it| is_same_item(item, it));
        let mut index = 0;
        loop {
            let path = Some(&Path(path, Step::Index(index)));
            match (before, &after[index..]) {
                ([], []) => return,
                ([old, olds @ ..], [new, news @ ..])
                    if is_same_item(old, new) || !(is_among(old, news) || is_among(new, olds)) =>
                {
                    self.values(path, old, new);
                    (before, index) = (olds, index + 1);
                }
                ([old, olds @ ..], news) if !is_among(old, news) => {
                    self.operation("remove", path, None);
                    before = olds;
                }
                (_, news) => {
                    self.operation("add", path, news.first());
                    index += 1;
                }
            }
        }
    }

    fn operation(&mut self, name: &str, path: Option<&Path<'_>>, value: Option<&Value<'_>>) {
        let comma = if self.out.len() > self.start { "," } else { "" };
        for piece in [comma, r#"{"op":""#, name, r#"","path":""#] {
            self.out.extend_from_slice(piece.as_bytes());
        }
        self.pointer(path);
        self.out.push(b'"');
        if let Some(value) = value {
            self.out.extend_from_slice(br#","value":"#);
            write_json(self.out, value);
        }
        self.out.push(b'}');
    }

    fn pointer(&mut self, path: Option<&Path<'_>>) {
        let Some(Path(parent, step)) = path else { return };
        self.pointer(*parent);
        self.out.push(b'/');
        match *step {
            Step::Index(index) => drop(write!(self.out, "{index}")),
            Step::Key(mut key) => {
                while let Some(at) = key.bytes().position(|byte| matches!(byte, b'~' | b'/')) {
                    escape(self.out, &key[..at], false);
                    self.out.extend_from_slice(if key[at..].starts_with('~') { b"~0" } else { b"~1" });
                    key = &key[at + 1..];
                }
                escape(self.out, key, false);
            }
        }
    }
}

/// Whether one item of a list is the other, perhaps changed. Most lists of objects tell theirs apart by `name`.
fn is_same_item(a: &Value<'_>, b: &Value<'_>) -> bool {
    identical(a, b)
        || match (a.at("name").as_str(), b.at("name").as_str()) {
            (Some(a), Some(b)) => a == b,
            _ => is_equal(a, b),
        }
}

fn is_equal(a: &Value<'_>, b: &Value<'_>) -> bool {
    // CEL would round the integer first.
    let is_inexact = |int: i64, double: f64| i128::from(int) != double as i128;
    match (*a, *b) {
        (Value::Int(int), Value::Double(double)) | (Value::Double(double), Value::Int(int))
            if is_inexact(int, double) =>
        {
            false
        }
        _ => a.equals(b).unwrap_or(false),
    }
}

#[cfg(test)]
mod tests {
    use bumpalo::Bump;
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::decoding::decode_json;

    fn patch(before: &Json, after: &Json) -> Json {
        let (arena, texts, mut out) = (Bump::new(), [before.to_string(), after.to_string()], Vec::new());
        let [before, after] = texts.each_ref().map(|text| decode_json(text.as_bytes(), &arena).unwrap());
        write_patch(&mut out, &before, &after);
        serde_json::from_slice(&out).unwrap()
    }

    fn patched(mut object: Json, patch: &Json) -> Json {
        for operation in patch.as_array().unwrap() {
            let (path, value) = (operation["path"].as_str().unwrap(), operation["value"].clone());
            if operation["op"] == "replace" {
                *object.pointer_mut(path).unwrap() = value;
                continue;
            }
            let (parent, key) = path.rsplit_once('/').unwrap();
            let key = key.replace("~1", "/").replace("~0", "~");
            match (object.pointer_mut(parent).unwrap(), operation["op"] == "add") {
                (Json::Array(items), true) => items.insert(key.parse().unwrap(), value),
                (Json::Array(items), false) => drop(items.remove(key.parse().unwrap())),
                (map, true) => map[key] = value,
                (map, false) => drop(map.as_object_mut().unwrap().remove(&key).unwrap()),
            }
        }
        object
    }

    #[test]
    fn a_sidecar_in_front_of_a_changed_container_is_two_operations() {
        let before = json!({"containers": [{"name": "web", "image": "web:1", "future": 1}]});
        let after = json!({"containers": [{"name": "proxy"}, {"name": "web", "image": "web:2", "future": 1}]});
        let expected = json!([
            {"op": "add", "path": "/containers/0", "value": {"name": "proxy"}},
            {"op": "replace", "path": "/containers/1/image", "value": "web:2"},
        ]);
        assert_eq!(patch(&before, &after), expected);
    }

    #[test]
    fn the_patch_makes_one_object_of_the_other() {
        let leaf = prop_oneof![Just(Json::Null), (0..3).prop_map(Json::from), "[ab\"\n]".prop_map(Json::from)];
        let value = leaf.prop_recursive(4, 40, 5, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..6).prop_map(Json::from),
                prop::collection::vec(("name|a|~1|a/\"", inner), 0..4).prop_map(Json::from_iter),
            ]
        });
        let outcome = TestRunner::deterministic().run(&(value.clone(), value), |(before, after)| {
            prop_assert_eq!(patch(&before, &before), json!([]));
            prop_assert_eq!(patched(before.clone(), &patch(&before, &after)), after);
            Ok(())
        });
        outcome.unwrap();
    }
}
