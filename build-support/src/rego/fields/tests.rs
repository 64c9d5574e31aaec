//! Lints templates and OPA's rules, and looks at the keys that are underlined.

use serde_json::json;

use crate::diagnostic::{Code, Diagnostic};
use crate::driver::{self, Input, Options};

fn lint(name: &str, text: String) -> Vec<Diagnostic> {
    let found = driver::lint(&[Input::Inline { name: name.into(), text }], &Options::default()).diagnostics;
    assert!(found.iter().all(|one| one.code == Code::UndeclaredField), "{found:#?}");
    found
}

/// `kinds` holds `GROUP/KIND` for each kind.
fn template(kinds: &str, rego: &str) -> Vec<Diagnostic> {
    let kinds: Vec<_> = (kinds.split_whitespace().map(|name| name.split_once('/').unwrap()))
        .map(|(group, kind)| json!({"apiGroups": [group], "kinds": [kind]}))
        .collect();
    let schema = json!({"type": "object", "properties": {
        "ranges": {"type": "array", "items": {"type": "object", "properties": {"min": {"type": "integer"}}}},
        "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }});
    let text = format!(
        "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nmetadata: {{name: example}}\nspec:\n  \
         crd: {{spec: {{names: {{kind: Example}}, validation: {{openAPIV3Schema: {schema}}}}}}}\n  targets:\n  \
         - target: admission.k8s.gatekeeper.sh\n    rego: |\n      package example\n      import future.keywords\n      {}\n\
         ---\napiVersion: constraints.gatekeeper.sh/v1beta1\nkind: Example\nmetadata: {{name: example}}\n\
         spec: {{match: {{kinds: {}}}}}\n",
        rego.replace('\n', "\n      "),
        json!(kinds),
    );
    lint("example.yaml", text)
}

fn keys(found: &[Diagnostic]) -> String {
    Vec::from_iter(found.iter().map(|one| one.underlined_text().unwrap().trim_matches(['"', '.']))).join(" ")
}

/// The keys reported for a body, in which `o` is the object, and the rules after it.
fn body(kinds: &str, body: &str, rest: &str) -> String {
    keys(&template(kinds, &format!("violation[{{\"msg\": \"no\"}}] {{ o := input.review.object; {body} }}\n{rest}")))
}

#[test]
fn a_warning_names_the_type_the_kinds_and_the_likely_field() {
    let found = template("/Pod", r#"violation[{"msg": "no"}] { input.review.object.spec.hostNetwrok.more }"#);
    assert_eq!(keys(&found), "hostNetwrok");
    assert_eq!(found[0].message, "no field `hostNetwrok` in PodSpec");
    assert_eq!(found[0].help.as_deref(), Some("did you mean `hostNetwork`?"));
    assert_eq!(found[0].kinds, ["Pod"]);
}

#[test]
fn a_template_is_told_where_its_namespace_is() {
    let found = template("/Pod", r#"violation[{"msg": "no"}] { input.review.namespaceObject.metadata.labels.env }"#);
    assert!(found[0].help.as_ref().unwrap().contains("data.inventory.cluster.v1.Namespace"), "{found:?}");
}

#[test]
fn one_kind_that_may_have_the_field_is_enough() {
    let reads = "o.spec.replicas; o.metadata.lables; o.metadata.labels.any";
    for kinds in ["/Pod", "/Pod networking.k8s.io/Ingress"] {
        assert_eq!(body(kinds, reads, ""), "replicas lables", "{kinds}");
    }
    for kinds in ["/Pod apps/Deployment", "/Pod example.com/Order", "/Pod apps/*", "*/Pod", ""] {
        assert_eq!(body(kinds, reads, ""), "lables", "{kinds}");
    }
}

#[test]
fn a_test_of_the_kind_counts_wherever_it_stands() {
    let rules = "is_pod { input.review.kind.kind == \"Pod\" }";
    for test in [r#"o.kind == "Pod""#, "is_pod", r#"o.kind in {"Pod", "Secret"}"#, r#"{"Pod"}[o.kind]"#] {
        for kinds in ["", "/Pod apps/Deployment"] {
            assert_eq!(body(kinds, &format!("{test}; o.spec.replicas"), rules), "replicas", "{test}");
            assert_eq!(body(kinds, &format!("o.spec.replicas; {test}"), rules), "replicas", "{test}");
        }
    }
    for test in [r#"o.kind == "Deployment""#, "not is_pod", r#"o.kind != "Pod""#, r#"not o.kind in ["Pod", "Job"]"#] {
        for kinds in ["", "/Pod"] {
            assert_eq!(body(kinds, &format!("{test}; o.spec.replicas"), rules), "", "{test}");
        }
    }
    assert_eq!(body("", r#"o.kind in {"Pod", "Order"}; o.spec.replicas"#, ""), "");
    assert_eq!(body("", r#"o.kind == "Service"; o.apiVersion == "example.com/v1"; o.spec.template"#, ""), "");
}

#[test]
fn values_are_followed() {
    let rules = "all[c] { c := input.review.object.spec.containers[_] }\nfirst(list) := list[0]";
    for reads in [
        "all[c]; c.imag",
        "first(o.spec.containers).imag",
        "cs := [c | c := o.spec.containers[_]]; cs[_].imag",
        "every c in array.concat(o.spec.containers, o.spec.initContainers) { c.imag }",
        r#"object.get(o, ["spec", "containers"], [])[_].imag"#,
        r#"object.get(o.spec.containers[_], "imag", false) == true"#,
        r#"some key in ["containers", "other"]; not o.spec[key][0].imag"#,
        "o.spec.containers.imag",
    ] {
        assert_eq!(body("/Pod", reads, rules), "imag", "{reads}");
    }
}

#[test]
fn one_caller_that_may_have_the_field_is_enough() {
    let rule = "f(x) { x.image }";
    assert_eq!(body("/Pod", "f(o.spec); f(o.metadata)", rule), "image");
    assert_eq!(body("/Pod", "f(o.spec); f(o.spec.containers[_])", rule), "");
    assert_eq!(body("/Pod", "f(o.spec); f(json.unmarshal(o.metadata.name))", rule), "");
    assert_eq!(body("/Pod", r#"g with input as {"a": o}"#, "g { input.a }"), "");
}

#[test]
fn the_envelope_the_parameters_and_the_inventory_are_checked() {
    assert_eq!(body("", "input.request; input.review.objet; input.review.userInfo.user", ""), "request objet user");
    assert_eq!(body("", "input.review.userInfo.extra.a; input.review.options.b", ""), "");
    assert_eq!(body("", "p := input.parameters; p.range; p.ranges[_].mn; p.ranges[0].min; p.free.a", ""), "range mn");
    assert_eq!(body("", r#"data.inventory.namespace[_][_].Ingress[_].spec.rule"#, ""), "rule");
    assert_eq!(body("", r#"data.inventory.cluster.v1.Node[_].spec.taint"#, ""), "taint");
    assert_eq!(body("", r#"data.inventory.namespace[_]["example.com/v1"].Service[_].spec.template"#, ""), "");
}

#[test]
fn admission_rules_get_their_kinds_from_their_tests() {
    let opa = |body| keys(&lint("rules.rego", format!("package kubernetes.admission\ndeny[\"no\"] {{ {body} }}\n")));
    assert_eq!(opa(r#"input.request.kind.kind == "Pod"; input.request.object.spec.replicas"#), "replicas");
    assert_eq!(opa("input.request.object.spec.anything; input.review"), "review");
    assert_eq!(opa("data.kubernetes.ingresses[_][_].spec.rule; data.kubernetes.nodes[_].spek"), "rule spek");
    assert_eq!(opa("data.kubernetes.ingresses.a.b.spec.rules; data.kubernetes.orders[_][_].any"), "");
}
