//! Each mistake is found at its position, and what works is left alone.

mod corpus;

use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic};
use crate::driver::{Input, Options, lint};

/// A policy on resources written as `pods` or `apps:deployments`. In the expression, `O` is `Object` and `J` is `JSONPatch`.
fn policy(name: &str, resources: &str, expression: &str, more: &Value) -> Value {
    let expression = expression.replace("O{", "Object{").replace("O.", "Object.").replace("J{", "JSONPatch{");
    let mutation = match expression.contains("JSONPatch") {
        true => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}),
        false => json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}),
    };
    let rule = |written: &str| {
        let (group, resource) = written.split_once(':').unwrap_or(("", written));
        json!({"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": [resource]})
    };
    let rules = Vec::from_iter(resources.split(' ').map(rule));
    let mut spec =
        json!({"matchConstraints": {"resourceRules": rules}, "reinvocationPolicy": "Never", "mutations": [mutation]});
    spec.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": name}, "spec": spec})
}

fn gadgets() -> Value {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let texts = json!({"type": "array", "items": text});
    let spec = json!({"type": "object", "properties": {
        "size": number,
        "plain": texts,
        "tags": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "sealed": {"type": "object", "additionalProperties": text, "x-kubernetes-map-type": "atomic"},
        "routes": {"type": "object", "additionalProperties": {"type": "object", "properties": {"hosts": texts}}},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        "slots": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"],
            "items": {"type": "object", "required": ["id"], "properties": {"id": text, "count": number}}},
    }});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "gadgets.a.io"},
        "spec": {"group": "a.io", "scope": "Namespaced", "names": {"kind": "Gadget", "plural": "gadgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]}})
}

fn diagnostics(policies: &[Value]) -> Vec<Diagnostic> {
    let text =
        format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": ([policies, &[gadgets()]].concat())}));
    let mut found = lint(&[Input::Inline { name: "p.json".into(), text }], &Options::default()).diagnostics;
    found.retain(|found| !matches!(found.code, Code::MissingBinding | Code::UnguardedRead | Code::MissingSchema));
    found
}

fn summary(policies: &[Value]) -> String {
    let line =
        |found: &Diagnostic| format!("{} at {}", found.code, found.underlined_text().unwrap().replace("Object", "O"));
    Vec::from_iter(diagnostics(policies).iter().map(line)).join("; ")
}

/// The lines of a table that are no comments, cut at each ` | `.
fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split(" | ").collect())
}

/// `again` is `IfNeeded`, `if:…` a match condition, and `let:…` the variable `v`. They are separated by ` & `.
fn settings(written: &str) -> Value {
    let setting = |one: &str| match one.split_once(':') {
        Some(("if", test)) => ("matchConditions", json!([{"name": "c", "expression": test}])),
        Some(("let", value)) => ("variables", json!([{"name": "v", "expression": value}])),
        _ => ("reinvocationPolicy", json!(if one == "again" { "IfNeeded" } else { "Never" })),
    };
    written.split(" & ").map(setting).collect()
}

#[test]
fn each_mutation_draws_what_its_row_says() {
    let wrong = Vec::from_iter(rows(include_str!("mutations.txt")).filter_map(|row| {
        let found = summary(&[policy("p", row[0], row[1], &settings(row.get(3).unwrap_or(&"")))]);
        (found != row[2].trim_start_matches("ok")).then(|| format!("{}\n  gives {found:?}", row.join(" | ")))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn two_policies_conflict_only_if_their_order_matters() {
    let wrong = Vec::from_iter(rows(include_str!("pairs.txt")).filter_map(|row| {
        let found = diagnostics(&[
            policy("a", "pods", row[1], &settings(row[2])),
            policy("b", "pods", row[3], &settings(row[4])),
        ]);
        let expected = Vec::from_iter((row[0] == "conflict").then_some(Code::ConflictingMutations));
        (!found.iter().map(|found| found.code).eq(expected)).then(|| {
            format!("{}\n  gives {}", row.join(" | "), Vec::from_iter(found.iter().map(ToString::to_string)).join("; "))
        })
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn policies_of_other_kinds_or_labels_do_not_conflict() {
    let labelled = |name, resources, team: &str| {
        let mut policy =
            policy(name, resources, &format!("O{{metadata: O.metadata{{labels: {{'by': '{name}'}}}}}}"), &json!({}));
        policy["spec"]["matchConstraints"]["objectSelector"] = json!({"matchLabels": {"team": team}});
        policy
    };
    assert_eq!(summary(&[labelled("a", "pods", "x"), labelled("b", "pods", "y"), labelled("c", "services", "x")]), "");
    assert_eq!(
        summary(&[labelled("a", "pods", "x"), labelled("b", "pods secrets", "x")]),
        "conflicting-mutations at 'by'"
    );
}

#[test]
fn the_help_says_what_to_write() {
    let cases = [
        ("O{spec: O.spec{hostnam: 'a'}}", "did you mean `hostname`?"),
        ("O{spec: O.status{hostname: 'a'}}", "write `Object.spec`"),
        ("O{spec: O.spec{tolerations: []}}", "JSONPatch{op: 'add', path: '/spec/tolerations/-', value: …}"),
        ("O{spec: O.spec{containers: [O.spec.containers{name: 'a', args: []}]}}", "'/spec/containers/N/args/-'"),
        ("[J{op: 'delete', path: '/spec/hostname'}]", "did you mean `remove`?"),
        ("[J{op: 'add', path: 'spec/hostname', value: 'a'}]", "start the path with `/`"),
        ("[J{op: 'add', path: '/metadata/labels/a.io/b', value: 'a'}]", "`jsonpatch.escapeKey`"),
    ];
    for (expression, expected) in cases {
        let help = diagnostics(&[policy("p", "pods", expression, &json!({}))])[0].help.clone().unwrap();
        assert!(help.contains(expected), "{expression}: {help}");
    }
}

#[test]
fn a_value_that_doubles_with_each_variable_is_not_followed_to_its_end() {
    let doubled = |index: usize| format!("variables.v{0} + variables.v{0}", index - 1);
    let variable = |index| json!({"name": format!("v{index}"), "expression": if index == 0 { "['a']".into() } else { doubled(index) }});
    let more = json!({"variables": Vec::from_iter((0..60).map(variable))});
    assert_eq!(
        summary(&[policy("p", "pods", "[J{op: 'add', path: '/metadata/finalizers', value: variables.v59}]", &more)]),
        ""
    );
}
