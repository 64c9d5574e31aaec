use serde_json::{Value, json};

use crate::diagnostic::Code;
use crate::driver::{Input, Options, lint};

/// A CRD whose objects have `spec.size`, from `group/version/plural/Kind`.
fn crd(names: &str) -> Value {
    let [group, version, plural, kind] = names.split('/').collect::<Vec<_>>()[..] else { panic!("{names}") };
    let spec = json!({"type": "object", "required": ["size"], "properties": {"size": {"type": "integer"}}});
    let schema = json!({"type": "object", "required": ["spec"], "properties": {"spec": spec}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Cluster", "names": {"kind": kind, "plural": plural},
                 "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}]}})
}

/// Rules from `group/version/plural`, with spaces between them.
fn rules(names: &str) -> Value {
    let rule = |names: &str| {
        let [group, version, plural] = names.split('/').collect::<Vec<_>>()[..] else { panic!("{names}") };
        json!({"apiGroups": [group], "apiVersions": [version], "operations": ["CREATE"], "resources": [plural]})
    };
    json!({"resourceRules": Vec::from_iter(names.split(' ').map(rule))})
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn policy(name: &str, matched: &str, expression: &str) -> Value {
    let spec = json!({"matchConstraints": rules(matched), "validations": [{"expression": expression}]});
    object("ValidatingAdmissionPolicy", name, spec)
}

/// What is said of rules and `paramKind`, when `definition` is a file or comes from a Rust value.
fn said(objects: &[Value], definition: &str, is_generated: bool, options: Options) -> String {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let inputs = [("p.json", list), ("crd", crd(definition))]
        .map(|(name, value)| Input::Inline { name: name.into(), text: format!("{value:#}") });
    let options = Options { generated: Vec::from_iter(is_generated.then(|| "crd".into())), ..options };
    (lint(&inputs, &options).diagnostics.into_iter())
        .filter(|found| [Code::CrdDrift, Code::MissingSchema, Code::UnknownResource].contains(&found.code))
        .map(|found| format!("{}[{}] {} ({})\n", found.severity, found.code, found.message, found.help.unwrap()))
        .collect()
}

#[track_caller]
fn assert_one(said: &str, start: &str, part: &str) {
    assert!(said.lines().count() == 1 && said.starts_with(start) && said.contains(part), "{start} {part}: {said}");
}

const SIZE: &str = "object.spec.size < 5";
const NAME: &str = "object.metadata.name != 'a'";

#[test]
fn a_rule_is_told_the_new_names_of_its_crd() {
    let cases = [
        ("b.io/v1/widgets/Widget", "error", "`widgets.b.io`, which has the group `b.io` (change `a.io` to `b.io`;"),
        ("a.io/v1/pools/Widget", "error", "(change `widgets` to `pools`;"),
        ("a.io/v1/pools/Pool", "error", "(change `widgets` to `pools`;"),
        ("a.io/v1/gadgets/Gadget", "error", "(change `widgets` to `gadgets`;"),
        ("a.io/v2/widgets/Widget", "error", "(change `v1` to `v2`)"),
        ("b.io/v2/pools/Widget", "error", "`a.io` to `b.io` and `widgets` to `pools` and `v1` to `v2`"),
        ("b.io/v1/pools/Pool", "warning", "`a.io` to `b.io` and `widgets` to `pools`"),
    ];
    for (definition, severity, part) in cases {
        for expression in [SIZE, NAME] {
            let said = said(&[policy("p", "a.io/v1/widgets", expression)], definition, true, Options::default());
            assert_one(&said, &format!("{severity}[crd-drift]"), part);
        }
        let said = said(&[policy("p", "a.io/v1/widgets", SIZE)], definition, false, Options::default());
        assert_one(&said, "warning[crd-drift]", part);
    }
}

#[test]
fn a_policy_for_another_crd_still_builds() {
    let own = || policy("own", "a.io/v1/widgets", SIZE);
    let mut with_params = policy("p", "a.io/v1/pools", "object.spec.size < params.spec.size");
    with_params["spec"]["paramKind"] = json!({"apiVersion": "a.io/v1", "kind": "Widget"});
    let cases = [
        (vec![with_params], "missing-schema"),
        (vec![own(), policy("p", "b.io/v1/pools", SIZE)], "missing-schema"),
        (vec![own(), policy("p", "a.io/v1/pools", SIZE)], "missing-schema"),
        (vec![own(), policy("p", "b.io/v1/widgets", "object.spec.issuer != ''")], "missing-schema"),
        (vec![own(), policy("p", "b.io/v1/widgets", SIZE)], "crd-drift"),
        (vec![policy("p", "b.io/v1/pools", "object.spec.issuer != ''")], "missing-schema"),
        (vec![policy("p", "b.io/v1/widgets a.io/v1/widgets", SIZE)], "missing-schema"),
        (vec![policy("p", "a.io/v0/widgets a.io/v1/widgets", SIZE)], "unknown-resource"),
    ];
    for (objects, code) in cases {
        assert_one(
            &said(&objects, "a.io/v1/widgets/Widget", true, Options::default()),
            &format!("warning[{code}]"),
            "",
        );
        let options = Options { allow: vec!["missing-schema".into(), "unknown-resource".into()], ..Options::default() };
        assert_eq!(said(&objects, "a.io/v1/widgets/Widget", true, options), "");
    }
}

#[test]
fn a_binding_that_was_left_behind_is_reported() {
    for (old, severity) in [("b.io/v1/widgets", "error"), ("a.io/v0/widgets", "error"), ("b.io/v1/pools", "warning")] {
        let spec = json!({"policyName": "p", "validationActions": ["Deny"], "matchResources": rules(old)});
        let objects = [policy("p", "a.io/v1/widgets", NAME), object("ValidatingAdmissionPolicyBinding", "b", spec)];
        let said = said(&objects, "a.io/v1/widgets/Widget", true, Options::default());
        assert_one(&said, &format!("{severity}[crd-drift]"), "`widgets.a.io`");
    }
}

#[test]
fn a_stale_exclusion_only_warns() {
    let mut policy = policy("p", "a.io/*/*", NAME);
    policy["spec"]["matchConstraints"]["excludeResourceRules"] = rules("a.io/v1/widgets")["resourceRules"].take();
    assert_one(&said(&[policy], "a.io/v1/pools/Widget", true, Options::default()), "warning[crd-drift]", "not exclude");
}

#[test]
fn a_param_kind_is_told_the_new_names_of_its_crd() {
    let mut policy = policy("p", "/v1/pods", "params.spec.size < 5");
    policy["spec"]["paramKind"] = json!({"apiVersion": "a.io/v1", "kind": "Limit"});
    let objects = [policy];
    let cases = [
        ("b.io/v1/limits/Limit", "`a.io` to `b.io`"),
        ("a.io/v2/limits/Limit", "`v1` to `v2`"),
        ("a.io/v1/caps/Cap", "`Limit` to `Cap`"),
    ];
    for (definition, part) in cases {
        assert_one(&said(&objects, definition, true, Options::default()), "error[crd-drift]", part);
    }
    assert_eq!(said(&objects, "a.io/v1/caps/Limit", true, Options::default()), "");
}

#[test]
#[cfg(feature = "mutation")]
fn a_mutating_policy_drifts_too() {
    let patch = json!({"expression": "Object{spec: Object.spec{size: 1}}"});
    let spec = json!({"matchConstraints": rules("a.io/v1/widgets"), "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": patch}]});
    let objects = [object("MutatingAdmissionPolicy", "p", spec)];
    assert_one(&said(&objects, "b.io/v1/widgets/Widget", true, Options::default()), "error[crd-drift]", "`b.io`");
}

#[test]
fn levels_of_the_replaced_code_still_count() {
    let mut objects = [policy("p", "a.io/v1/widgets", SIZE)];
    let allow = |code: &str| Options { allow: vec![code.into()], ..Options::default() };
    let deny = Options { deny: vec!["missing-schema".into()], ..Options::default() };
    let moved = "b.io/v1/widgets/Widget";
    assert_one(&said(&objects, moved, true, allow("missing-schema")), "error[crd-drift]", "");
    assert_one(&said(&objects, moved, true, allow("crd-drift")), "warning[missing-schema]", "");
    assert_one(&said(&objects, moved, false, deny), "error[crd-drift]", "");
    assert_eq!(said(&objects, "a.io/v2/widgets/Widget", true, allow("unknown-resource")), "");
    objects[0]["metadata"]["annotations"] = json!({"celadmit.dev/allow": "missing-schema"});
    assert_eq!(said(&objects, moved, true, Options::default()), "");
}
