//! Compiles seeded random policies. Each has a resource of its own, so that no other policy's reads can hide a gap in
//! its read plan.

mod expressions;

use celadmit_build::{BuildError, Builder};
use serde_json::{Value, json};

use crate::expressions::Generator;

const POLICIES: usize = 160;

fn main() -> Result<(), BuildError> {
    let mut generator: Generator = Generator::new(7);
    let items: Vec<Value> = (0..POLICIES).flat_map(|number: usize| policy(number, &mut generator)).collect();
    let list: Value = json!({"apiVersion": "v1", "kind": "List", "items": items});
    Builder::new()
        .inline("random.json", list.to_string())
        .path("../../examples/typed-structs/policies")
        .allow("all")
        .compile()
}

fn policy(number: usize, generator: &mut Generator) -> [Value; 2] {
    let name: String = format!("random-{number}");
    let object = |kind: &str, spec: Value| -> Value {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
    };
    let variable: String = generator.value(2, &["object", "oldObject"]);
    let names: [&str; 3] = ["object", "oldObject", "variables.v"];
    let spec: Value = json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["*"], "resources": [name]},
        ]},
        "variables": [{"name": "v", "expression": variable}],
        "validations": [{
            "expression": generator.test(3, &names),
            "messageExpression": format!("string({})", generator.value(1, &names)),
        }],
    });
    let binding: Value = json!({"policyName": name, "validationActions": ["Deny"]});
    [object("ValidatingAdmissionPolicy", spec), object("ValidatingAdmissionPolicyBinding", binding)]
}
