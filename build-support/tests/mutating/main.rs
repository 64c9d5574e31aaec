//! Mutating policies: what the compiler refuses, what it warns of, and what their expressions give.
#![cfg(test)]
#![cfg(feature = "mutation")]

#[cfg(feature = "direct")]
mod expressions;
mod refused;
mod stages;

use celadmit_build::driver::{Input, Options};
use serde_json::{Value, json};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

/// A policy named `p` for one resource of the core group. An expression that starts with `[` is a JSONPatch.
fn policy(resource: &str, operations: &[&str], expressions: &[&str]) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": operations, "resources": [resource]});
    let mutation = |expression: &&str| match expression.starts_with('[') {
        true => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}),
        false => json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}),
    };
    json!({"apiVersion": API_VERSION, "kind": "MutatingAdmissionPolicy", "metadata": {"name": "p"}, "spec": {
        "matchConstraints": {"resourceRules": [rule]},
        "reinvocationPolicy": "Never",
        "mutations": Vec::from_iter(expressions.iter().map(mutation)),
    }})
}

fn binding() -> Value {
    json!({"apiVersion": API_VERSION, "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "b"},
           "spec": {"policyName": "p"}})
}

fn inputs(objects: &[&Value]) -> [Input; 1] {
    let text = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    [Input::Inline { name: "case.json".into(), text }]
}

fn allowing_all() -> Options {
    Options { allow: vec!["all".into()], ..Options::default() }
}
