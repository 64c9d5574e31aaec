use serde_json::{Value, json};

use crate::diagnostic::Code;
use crate::driver::{Input, Options, lint};

fn object(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "p"}, "spec": spec})
}

fn rule(group: &str, version: &str, resource: &str) -> Value {
    json!({"apiGroups": [group], "apiVersions": [version], "operations": ["CREATE"], "resources": [resource]})
}

/// What is said with these codes, as `field: message (help)`, of a warning policy with these fields of its spec.
fn said(codes: &[Code], fields: Value, others: &[Value]) -> Vec<String> {
    let mut spec = json!({"matchConstraints": {"resourceRules": [rule("", "v1", "pods")]}, "validations": [{"expression": "false"}]});
    spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let binding = object("ValidatingAdmissionPolicyBinding", json!({"policyName": "p", "validationActions": ["Warn"]}));
    let items = [&[object("ValidatingAdmissionPolicy", spec), binding], others].concat();
    let text = format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": items}));
    (lint(&[Input::Inline { name: "p.json".into(), text }], &Options::default()).diagnostics.into_iter())
        .filter(|found| codes.contains(&found.code))
        .map(|found| format!("{}: {} ({})", found.field.unwrap(), found.message, found.help.unwrap_or_default()))
        .collect()
}

fn assert_says(said: Vec<String>, expected: &[&str]) {
    let fits = said.len() == expected.len() && expected.iter().all(|part| said.iter().any(|line| line.contains(part)));
    assert!(fits, "{said:#?} should say {expected:?}");
}

#[test]
fn a_rule_is_held_against_the_known_resources() {
    let cases: [(&str, &str, &str, &[&str]); 16] = [
        ("apps", "v1", "deployments/scale", &[]),
        ("*", "*", "*/*", &[]),
        ("autoscaling", "*", "horizontalpodautoscalers", &[]),
        ("networking.k8s.io", "v1", "servicecidrs", &[]),
        ("apps", "v1", "deployment", &["did you mean `deployments`?"]),
        ("*", "*", "NetworkPolicy", &["did you mean `networkpolicies`?"]),
        ("", "v1", "deployments", &["is in the group \"apps\""]),
        ("core", "v1", "pods", &["is in the group \"\""]),
        ("app", "v1", "*", &["no resource `*`"]),
        ("batch", "v1beta1", "cronjobs", &["removed in Kubernetes 1.25; use batch/v1"]),
        ("", "v1", "pods/exex", &["did you mean `exec`?"]),
        ("example.com", "v1", "widgets", &["has no schema"]),
        ("autoscaling", "v2", "horizontalpodautoscalers", &[]),
        ("apps", "v2", "deployments", &["has the version `v1`"]),
        ("resource.k8s.io", "v1beta2", "deviceclasses", &["add a rule for `resource.k8s.io/v1`"]),
        ("", "v1", "events", &[]),
    ];
    for (group, version, resource, expected) in cases {
        let fields = json!({"matchConstraints": {"resourceRules": [rule(group, version, resource)]}});
        assert_says(
            said(&[Code::UnknownResource, Code::MissingSchema, Code::UnconvertibleVersion], fields, &[]),
            expected,
        );
    }
}

#[test]
fn only_a_conversion_webhook_makes_a_custom_version_unconvertible() {
    let version = |name: &str, served: bool| {
        let schema = json!({"type": "object", "properties": {name: {"type": "string"}}});
        json!({"name": name, "served": served, "schema": {"openAPIV3Schema": schema}})
    };
    let cases: [(&str, &str, &[&str]); 4] = [
        ("None", "v1", &[]),
        ("None", "v0", &[]),
        ("None", "v3", &["does not match the CRD `ls.a.b`"]),
        ("Webhook", "v1", &["add a rule for `a.b/v2`"]),
    ];
    for (strategy, named, expected) in cases {
        let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "ls.a.b"},
            "spec": {"group": "a.b", "scope": "Cluster", "names": {"kind": "L", "plural": "ls"}, "conversion": {"strategy": strategy},
                     "versions": [version("v0", false), version("v1", true), version("v2", true)]}});
        let fields = json!({"matchConstraints": {"resourceRules": [rule("a.b", named, "ls")]}});
        assert_says(
            said(&[Code::UnknownResource, Code::CrdDrift, Code::UnconvertibleVersion], fields, &[crd]),
            expected,
        );
    }
}

