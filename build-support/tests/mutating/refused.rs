//! What the API server refuses on creation does not compile, even with every diagnostic allowed.

use celadmit_build::driver::lint;
use celadmit_build::{Diagnostic, Severity};
use serde_json::{Value, json};

use crate::{allowing_all, binding, inputs, policy};

fn errors(objects: &[&Value]) -> Vec<Diagnostic> {
    let mut diagnostics = lint(&inputs(objects), &allowing_all()).diagnostics;
    diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
    diagnostics
}

#[test]
fn refused_objects_are_errors_at_the_field_that_the_api_server_names() {
    let sound = policy("configmaps", &["CREATE"], &["Object{}"]);
    assert_eq!(errors(&[&sound, &binding()]).len(), 0);
    let cases = include_str!("../../../tests/conformance/corpus/refused/mutating.jsonl").lines();
    assert_eq!(cases.clone().count(), 50);
    // The API server's message may leave out a list's index.
    let plain = |text: &str| text.replace(|letter: char| letter.is_ascii_digit() || "[]".contains(letter), "");
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        let (errors, message) = (errors(&[&case["object"], &sound]), case["message"].as_str().unwrap());
        let [error] = &errors[..] else { panic!("{message}: {errors:?}") };
        let field = plain(error.field.as_deref().unwrap());
        assert!(error.line.is_some() && plain(message).contains(&format!("{field}:")), "{message}: {error:?}");
    }
}

#[test]
fn a_mistake_in_an_initializer_is_explained() {
    for (expression, words) in [
        ("[JSONPatch{op: 'add', paht: '/a'}]", "did you mean `path`?"),
        ("[JSONPatch{op: 'add', path: JSONPatch{}.other}]", "has no field `other`"),
        ("Object{a: Object}", "build one with"),
        ("Object{a: Object{}['a']}", "select its fields with a dot"),
        ("Object{a: [1].map(Object, Object{})}", "is a variable here"),
        ("Object{a: Objects{}}", "cannot build a message of type `Objects`"),
        ("Object{a: '%s'.format([Object{}])}", "cannot format"),
    ] {
        let errors = errors(&[&policy("configmaps", &["CREATE"], &[expression])]);
        assert!(errors[0].render().contains(words), "{}", errors[0].render());
    }
}

#[test]
fn the_fields_of_the_validating_kinds_are_unknown() {
    let (mut policy, mut binding) = (policy("configmaps", &["CREATE"], &["Object{}"]), binding());
    policy["spec"]["validations"] = json!([{"expression": "false"}]);
    binding["spec"]["validationActions"] = json!(["Deny"]);
    let fields = Vec::from_iter(errors(&[&policy, &binding]).into_iter().filter_map(|error| error.field));
    assert_eq!(fields, ["spec.validations", "spec.validationActions"]);
}

#[test]
fn each_version_compiles_and_an_exclusion_may_name_delete() {
    for version in ["v1", "v1beta1", "v1alpha1"] {
        let (mut policy, mut binding) = (policy("configmaps", &["*"], &["Object{}"]), binding());
        let deletes = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["*"]});
        policy["spec"]["matchConstraints"]["excludeResourceRules"] = json!([deletes]);
        policy["apiVersion"] = format!("admissionregistration.k8s.io/{version}").into();
        binding["apiVersion"] = policy["apiVersion"].clone();
        assert_eq!(errors(&[&policy, &binding]).len(), 0, "{version}");
    }
}
