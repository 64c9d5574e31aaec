//! What the checks and the generated code make of a mutating policy, where it differs from a validating one.

use celadmit_build::Code;
use celadmit_build::driver::{Options, compile, lint};
use serde_json::{Value, json};

use crate::{API_VERSION, allowing_all, binding, inputs, policy};

fn codes(objects: &[&Value]) -> Vec<Code> {
    lint(&inputs(objects), &Options::default()).diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

fn code(objects: &[&Value]) -> String {
    let (report, code) = compile(&inputs(objects), &allowing_all());
    code.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

#[test]
fn a_field_that_is_filled_after_mutation_needs_a_guard() {
    for (resource, operation, read, expected) in [
        ("pods", "CREATE", "object.metadata.name", &[Code::UnguardedRead][..]),
        ("pods", "CREATE", "has(object.metadata.name) ? string(object.metadata.name) : ''", &[]),
        ("pods", "UPDATE", "object.metadata.name", &[]),
        ("pods", "UPDATE", "object.metadata.uid", &[Code::UnguardedRead]),
        ("pods", "UPDATE", "oldObject.metadata.uid", &[]),
        ("pods", "CREATE", "object.status.qosClass", &[Code::UnguardedRead]),
        ("pods", "CREATE", "object.spec.restartPolicy", &[]),
        (
            "services",
            "CREATE",
            "object.spec.type == 'NodePort' ? string(object.spec.clusterIP) : ''",
            &[Code::UnguardedRead],
        ),
        // `*` leaves out the deletes, in which `object` is null.
        ("pods", "*", "object.metadata.namespace", &[]),
    ] {
        let expression = format!("Object{{metadata: Object.metadata{{annotations: {{'a': {read}}}}}}}");
        assert_eq!(codes(&[&policy(resource, &[operation], &[&expression]), &binding()]), expected, "{read}");
    }
}

#[test]
fn a_variable_that_a_mutation_reads_is_used() {
    let mut policy = policy("configmaps", &["CREATE"], &["Object{data: {'a': variables.a}}"]);
    policy["spec"]["variables"] = json!([{"name": "a", "expression": "'a'"}, {"name": "b", "expression": "'b'"}]);
    assert_eq!(codes(&[&policy, &binding()]), [Code::UnusedVariable]);
}

#[test]
fn a_binding_names_a_policy_of_its_own_kind() {
    let mutating = policy("configmaps", &["CREATE"], &["Object{data: {'a': 'b'}}"]);
    let validating = json!({"apiVersion": API_VERSION, "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "p"}, "spec": {
        "matchConstraints": mutating["spec"]["matchConstraints"], "validations": [{"expression": "has(object.data)"}],
    }});
    let mut denying = binding();
    denying["kind"] = "ValidatingAdmissionPolicyBinding".into();
    denying["spec"]["validationActions"] = json!(["Deny"]);
    assert_eq!(codes(&[&mutating, &binding(), &validating, &denying]), []);
    assert_eq!(codes(&[&mutating, &validating, &denying]), [Code::MissingBinding]);
    assert_eq!(codes(&[&binding(), &validating, &denying]), [Code::MissingPolicy]);

    let both = code(&[&mutating, &binding(), &validating, &denying]);
    assert!(both.contains("mod mutating_p ") && both.contains("mod policy_p "), "{both}");
    let (report, alone) = compile(&inputs(&[&validating, &denying]), &allowing_all());
    assert!(!report.needs_mutation && !alone.unwrap().to_lowercase().contains("mutat"));
}

#[test]
fn nothing_is_shared_between_mutations() {
    let expression = "Object{data: {'size': string(object.data.size() + object.data.size())}}";
    assert!(!code(&[&policy("configmaps", &["CREATE"], &[expression, expression])]).contains("SHARED"));
}

#[test]
fn what_is_constant_is_built_at_compile_time() {
    let code = code(&[&policy(
        "pods",
        &["CREATE"],
        &[
            "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a', env: []}]}}",
            "[JSONPatch{op: 'remove', path: '/metadata/labels/' + jsonpatch.escapeKey('a/b')}]",
        ],
    )]);
    assert!(!code.contains("Builder") && code.contains("\"/metadata/labels/a~1b\""), "{code}");
}
