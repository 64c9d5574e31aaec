//! Patches for edits of every shape, and handlers that cannot be used.

use serde_json::{Value, json};

use super::patch::of_edit;
use super::{Handler, Registration, validate};

/// The object as a struct gives it back, which does not know `x`.
fn known(raw: &Value) -> Value {
    match raw {
        Value::Object(all) => all.iter().filter(|(key, _)| *key != "x").map(|(key, of)| (key, known(of))).collect(),
        Value::Array(all) => all.iter().map(known).collect(),
        _ => raw.clone(),
    }
}

fn patched(raw: &Value, before: &Value, after: &Value) -> Value {
    let patch: json_patch::Patch = serde_json::from_value(of_edit(raw, before, after).unwrap().into()).unwrap();
    let mut result = raw.clone();
    json_patch::patch(&mut result, &patch).unwrap();
    result
}

#[test]
fn unknown_fields_follow_their_element_through_every_selection_and_order() {
    let element = |n| match n {
        0..4 => json!({"name": format!("old-{n}"), "value": n, "x": n}),
        _ => json!({"name": format!("new-{n}"), "value": n}),
    };
    let raw: Value = (0..4).map(element).collect();
    for length in 0..=5 {
        for code in 0..6_usize.pow(length) {
            let picks: Vec<_> = (0..length).map(|digit| code / 6_usize.pow(digit) % 6).collect();
            if picks.iter().enumerate().any(|(at, pick)| picks[..at].contains(pick)) {
                continue;
            }
            let mut wanted: Value = picks.iter().copied().map(element).collect();
            assert_eq!(patched(&raw, &known(&raw), &known(&wanted)), wanted);
            wanted.as_array_mut().unwrap().iter_mut().for_each(|element| element["value"] = "edited".into());
            assert_eq!(patched(&raw, &known(&raw), &known(&wanted)), wanted);
        }
    }
}

#[test]
fn an_edited_element_keeps_its_unknown_fields_and_a_new_one_gets_none() {
    for (raw, wanted) in [
        (json!([{"name": "a", "image": "i", "x": 1}]), json!([{"name": "renamed", "image": "i", "x": 1}])),
        (json!([{"name": "a", "image": "i", "x": 1}]), json!([{"name": "b", "image": "j"}])),
        (json!([{"ip": "1", "x": 1}]), json!([{"ip": "2", "x": 1}])),
        (json!([{"key": "a", "s": 1, "x": 1}, {"key": "b", "s": 2, "x": 2}]), json!([{"key": "b", "s": 3, "x": 2}])),
        (json!([{"ip": "1", "x": 1}, {"ip": "1", "x": 2}]), json!([{"ip": "2", "x": 1}, {"ip": "1", "x": 2}])),
        (
            json!([{"name": "v", "path": "/a", "x": 1}, {"name": "v", "path": "/b", "x": 2}]),
            json!([{"name": "v", "path": "/b", "ro": true, "x": 2}, {"name": "v", "path": "/a", "ro": true, "x": 1}]),
        ),
        (json!({"a/b~": 1, "gone": 1, "x": 1}), json!({"a/b~": 2, "c/": 3, "x": 1})),
    ] {
        assert_eq!(patched(&raw, &known(&raw), &known(&wanted)), wanted);
    }
}

#[test]
fn what_reading_the_struct_adds_or_drops_is_no_change() {
    for [raw, before, after, wanted] in [
        [json!({}), json!({"a": "", "b": null}), json!({"a": "", "b": null, "c": 1}), json!({"c": 1})],
        [json!({}), json!({"a": ""}), json!({}), json!({})],
        [json!({}), json!({"a": {}}), json!({"a": {"b": 1}}), json!({"a": {"b": 1}})],
        [json!({"a": null}), json!({"a": []}), json!({"a": [1]}), json!({"a": [1]})],
        [json!({"a": null, "b": []}), json!({}), json!({"a": [1]}), json!({"a": [1], "b": []})],
        [json!({"a": {"x": 1}}), json!({}), json!({"a": {"b": 1}}), json!({"a": {"b": 1, "x": 1}})],
        [json!([{"t": "1.0"}]), json!([{"t": "1"}]), json!([{"t": "1", "a": 1}]), json!([{"t": "1.0", "a": 1}])],
        [json!([{"t": "1.0", "x": 1}]), json!([{"t": "1"}]), json!([0, {"t": "1"}]), json!([0, {"t": "1.0", "x": 1}])],
        // A set sorts its elements.
        [json!(["b", "a", "b"]), json!(["a", "b"]), json!(["a"]), json!(["a"])],
        [
            json!([{"k": 2, "x": 2}, {"k": 1, "x": 1}]),
            json!([{"k": 1}, {"k": 2}]),
            json!([{"k": 1}]),
            json!([{"k": 1, "x": 1}]),
        ],
    ] {
        assert_eq!(patched(&raw, &before, &after), wanted);
    }
}

#[test]
fn a_delete_cannot_be_edited() {
    assert!(of_edit(&Value::Null, &Value::Null, &json!({})).unwrap_err().contains("a request that has none"));
}

#[test]
fn a_handler_needs_a_name_of_its_own_and_an_operation() {
    let handler = |name: &str, operations: &[&'static str]| {
        let (group, version, resource) = Default::default();
        let operations = operations.to_vec();
        Handler {
            registration: Registration { name: name.into(), mutates: false, group, version, resource, operations },
            kind: String::new(),
            call: std::sync::Arc::new(|_| Box::pin(async { Err(String::new()) })),
        }
    };
    let refusal = |handlers: &[Handler]| validate(handlers).unwrap_err().0;
    assert!(validate(&[handler("a-1", &["CREATE"]), handler("b", &["DELETE"])]).is_ok());
    for name in ["", "A", "a.b", "a/b", &"a".repeat(64)] {
        assert!(refusal(&[handler(name, &["CREATE"])]).contains("DNS label"));
    }
    assert!(refusal(&[handler("a", &["CREATE"]), handler("a", &["CREATE"])]).contains("same name"));
    assert!(refusal(&[handler("a", &[])]).contains("no operation"));
}
