//! Checks custom resources against the schemas of CRDs that are read at run time.

#![cfg(test)]
#![cfg(feature = "crd")]

use celadmit::validation::{Definition, Report};
use celadmit::{ErrorKind, Scratch};
use serde_json::{Value, json};

fn crd(versions: Value) -> Value {
    json!({"spec": {"group": "example.com", "names": {"kind": "Widget"}, "versions": versions}})
}

/// A CRD whose objects have this schema at `spec`.
fn crd_with(spec: Value) -> Value {
    crd(json!([{"name": "v1", "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}}]))
}

fn widget(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec})
}

fn check(schema: &Value, new: Value, old: Option<Value>) -> Report {
    Definition::read(&crd_with(schema.clone())).unwrap().check(&widget(new), old.map(widget).as_ref()).unwrap()
}

fn lines(report: &Report) -> String {
    report.causes().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_keyword_gives_the_api_server_s_cause() {
    let int = json!({"type": "integer"});
    for (schema, value, expected) in [
        (int.clone(), json!("1"), r#"spec: Invalid value: "string": spec in body must be of type integer: "string""#),
        (json!({"type": "integer", "minimum": 0.5}), json!(0), ""),
        (json!({"maximum": 1}), json!(1.5), "spec: Invalid value: 1.5: spec in body should be less than or equal to 1"),
        (json!({"multipleOf": 2.5}), json!(5), "spec: Invalid value: 5: spec in body should be a multiple of 2"),
        (json!({"maxLength": 1, "pattern": "a"}), json!("éé"), "spec: Too long: may not be more than 1 byte"),
        (json!({"pattern": "^a"}), json!("b"), r#"spec: Invalid value: "b": spec in body should match '^a'"#),
        (json!({"enum": ["a", 1]}), json!(2), r#"spec: Unsupported value: 2: supported values: "a", "1""#),
        (json!({"maxItems": 1}), json!([1, 2]), "spec: Too many: 2: must have at most 1 item"),
        (json!({"required": ["a"], "properties": {"a": int}}), json!({"a": null}), "spec.a: Required value"),
        (json!({"required": ["a"], "properties": {"a": {"default": 1}}}), json!({}), ""),
        (json!({"maxProperties": 0}), json!({"pruned": 1}), ""),
        (json!({"x-kubernetes-list-type": "set"}), json!([1, 2, 1, 1]), "spec[2]: Duplicate value: 1"),
        (
            json!({"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["b", "a"],
                "items": {"properties": {"a": int, "b": {"default": "<"}}}}),
            json!([{"a": 1}, {"a": 2}, {"a": 1, "b": "<"}]),
            "spec[2]: Duplicate value: {\"a\":1,\"b\":\"\\u003c\"}",
        ),
        (
            json!({"additionalProperties": {"x-kubernetes-embedded-resource": true}}),
            json!({"k": {"kind": "Pod", "metadata": {"name": ".."}}}),
            "spec[k].apiVersion: Required value\nspec[k].metadata.name: Invalid value: \"..\": may not be '..'",
        ),
        (
            json!({"properties": {"a": int}, "anyOf": [{"required": ["b"]}, {"properties": {"a": {"enum": [2]}}}]}),
            json!({"a": 1}),
            "<nil>: Invalid value: \"\": \"spec\" must validate at least one schema (anyOf)\n\
             spec.a: Unsupported value: 1: supported values: \"2\"",
        ),
    ] {
        assert_eq!(lines(&check(&schema, value, None)), expected, "{schema}");
    }
}

#[test]
fn an_update_is_not_refused_for_what_it_leaves_unchanged() {
    let item = json!({"properties": {"name": {"type": "string"}, "size": {"maximum": 1}}});
    let keyed = json!({"items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let (bad, good) = (json!({"name": "a", "size": 2}), json!({"name": "b", "size": 1}));
    for (schema, new, is_valid) in [
        (&keyed, json!([good, bad]), true),
        (&keyed, json!([{"name": "a", "size": 3}]), false),
        (&json!({"items": item}), json!([bad]), true),
        (&json!({"items": item}), json!([bad, good]), false),
    ] {
        assert_eq!(check(schema, new.clone(), Some(json!([bad]))).is_valid(), is_valid, "{new}");
    }
}

#[test]
fn with_a_status_subresource_only_the_stored_status_is_seen() {
    let schema = json!({"properties": {"status": {"properties": {"replicas": {"type": "integer"}}}}});
    let subresources = json!({"status": {}, "scale": {"statusReplicasPath": ".status.replicas"}});
    let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}, "subresources": subresources}]);
    let (definition, plain, mut negative) =
        (Definition::read(&crd(versions)).unwrap(), widget(json!({})), widget(json!({})));
    negative["status"] = json!({"replicas": -1});
    assert!(definition.check(&negative, None).unwrap().is_valid());
    assert!(definition.check(&negative, Some(&plain)).unwrap().is_valid());
    assert_eq!(definition.check(&plain, Some(&negative)).unwrap().causes()[0].field, ".status.replicas");
}

#[test]
fn the_status_lists_every_cause_and_its_message_says_each_once() {
    let mut labelled = widget(json!({}));
    labelled["metadata"]["labels"] = json!({"/a": "b"});
    let report = Definition::read(&crd_with(json!({}))).unwrap().check(&labelled, Some(&widget(json!({})))).unwrap();
    let mut status = Vec::new();
    report.write_status(&mut status);
    let message = r#"Invalid value: "/a": prefix part must be non-empty"#;
    let cause = json!({"reason": "FieldValueInvalid", "message": message, "field": "metadata.labels"});
    let expected = json!({
        "status": "Failure", "code": 422, "reason": "Invalid",
        "message": format!(r#"Widget.example.com "a" is invalid: metadata.labels: {message}"#),
        "details": {"name": "a", "group": "example.com", "kind": "Widget", "causes": [cause, cause, cause]},
    });
    assert_eq!(serde_json::from_slice::<Value>(&status).unwrap(), expected);
}

#[test]
fn what_cannot_be_checked_is_listed() {
    for (schema, expected) in [
        (json!({"type": "string", "pattern": "(?=a)"}), "(?=a)"),
        (json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == 'b'"}]}), "self == 'b'"),
    ] {
        let report = check(&schema, json!("a"), None);
        assert!(matches!(report.not_evaluated(), [only] if only.what.contains(expected)), "{report:?}");
    }
}

#[test]
fn a_malformed_crd_is_an_error_that_points_at_the_fault() {
    for (crd, expected) in [
        (json!(null), "/spec/group is required"),
        (crd(json!([{"name": "v1"}])), "/spec/versions/0/schema/openAPIV3Schema is required"),
        (crd_with(json!({"type": "text"})), "/properties/spec/type must be"),
        (crd_with(json!({"maxLength": "1"})), "/properties/spec/maxLength must be a whole number"),
        (crd_with(json!({"items": [{}]})), "/properties/spec/items must be a schema"),
        (crd_with(json!({"not": {"$ref": "#/a"}})), "/properties/spec/not/$ref is not supported"),
    ] {
        let error = Definition::read(&crd).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_object_that_the_api_server_would_not_decode_is_an_error() {
    let definition = Definition::read(&crd_with(json!({}))).unwrap();
    for (key, value, expected) in [
        ("apiVersion", json!("example.com/v2"), "has no version \"v2\""),
        ("kind", json!("Gadget"), "the CRD defines Widget"),
        ("metadata", json!({"name": "a", "labels": {"a": 1}}), "metadata.labels has the wrong type"),
    ] {
        let mut object = widget(json!({}));
        object[key] = value;
        let error = definition.check(&object, None).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

fn check_text(schema: Value, spec: &str, is_update: bool, scratch: &mut Scratch) -> Result<Report, celadmit::Error> {
    let object = widget(json!("SPEC")).to_string().replace("\"SPEC\"", spec);
    Definition::read(&crd_with(schema))?.check_json(object.as_bytes(), is_update.then_some(object.as_bytes()), scratch)
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    let run = |schema, spec: &str, is_update| check_text(schema, spec, is_update, &mut Scratch::new());
    let (deep, preserving) = (nested(9_000), json!({"x-kubernetes-preserve-unknown-fields": true, "enum": [[]]}));
    assert!(lines(&run(preserving.clone(), &deep, false).unwrap()).contains(&deep));
    assert!(run(preserving, &deep, true).unwrap().is_valid());
    assert_eq!(
        run(json!({"x-kubernetes-list-type": "set"}), &format!("[{deep},{deep}]"), false).unwrap().causes().len(),
        1
    );

    let lists = |depth| (0..depth).fold(json!({"type": "string"}), |items, _| json!({"type": "array", "items": items}));
    assert_eq!(run(lists(127), &nested(127), false).unwrap().causes().len(), 1);
    assert_eq!(run(lists(128), "[]", false).unwrap_err().kind(), ErrorKind::TooLarge);
    let maps = (0..127).fold(json!({"type": "string"}), |values, _| json!({"additionalProperties": values}));
    let spec = format!("{}1{}", r#"{"a":"#.repeat(127), "}".repeat(127));
    assert!(run(maps, &spec, true).unwrap().is_valid());
}

#[test]
fn input_that_multiplies_is_stopped_by_the_limit_on_memory() {
    let doubling = (0..60).fold(json!({}), |items, _| json!({"default": [null, null], "items": items}));
    let long_key = |value: &str| format!(r#"{{"{}":{value}}}"#, "k".repeat(50_000));
    let pairs = json!((0..2_000).map(|number| number / 2).collect::<Vec<_>>()).to_string();
    for (schema, spec) in [
        (doubling, "null".to_string()),
        (json!({"additionalProperties": {"items": {"type": "string"}}}), long_key(&pairs)),
        (json!({"additionalProperties": {"x-kubernetes-list-type": "set"}}), long_key(&pairs)),
    ] {
        assert!(check_text(schema, &spec, false, &mut Scratch::limited(2 << 20)).unwrap_err().is_out_of_memory());
    }
}

#[test]
fn formats_are_checked_from_the_version_that_knows_them() {
    let (int32, float) = (json!({"type": "integer", "format": "int32"}), json!({"type": "number", "format": "float"}));
    let name = |format| json!({"type": "string", "format": format});
    for (since, schema, good, bad, expected) in [
        (35, name("k8s-short-name"), json!("a-b"), json!("a.b"), r#"must be of type k8s-short-name: "a.b""#),
        (35, name("k8s-long-name"), json!("a.b"), json!("a..b"), r#"must be of type k8s-long-name: "a..b""#),
        (
            36,
            int32,
            json!(i32::MAX),
            json!(1_i64 << 31),
            "Checked value must be of type integer with format int32 in spec",
        ),
        (36, float, json!(3e38), json!(4e38), "Checked value must be of type number with format float in spec"),
    ] {
        let causes = |minor, value: &Value| {
            let definition = Definition::read_for(&crd_with(schema.clone()), minor).unwrap();
            lines(&definition.check(&widget(value.clone()), None).unwrap())
        };
        assert_eq!(causes(since - 1, &bad), "");
        assert_eq!(causes(since, &good), "");
        assert!(causes(since, &bad).ends_with(expected), "{}", causes(since, &bad));
        assert!(check(&schema, bad, None).is_valid());
    }
}

#[test]
fn from_1_36_a_bound_must_be_in_the_range_of_its_type() {
    let definition = Definition::read_for(&crd_with(json!({"type": "integer", "minimum": 0.5})), 36).unwrap();
    assert_eq!(
        lines(&definition.check(&widget(json!(1)), None).unwrap()),
        r#"<nil>: Invalid value: "": Minimum boundary value must be of type integer (default format) in spec"#
    );
}
