//! What Gatekeeper accepts and nobody means, and what it refuses though it can run here.

use celadmit_build::Code::{self, GatekeeperPitfall, GatekeeperRefuses};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

use crate::support::*;

/// The codes that a template in CEL and its constraint draw. Each must be one that can be allowed.
fn codes(source: &Value, name: &str, spec: &Value) -> Vec<Code> {
    let target =
        json!({"target": "admission.k8s.gatekeeper.sh", "code": [{"engine": "K8sNativeValidation", "source": source}]});
    let template = json!({"crd": {"spec": {"names": {"kind": "Sample"}}}, "targets": [target]});
    let template = object("templates.gatekeeper.sh/v1", "ConstraintTemplate", "sample", template);
    let text = format!("---\n{template}\n---\n{}\n", constraint("Sample", name, spec.clone()));
    let inputs = [Input::Inline { name: "pair.yaml".into(), text }];
    assert_eq!(driver::lint(&inputs, &Options { allow: vec!["all".into()], ..Options::default() }).diagnostics, []);
    driver::lint(&inputs, &Options::default()).diagnostics.iter().map(|found| found.code).collect()
}

#[test]
fn in_a_constraint() {
    let source = json!({"validations": [{"expression": "true"}]});
    let kinds = |group, kind| json!({"match": {"kinds": [{"apiGroups": [group], "kinds": [kind]}]}});
    let scoped = json!([{"action": "warn", "enforcementPoints": [{"name": "*"}]}]);
    for (spec, expected) in [
        (json!({"match": {"scope": "Namespaced", "name": "system:*", "namespaces": ["*-a-*"]}}), None),
        (json!({"match": {"scope": "Namespace"}}), Some(GatekeeperPitfall)),
        (json!({"match": {"name": "example.com"}}), Some(GatekeeperRefuses)),
        (json!({"match": {"excludedNamespaces": ["Shop"]}}), Some(GatekeeperRefuses)),
        (json!({"match": {"source": ""}}), Some(GatekeeperRefuses)),
        (kinds("*", "*"), None),
        (kinds("", "Pod"), None),
        (kinds("v1", "Pod"), Some(GatekeeperPitfall)),
        (kinds("apps/v1", "Deployment"), Some(GatekeeperPitfall)),
        (kinds("*.k8s.io", "Ingress"), Some(GatekeeperPitfall)),
        (kinds("", "pods"), Some(GatekeeperPitfall)),
        (json!({"enforcementAction": ""}), Some(GatekeeperPitfall)),
        (json!({"enforcementAction": "scoped", "scopedEnforcementActions": scoped}), None),
        (json!({"enforcementAction": "scoped", "scopedEnforcementActions": []}), Some(GatekeeperPitfall)),
        (json!({"scopedEnforcementActions": scoped}), Some(GatekeeperPitfall)),
    ] {
        assert_eq!(codes(&source, "c", &spec), Vec::from_iter(expected), "{spec}");
    }
    assert_eq!(codes(&source, &"c".repeat(63), &json!({})), []);
    assert_eq!(codes(&source, &"c".repeat(64), &json!({})), [GatekeeperRefuses]);
}

#[test]
fn in_a_templates_cel() {
    let testing = |expression| json!({"validations": [{"expression": expression}]});
    let named = |list: &str, name| json!({list: [{"name": name, "expression": "true"}]});
    for (source, expected) in [
        (testing("[2, 1].sort()[0] == 1"), None),
        (json!({"validations": [{"expression": "true", "message": "two\nlines"}]}), None),
        (named("matchCondition", "Only real Pods"), None),
        (json!({"variables": [{"name": "own", "expression": "params.metadata.name"}]}), None),
        (testing("[1].all(params, params == 1)"), None),
        (testing("params.all(params, params == 1)"), Some(GatekeeperPitfall)),
        (testing("authorizer.path('/').check('get').allowed()"), Some(GatekeeperPitfall)),
        (testing("namespaceObject == null"), Some(GatekeeperPitfall)),
        (json!({"validations": [{"expression": "true", "messageExpression": "object.kind"}]}), Some(GatekeeperPitfall)),
        (json!({"validations": [{"expression": "true", "reason": "Invalid"}]}), Some(GatekeeperPitfall)),
        (named("matchConditions", "plural"), Some(GatekeeperPitfall)),
        (testing("object.spec.enabled"), Some(GatekeeperRefuses)),
        (named("variables", "gatekeeper_internal_a"), Some(GatekeeperRefuses)),
    ] {
        assert_eq!(codes(&source, "c", &json!({})), Vec::from_iter(expected), "{source}");
    }
}
