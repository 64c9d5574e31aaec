//! Compiles seeded random policies. Each has a resource of its own, so that no other policy's reads can hide a gap in
//! its read plan.

mod expressions;

use celadmit_build::Builder;
use serde_json::{Value, json};

use crate::expressions::Generator;

const POLICIES: usize = 160;
/// These read params of a kind of their own, and the first few the Namespace, whose read plan all of them share.
const STATE_POLICIES: usize = 60;
/// These are mutating. Most read params of a kind of their own, and the first few `oldObject` or the Namespace.
const MUTATING_POLICIES: usize = 30;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut generator = Generator::new(7);
    let mut items: Vec<_> = (0..POLICIES)
        .flat_map(|number| policy(&format!("random-{number}"), ["object", "oldObject"], &mut generator))
        .collect();
    for number in 0..STATE_POLICIES {
        let other = if number < 4 { "dyn(namespaceObject.metadata.annotations)" } else { "params.b" };
        let [mut policy, mut binding] = policy(&format!("state-{number}"), ["params", other], &mut generator);
        policy["spec"]["paramKind"] = json!({"apiVersion": "example.com/v1", "kind": format!("Param{number}")});
        binding["spec"]["paramRef"] = json!({"name": "x", "parameterNotFoundAction": "Deny"});
        items.extend([policy, binding]);
    }
    items.extend((0..MUTATING_POLICIES).flat_map(|number| mutating_policy(number, &mut generator)));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
    // The tests give the same file to the direct back end.
    let file = std::path::Path::new(&std::env::var("OUT_DIR")?).join("random.json");
    std::fs::write(&file, list.to_string())?;
    let builder = Builder::new().inline("random.json", list.to_string());
    Ok(builder.path("../../examples/typed-structs/policies").allow("all").compile()?)
}

/// It changes the object, and then reads it again: in a second mutation, and in a second pass.
fn mutating_policy(number: usize, generator: &mut Generator) -> [Value; 2] {
    let name = format!("mutating-{number}");
    let object = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let other = match number {
        0..3 => "oldObject",
        3..6 => "dyn(namespaceObject.metadata.annotations)",
        _ => "params",
    };
    let (variable, names) = (generator.value(2, &["object", other]), ["object", "variables.v", other]);
    let test = generator.test(2, &names);
    let patch = |path, value: &str| {
        let expression = format!("[JSONPatch{{op: 'add', path: '{path}', value: {value}}}]");
        json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}})
    };
    let spec = json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["*"], "resources": [name]},
        ]},
        "paramKind": {"apiVersion": "example.com/v1", "kind": format!("MutatingParam{number}")},
        "reinvocationPolicy": "IfNeeded",
        "failurePolicy": if number.is_multiple_of(3) { "Fail" } else { "Ignore" },
        "variables": [{"name": "v", "expression": variable}],
        "mutations": [patch("/before", &test), patch("/a", &generator.value(1, &names)), patch("/after", &test)],
    });
    let binding = json!({"policyName": name, "paramRef": {"name": "x", "parameterNotFoundAction": "Deny"}});
    [object("MutatingAdmissionPolicy", spec), object("MutatingAdmissionPolicyBinding", binding)]
}

fn policy(name: &str, inputs: [&str; 2], generator: &mut Generator) -> [Value; 2] {
    let object = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let variable = generator.value(2, &inputs);
    let names = [inputs[0], inputs[1], "variables.v"];
    let spec = json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["*"], "resources": [name]},
        ]},
        "variables": [{"name": "v", "expression": variable}],
        "validations": [{
            "expression": generator.test(3, &names),
            "messageExpression": format!("string({})", generator.value(1, &names)),
        }],
    });
    let binding = json!({"policyName": name, "validationActions": ["Deny"]});
    [object("ValidatingAdmissionPolicy", spec), object("ValidatingAdmissionPolicyBinding", binding)]
}