#[test]
fn a_binding_must_share_a_request_with_its_policy() {
    let with = |mut rule: Value, key, value| {
        rule[key] = value;
        rule
    };
    let only = |rule| json!({"resourceRules": [rule]});
    let but = |rules: &[Value]| json!({"excludeResourceRules": rules});
    let exact = |criteria| with(criteria, "matchPolicy", json!("Exact"));
    let labelled = |criteria, key, value| with(criteria, key, json!({"matchLabels": {"a": value}}));
    let (pods, nodes, all) = (|| rule("", "v1", "pods"), || rule("", "v1", "nodes"), || rule("*", "*", "*"));
    let (scaler, custom) =
        (|version| rule("autoscaling", version, "horizontalpodautoscalers"), || rule("a.b", "v1", "cs"));
    let named = |name| with(pods(), "resourceNames", json!([name]));
    let on = |rule, operations: &[&str]| with(rule, "operations", json!(operations));
    let scoped = |rule, scope| with(rule, "scope", json!(scope));
    let cases = [
        (only(pods()), only(rule("apps", "v1", "deployments")), "no resource"),
        (only(pods()), only(rule("", "v1", "pods/status")), "no resource"),
        (only(rule("apps", "*", "*")), only(rule("*", "*", "pods")), "no resource"),
        (only(pods()), only(on(pods(), &["UPDATE"])), "an operation"),
        (only(pods()), only(scoped(all(), "Cluster")), "`scope`"),
        (only(scoped(custom(), "Namespaced")), only(scoped(custom(), "Cluster")), "`scope`"),
        (only(named("a")), only(named("b")), "`resourceNames`"),
        (exact(only(scaler("v1"))), exact(only(scaler("v2"))), "no version"),
        (only(pods()), but(&[all()]), "take away"),
        (only(scaler("*")), but(&[scaler("v2")]), "take away"),
        (only(on(pods(), &["*"])), but(&[on(pods(), &["CREATE", "UPDATE"]), on(all(), &["DELETE"])]), "take away"),
        (with(only(all()), "excludeResourceRules", json!([pods()])), only(pods()), "take away"),
        (with(only(pods()), "excludeResourceRules", json!([all()])), only(pods()), "policy matches no request"),
        (only(on(pods(), &["CONNECT"])), json!({}), "policy matches no request"),
        (labelled(only(pods()), "namespaceSelector", "x"), labelled(json!({}), "namespaceSelector", "y"), "selectors"),
        (labelled(only(pods()), "objectSelector", "x"), labelled(json!({}), "objectSelector", "y"), "selectors"),
        (only(pods()), json!({}), ""),
        (only(pods()), only(rule("", "*", "pods/*")), ""),
        (only(all()), only(custom()), ""),
        (only(pods()), but(&[named("a")]), ""),
        (only(scaler("v1")), exact(only(scaler("v2"))), ""),
        (only(scaler("*")), exact(but(&[scaler("v2")])), ""),
        (only(rule("", "v1", "events")), only(rule("events.k8s.io", "v1", "events")), ""),
        (labelled(only(nodes()), "namespaceSelector", "x"), labelled(json!({}), "namespaceSelector", "y"), ""),
        (labelled(only(on(pods(), &["*"])), "objectSelector", "x"), labelled(json!({}), "objectSelector", "y"), ""),
    ];
    for (policy, own, expected) in cases {
        let spec = json!({"policyName": "p", "validationActions": ["Deny"], "matchResources": own});
        let binding = with(object("ValidatingAdmissionPolicyBinding", spec), "metadata", json!({"name": "b"}));
        let found = said(&[Code::NeverMatches, Code::InvalidField], json!({"matchConstraints": policy}), &[binding]);
        let fits = found.len() == usize::from(!expected.is_empty()) && found.concat().contains(expected);
        assert!(fits, "{policy} and {own}: {found:?}");
    }
}

