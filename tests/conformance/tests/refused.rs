//! What the API server refuses on creation does not compile, even with every diagnostic allowed.

use celadmit::PolicySet;
use celadmit_build::driver::{Input, Options, lint};
use celadmit_build::{Diagnostic, Severity};
use serde_json::{Value, json};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_default()).collect()
}

fn policy(expression: &Value) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "sound"},
           "spec": {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}})
}

/// The fields with errors.
fn errors(objects: &[&Value]) -> Vec<String> {
    let text = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let options = Options { allow: vec!["all".into()], ..Options::default() };
    let report = lint(&[Input::Inline { name: "case.json".into(), text }], &options);
    let is_error = |diagnostic: &Diagnostic| diagnostic.severity == Severity::Error;
    report.diagnostics.into_iter().filter(is_error).map(|error| error.field.unwrap_or_default()).collect()
}

#[test]
fn refused_expressions_are_errors_at_the_expression() {
    assert_eq!(errors(&[&policy(&json!("true"))]), [""; 0]);
    let mut cases = lines(include_str!("../corpus/refused/expressions.jsonl"));
    assert_eq!(cases.len(), 176);
    cases.retain(|case| errors(&[&policy(&case["expression"])]) != ["spec.validations[0].expression"]);
    assert_eq!(cases, [Value::Null; 0]);
}

#[test]
fn refused_objects_are_errors_at_the_field_that_the_api_server_names() {
    let mut cases = lines(include_str!("../corpus/refused/objects.jsonl"));
    assert_eq!(cases.len(), 110);
    cases.retain(|case| {
        let (fields, message) =
            (errors(&[&case["object"], &policy(&json!("true"))]), case["message"].as_str().unwrap());
        // The API server's message may leave out a list's index, or name the object around a field.
        let plain = |text: &str| text.replace(|letter: char| letter.is_ascii_digit() || "[]".contains(letter), "");
        let named = |field: &String| plain(message).contains(&plain(field));
        let wrong = !fields.iter().any(named);
        if wrong {
            println!("{fields:?}: {message}");
        }
        wrong
    });
    assert_eq!(cases.len(), 0);
}

#[test]
fn a_refused_binding_is_refused_at_run_time_too() {
    let cases = lines(include_str!("../corpus/refused/objects.jsonl"));
    let bindings: Vec<_> = cases
        .iter()
        .map(|case| &case["object"])
        .filter(|object| object["kind"] == "ValidatingAdmissionPolicyBinding")
        .collect();
    assert_eq!(bindings.len(), 17);
    for binding in bindings {
        assert!(PolicySet::empty().cluster().apply(binding).is_err(), "{binding}");
    }
}

#[test]
fn faulty_metadata_is_refused() {
    for (metadata, field) in [
        (json!({"name": "Upper"}), "metadata.name"),
        (json!({"generateName": "p"}), "metadata.name"),
        (json!({"name": "p", "label": {}}), "metadata.label"),
        (json!({"name": "p", "labels": {"a": 1}}), "metadata.labels"),
        (json!({"name": "p", "labels": {"a": "two words"}}), "metadata.labels"),
        (json!({"name": "p", "annotations": {"a/b/c": ""}}), "metadata.annotations"),
    ] {
        let mut object = policy(&json!("true"));
        object["metadata"] = metadata;
        assert_eq!(errors(&[&object]), [field], "{}", object["metadata"]);
    }
}

#[test]
fn a_param_in_a_version_that_cannot_be_converted_is_refused() {
    let mut reader = policy(&json!("true"));
    reader["spec"]["paramKind"] = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    assert_eq!(
        errors(&[&reader, &json!({"apiVersion": "v2", "kind": "ConfigMap", "metadata": {"name": "x"}})]),
        ["apiVersion"]
    );
}
