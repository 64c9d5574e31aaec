//! Sets that are joined, kinds that no policy names, and replacing all objects of a kind.

mod corpora;
mod join;
mod kinds;
mod replace;

use celadmit::{Cluster, PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

fn options() -> Options {
    Options { allow: vec!["all".into()], ..Options::default() }
}

fn compile_with(documents: &[Value], options: &Options) -> PolicySet {
    let text = documents.iter().map(|document| format!("---\n{document}\n")).collect::<Vec<_>>().concat();
    let (report, set) = driver::load(&[Input::Inline { name: "set.yaml".into(), text }], options);
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

fn compile(documents: &[Value]) -> PolicySet {
    compile_with(documents, &options())
}

fn named(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn rules(group: &str, resource: &str) -> Value {
    let rule = json!({"apiGroups": [group], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resource]});
    json!({"resourceRules": [rule]})
}

/// A policy for Services. It has ConfigMaps as params if it reads any.
fn policy(name: &str, expression: &str) -> Value {
    let mut spec = json!({"matchConstraints": rules("", "services"), "validations": [{"expression": expression}]});
    if expression.contains("params") {
        spec["paramKind"] = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    }
    named("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", name, spec)
}

/// It gives the param `limits`, and allows if there is none.
fn binding(name: &str, policy: &str) -> Value {
    let reference = json!({"name": "limits", "namespace": "default", "parameterNotFoundAction": "Allow"});
    let spec = json!({"policyName": policy, "validationActions": ["Deny"], "paramRef": reference});
    named("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", name, spec)
}

fn limits(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "limits", "namespace": "default"}, "data": data})
}

fn service(name: &str) -> Value {
    named("v1", "Service", name, json!({}))
}

fn crd(kind: &str, plural: &str, maximum: u32) -> Value {
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer", "maximum": maximum}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    let names = json!({"kind": kind, "plural": plural});
    let spec = json!({"group": "example.com", "scope": "Namespaced", "names": names, "versions": versions});
    named("apiextensions.k8s.io/v1", "CustomResourceDefinition", &format!("{plural}.example.com"), spec)
}

fn template(kind: &str, body: &str) -> Value {
    let rego = format!("package p\nviolation[{{\"msg\": \"no\"}}] {{ {body} }}");
    let targets = json!([{"target": "admission.k8s.gatekeeper.sh", "rego": rego}]);
    let spec = json!({"crd": {"spec": {"names": {"kind": kind}}}, "targets": targets});
    named("templates.gatekeeper.sh/v1", "ConstraintTemplate", &kind.to_lowercase(), spec)
}

fn constraint(kind: &str, name: &str, matched: &str) -> Value {
    let spec = json!({"match": {"kinds": [{"apiGroups": ["*"], "kinds": [matched]}]}});
    named("constraints.gatekeeper.sh/v1beta1", kind, name, spec)
}

/// The policy of each violation.
fn objectors(set: &PolicySet, cluster: &dyn Cluster, object: &Value) -> Vec<String> {
    let mut scratch = Scratch::new();
    let decision = set.evaluator(cluster).validate(&Request::create(object), &mut scratch).unwrap();
    decision.violations().iter().map(|violation| violation.policy.to_string()).collect()
}
