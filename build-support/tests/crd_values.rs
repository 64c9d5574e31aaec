//! What a CRD's rules see of an object, and what they report. Each expected text is the API server's.
#![cfg(test)]
#![cfg(feature = "direct")]

use celadmit::validation::{Definition, Report};
use celadmit_build::Code;
use celadmit_build::driver::{self, Options};
use celadmit_manifest::document::read_text;
use serde_json::{Value, json};

/// A CRD whose `spec` has this schema and these rules.
fn crd(schema: &Value, rules: Value) -> Value {
    let mut spec = schema.clone();
    spec["x-kubernetes-validations"] = rules;
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn compiled(schema: &Value, rules: Value) -> Definition {
    let document = read_text("crd.json", &crd(schema, rules).to_string()).documents.remove(0);
    driver::definition(&document, &Options::default()).1.unwrap()
}

fn check(definition: &Definition, new: Value, old: Option<Value>) -> Report {
    let widget =
        |spec| json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
    definition.check(&widget(new), old.map(widget).as_ref()).unwrap()
}

/// The causes, where every rule has run.
fn causes(report: &Report) -> Vec<String> {
    assert_eq!(report.not_evaluated(), []);
    report.causes().iter().map(ToString::to_string).collect()
}

fn list(items: Value, kind: &str) -> Value {
    json!({"type": "array", "maxItems": 200, "items": items, "x-kubernetes-list-type": kind})
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

#[test]
fn the_schema_decides_how_values_compare_and_add() {
    let int = json!({"type": "integer"});
    let set = list(int.clone(), "set");
    let mut map_list = list(json!({"type": "object", "required": ["k"], "properties": {"k": int, "v": int}}), "map");
    map_list["x-kubernetes-list-map-keys"] = json!(["k"]);
    let nested = object(json!({"a": set}));
    let nullable = object(json!({"a": {"type": "number", "nullable": true}}));
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let many = Vec::from_iter(0..100);
    for (schema, new, old, rule) in [
        (&set, json!([1, 2]), json!([2, 1]), "self == oldSelf && [self] == [oldSelf] && [1, 2] != oldSelf"),
        (&set, json!([1, 2]), json!([3, 2]), "[1, 2, 3] == self + oldSelf && size([1, 2] + oldSelf) == 4"),
        (&set, json!([]), json!([]), "size(self + [1, 1]) == 1 && self == oldSelf"),
        (&set, json!(many), json!(Vec::from_iter(many.iter().rev())), "self == oldSelf && self + oldSelf == self"),
        (&nested, json!({"a": [1, 2]}), json!({"a": [2, 1]}), "self == oldSelf && self in [oldSelf]"),
        (&map_list, json!([{"k": 1}, {"k": 2}]), json!([{"k": 2}, {"k": 1}]), "self == oldSelf"),
        (
            &map_list,
            json!([{"k": 1, "v": 1}]),
            json!([{"k": 2, "v": 2}, {"k": 1, "v": 3}]),
            "(self + oldSelf).map(x, x.v) == [3, 2]",
        ),
        (&nullable, json!({"a": null}), json!({}), "!has(self.a) && self != oldSelf"),
        (&nullable, json!({"a": 3}), json!({"a": 1.5}), "self.a / 2.0 == oldSelf.a"),
        (&open, json!({"x": 1}), json!({"y": 2}), "self == oldSelf && !has(dyn(self).x)"),
        (&open, json!({"x": 1}), json!({"x": 2}), "self != oldSelf"),
    ] {
        let report = check(&compiled(schema, json!([{"rule": rule}])), new, Some(old));
        assert_eq!(causes(&report), [""; 0], "{rule}");
    }
}

#[test]
fn a_value_that_cannot_be_converted_fails_only_the_rules_that_read_it() {
    let schema = object(json!({"key": {"type": "string", "format": "byte"}, "n": {"type": "integer"}}));
    let rules = json!([{"rule": "self.n == 1"}, {"rule": "has(self.key)"}, {"rule": "has(oldSelf.n)"}]);
    let report = check(&compiled(&schema, rules), json!({"key": "+/+/", "n": 1}), Some(json!({"n": "one"})));
    let expected = [
        "Invalid byte formatted string +/+/: illegal base64 data at input byte 0 evaluating rule: has(self.key)",
        "invalid data, expected int, got string evaluating rule: has(oldSelf.n)",
    ];
    assert_eq!(causes(&report), expected.map(|detail| format!(r#"spec: Invalid value: "object": {detail}"#)));
}

#[test]
fn an_optional_old_self_holds_the_stored_value() {
    let schema = object(json!({"namespace": {"type": "string"}, "ratio": {"type": "number"}}));
    let rule =
        "!oldSelf.?__namespace__.hasValue() && type(oldSelf.?ratio.value()) == int && oldSelf.value().namespace == 'a'";
    let definition = compiled(&schema, json!([{"rule": rule, "optionalOldSelf": true}]));
    assert_eq!(causes(&check(&definition, json!({}), Some(json!({"namespace": "a", "ratio": 1})))), [""; 0]);
}

#[test]
fn a_failed_rule_has_its_reason_path_and_message() {
    let schema =
        object(json!({"n": {"type": "integer"}, "m": {"type": "object", "additionalProperties": {"type": "integer"}}}));
    let rules = json!([
        {"rule": "false", "reason": "FieldValueRequired", "fieldPath": ".n", "message": " set it "},
        {"rule": "false", "reason": "FieldValueDuplicate", "fieldPath": r".m['a\'.b']", "message": "dropped"},
        {"rule": "false", "messageExpression": "' computed '", "message": "fixed"},
        {"rule": "false", "messageExpression": "self.n > 0 ? 'a' : 'b'", "message": "fixed"},
    ]);
    let expected = [
        "spec.n: Required value: set it",
        r#"spec.m[a'.b]: Duplicate value: "object""#,
        r#"spec: Invalid value: "object": computed"#,
        r#"spec: Invalid value: "object": fixed"#,
    ];
    assert_eq!(causes(&check(&compiled(&schema, rules), json!({}), None)), expected);
}

#[test]
fn a_failed_rule_is_a_warning_while_its_list_is_unchanged() {
    let item = json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 0"}]});
    let definition = compiled(&list(item, "atomic"), json!([]));
    for (old, expected) in [(json!([0, 1]), (0, 1)), (json!([0, 2]), (1, 0))] {
        let report = check(&definition, json!([0, 1]), Some(old));
        assert_eq!((causes(&report).len(), report.warnings().len()), expected);
    }
}

#[test]
fn a_rule_past_its_cost_limit_stops_all_rules() {
    let text = json!({"type": "string", "maxLength": 10_100});
    let definition = compiled(&text, json!([{"rule": "self.contains(self)"}, {"rule": "false"}]));
    // It costs a tenth of the length, squared, and two for reading `self`.
    for (length, expected) in
        [(9_990, "failed rule: false"), (9_991, "call cost exceeds limit for rule: self.contains(self)")]
    {
        let found = causes(&check(&definition, json!("a".repeat(length)), None));
        assert!(found.len() == 1 && found[0].ends_with(expected), "{found:?}");
    }
}

#[test]
fn a_bare_y_or_n_is_text_where_a_schema_means_text_and_draws_a_warning() {
    let schema = "{type: object, required: [n], not: {properties: {y: {enum: [Y]}}}, \
        x-kubernetes-validations: [{rule: \"self.n && self.y == 'N' && self.b\"}], \
        properties: {n: {type: boolean}, y: {type: string, enum: [Y, 'N'], default: N}, b: {type: boolean, default: y}}}";
    let text = crd(&json!({}), json!("here")).to_string().replace(r#"{"x-kubernetes-validations":"here"}"#, schema);
    let document = read_text("crd.yaml", &text).documents.remove(0);
    let (warnings, definition) = driver::definition(&document, &Options::default());
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.code)), [Code::CrdPitfall; 7], "{warnings:?}");
    assert_eq!(causes(&check(&definition.unwrap(), json!({"n": true}), None)), [""; 0]);
}

#[test]
fn a_rule_with_no_code_is_reported_once_if_it_would_run() {
    let item = json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 0"}]});
    let definition = Definition::read(&crd(&list(item, "atomic"), json!([{"rule": "self == oldSelf"}]))).unwrap();
    for (new, old, count) in [(json!([]), None, 0), (json!([1, 2]), None, 1), (json!([1]), Some(json!([2])), 2)] {
        assert_eq!(check(&definition, new, old).not_evaluated().len(), count);
    }
}

#[test]
fn only_a_list_with_a_schema_passes_an_item_s_error_on() {
    let schema = list(json!({"type": "string", "maxLength": 9}), "atomic");
    let unchanged = |rule, items: Value| check(&compiled(&schema, json!([{"rule": rule}])), items.clone(), Some(items));
    for items in [json!(["a", 1]), json!([null])] {
        let report = unchanged("sets.contains(['a'], self)", items);
        assert_eq!((causes(&report), report.warnings().len()), (vec![], 1));
    }
    let found = causes(&unchanged("self.isSorted()", json!(["a", 1])));
    assert!(found[0].contains("invalid data, expected string"), "{found:?}");
}

#[test]
fn from_1_35_a_failed_rule_shows_a_scalar_and_no_type() {
    let options = Options { kubernetes: "1.35".parse().unwrap(), ..Options::default() };
    for (schema, value, reason, expected) in [
        (json!({"type": "integer"}), json!(3), "FieldValueInvalid", "spec: Invalid value: 3: no"),
        (object(json!({})), json!({}), "FieldValueInvalid", "spec: Invalid value: no"),
        (object(json!({})), json!({}), "FieldValueDuplicate", "spec: Duplicate value"),
    ] {
        let text = crd(&schema, json!([{"rule": "false", "message": "no", "reason": reason}])).to_string();
        let definition = driver::definition(&read_text("crd.json", &text).documents.remove(0), &options).1.unwrap();
        assert_eq!(causes(&check(&definition, value, None)), [expected]);
    }
}