#[test]
fn a_param_kind_is_held_against_the_known_kinds() {
    let cases = [
        ("v1", "Configmap", "did you mean `ConfigMap`?"),
        ("v1", "Deployment", "`apps/v1`"),
        ("a.b/v1", "C", "no schema"),
    ];
    for (api_version, kind, expected) in cases {
        let fields = json!({"paramKind": {"apiVersion": api_version, "kind": kind}});
        assert_says(said(&[Code::UnknownResource, Code::MissingSchema], fields, &[]), &[expected]);
    }
}

#[test]
fn a_variable_is_unused_if_nothing_names_it_or_a_later_one_replaces_it() {
    let variables: Vec<_> = ["a", "b", "c", "a"].map(|name| json!({"name": name, "expression": "true"})).into();
    let fields = json!({"variables": variables, "validations": [{"expression": "variables.a && has(variables.c)"}]});
    assert_says(said(&[Code::UnusedVariable], fields, &[]), &["variables[0].name", "variables[1].name"]);
}

#[test]
fn a_warning_with_a_control_character_is_dropped() {
    let cases: [(Value, &[&str]); 6] = [
        (json!({"expression": "false\n"}), &[]),
        (json!({"expression": "false &&\ntrue", "message": "no"}), &[]),
        (json!({"expression": "false &&\ntrue", "messageExpression": "'no'"}), &[]),
        (json!({"expression": "false &&\ntrue"}), &["[0].expression: "]),
        (json!({"expression": "false", "message": "a\tb"}), &["[0].message: "]),
        (json!({"expression": "false", "messageExpression": "'a\\t' + request.name"}), &["[0].messageExpression: "]),
    ];
    for (validation, expected) in cases {
        assert_says(said(&[Code::DroppedWarning], json!({"validations": [validation]}), &[]), expected);
    }
}

#[test]
fn an_embedded_param_is_held_against_its_crd() {
    let properties = json!({
        "max": {"type": "integer", "minimum": 1},
        "mode": {"type": "string", "enum": ["lax", "strict"], "default": "lax"},
        "hosts": {"type": "array", "maxItems": 1, "items": {"type": "string", "pattern": "^[a-z]+$"}},
    });
    let schema = json!({"openAPIV3Schema": {"type": "object", "required": ["max", "mode"], "properties": properties}});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "ls.a.b"},
        "spec": {"group": "a.b", "scope": "Cluster", "names": {"kind": "L", "plural": "ls"},
                 "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]}});
    let cases: [(Value, &[&str]); 5] = [
        (json!({"max": 1, "hosts": ["a"]}), &[]),
        (json!({"max": "1", "mode": "off"}), &["`max` must be an integer", "`mode` must be one of"]),
        (json!({"max": 0}), &["must be at least 1"]),
        (json!({"mxa": 1}), &["`max` is required", "did you mean `max`?"]),
        (json!({"max": 1, "hosts": ["a", "B"]}), &["at most 1 items", "`hosts[1]` must match"]),
    ];
    for (mut param, expected) in cases {
        (param["apiVersion"], param["kind"], param["metadata"]) = (json!("a.b/v1"), json!("L"), json!({"name": "x"}));
        let fields = json!({"paramKind": {"apiVersion": "a.b/v1", "kind": "L"}});
        assert_says(said(&[Code::InvalidParam], fields, &[crd.clone(), param]), expected);
    }
}
