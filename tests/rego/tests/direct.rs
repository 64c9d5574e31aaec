//! What is particular to the direct back end: the fields at fault, and its use of the stack and the arena.
#![cfg(test)]

use celadmit::host::Detail;
use celadmit::{PolicySet, Scratch};
use celadmit_build::driver::Input;
use celadmit_rego_tests::{Case, cluster, load};
use serde_json::{Value, json};

fn template(rules: &str) -> PolicySet {
    let module = format!("package p\npod := input.review.object\n{rules}");
    let case = Case { kind: "Only".into(), is_v1: true, modules: vec![module], ..Case::default() };
    load(Input::Inline { name: "template.yaml".into(), text: case.template() })
}

fn review(operation: &str) -> String {
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "web", "labels": {"app.kubernetes.io/name": "web", "tier": "gold"}},
        "spec": {
            "hostPID": true,
            "securityContext": {"runAsUser": 0},
            "initContainers": [{"name": "setup", "image": "evil/setup", "securityContext": {}}],
            "containers": [
                {"name": "a", "image": "good/a", "securityContext": {"privileged": false, "runAsUser": 7},
                 "resources": {"limits": {"cpu": "1"}}},
                {"name": "b", "image": "evil/b", "securityContext": {"privileged": true}},
            ],
        },
    });
    let key = if operation == "DELETE" { "oldObject" } else { "object" };
    let request = json!({
        "uid": "",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "name": "web",
        "operation": operation,
        key: pod,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}

/// Each violation's message and fields, with `spec.` left out.
fn explained(set: &PolicySet, operation: &str) -> Vec<String> {
    let other = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db", "namespace": "shop"}, "spec": {"hostPID": true}});
    let is_template = set.names().any(|name| name == "only");
    let cluster =
        if is_template { cluster(set, "Only", &json!({"repos": ["good/"]}), &[other]).unwrap() } else { set.cluster() };
    let (review, mut scratch) = (review(operation), Scratch::new());
    let decision = set.evaluator(&cluster).explained(Detail::Fields).review(review.as_bytes(), &mut scratch).unwrap();
    let line = |(position, violation): (usize, &celadmit::Violation<'_>)| {
        format!("{}: {}", violation.message, decision.evidence(position).unwrap().fields.join(" ").replace("spec.", ""))
    };
    decision.violations().iter().enumerate().map(line).collect()
}

const ALL: &str =
    "all contains c if some c in pod.spec.containers\nall contains c if some c in pod.spec.initContainers";

/// The body of a violation that binds `m`, further rules, and what is expected.
const CASES: &[(&str, &str, &[&str])] = &[
    (r#"pod.spec.hostPID; pod.kind == "Pod"; m := "m""#, "", &["m: hostPID kind"]),
    (
        "some c in pod.spec.containers; not startswith(c.image, input.parameters.repos[0]); m := c.name",
        "",
        &["b: containers[1].image containers[1].name"],
    ),
    (
        "all[c]; not any_repo(c); m := c.name",
        "any_repo(c) if startswith(c.image, input.parameters.repos[_])",
        &["b: containers[1].image containers[1].name", "setup: initContainers[0].image initContainers[0].name"],
    ),
    (
        r#"c := all[_]; not exempt(c); c.securityContext.privileged; m := "m""#,
        r#"exempt(c) if c.image == "pause""#,
        &["m: containers[1].securityContext.privileged containers[1].image"],
    ),
    (
        r#"some c in all; c.image; not c.resources.limits.cpu; m := "m""#,
        "",
        &["m: containers[1].resources.limits.cpu containers[1].image initContainers[0].resources.limits.cpu \
           initContainers[0].image"],
    ),
    (
        r#"some c in pod.spec.initContainers; not c.securityContext.runAsNonRoot; m := "m""#,
        "",
        &["m: initContainers[0].securityContext.runAsNonRoot"],
    ),
    (
        r#"some c in pod.spec.containers; object.get(c, ["resources", "limits", "cpu"], "") == ""; m := "m""#,
        "",
        &["m: containers[1].resources.limits.cpu"],
    ),
    (
        r#"have := {key | pod.metadata.labels[key]}; count({"owner", "tier"} - have) > 0; m := "m""#,
        "",
        &["m: metadata.labels.owner"],
    ),
    (r#"count({"owner", "tier"} - object.keys(pod.metadata.labels)) > 0; m := "m""#, "", &["m: metadata.labels.owner"]),
    (
        r#"have := {key | pod.metadata.annotations[key]}; count({"owner"} - have) > 0; m := "m""#,
        "",
        &["m: metadata.annotations"],
    ),
    (
        r#"some key, _ in pod.metadata.labels; contains(key, "/"); m := "m""#,
        "",
        &["m: metadata.labels[app.kubernetes.io/name]"],
    ),
    (
        r#"count([c | some c in pod.spec.containers; c.securityContext.privileged]) > 0; m := "m""#,
        "",
        &["m: containers[1].securityContext.privileged"],
    ),
    (
        r#"some c in array.concat(pod.spec.initContainers, pod.spec.containers); c.image == "evil/b"; m := "m""#,
        "",
        &["m: containers[1].image"],
    ),
    (
        r#"found[{"text": m, "list": "containers"}]"#,
        r#"found contains {"text": c.name, "list": list} if { c := pod.spec[list][_]; c.securityContext.privileged }"#,
        &["b: containers[1].securityContext.privileged containers[1].name"],
    ),
    (
        "some c in pod.spec.containers; m := complaint(c)",
        r#"complaint(c) := c.name if endswith(c.image, "/b")"#,
        &["b: containers[1].image containers[1].name"],
    ),
    (
        r#"some c in pod.spec.containers; user(c) == 0; m := "m""#,
        "user(c) := c.securityContext.runAsUser if true else := pod.spec.securityContext.runAsUser",
        &["m: securityContext.runAsUser containers[1].securityContext.runAsUser"],
    ),
    (
        r#"not safe; m := "m""#,
        r#"default safe := false
safe if every c in pod.spec.containers { startswith(c.image, "good/") }"#,
        &["m: containers[1].image"],
    ),
    (r#"not hardened; m := "m""#, "hardened if not pod.spec.hostPID", &["m: hostPID"]),
    (r#"[pod.spec.hostPID, 1] != [false, 1]; m := "m""#, "", &["m: hostPID"]),
    (
        r#"some c in pod.spec.containers; evil with input.parameters as c; m := "m""#,
        r#"evil if startswith(input.parameters.image, "evil/")"#,
        &["m: containers[1].image"],
    ),
    (
        r#"other := data.inventory.namespace[_][_].Pod[name]; other.spec.hostPID == pod.spec.hostPID; not is_own(other)
           name != pod.metadata.name; m := "m""#,
        "is_own(other) if other.metadata.name == pod.metadata.name",
        &["m: hostPID metadata.name"],
    ),
    (r#"input.parameters.repos; m := "m""#, "", &["m: "]),
];

#[test]
fn a_violation_names_the_fields_on_the_way_to_it() {
    let faults = CASES.iter().filter_map(|(body, rules, expected)| {
        let set = template(&format!("violation contains {{\"msg\": m}} if {{ {body} }}\n{rules}\n{ALL}"));
        let found = explained(&set, "CREATE");
        (found != *expected).then(|| format!("{body}\n  want {expected:?}\n  got  {found:?}\n"))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn on_a_delete_they_are_fields_of_the_old_object() {
    let set = template(r#"violation contains {"msg": "m"} if input.review.oldObject.spec.hostPID"#);
    assert_eq!(explained(&set, "DELETE"), ["m: hostPID"]);
}

#[test]
fn each_form_of_opas_deny_names_its_fields() {
    for (head, message) in [
        (r#"deny contains "m""#, "m"),
        (r#"deny["m"] := true"#, "m"),
        (r#"deny := ["m"]"#, "m"),
        ("deny", "denied by data.kubernetes.admission.deny"),
    ] {
        let text = format!("package kubernetes.admission\n{head} if input.request.object.spec.hostPID");
        let set = load(Input::Inline { name: "a.rego".into(), text });
        assert_eq!(explained(&set, "CREATE"), [format!("{message}: hostPID")], "{head}");
    }
}

#[test]
fn a_long_chain_of_rules_runs_on_a_small_stack() {
    let chain: String =
        (0..1500).map(|at| format!("f{at}(x) := y if {{ some z in [x]; y := f{}(z) }}\n", at + 1)).collect();
    let set = template(&format!("violation contains {{\"msg\": \"m\"}} if f0(pod)\n{chain}f1500(x) := x.spec.hostPID"));
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(move || explained(&set, "CREATE"));
    assert_eq!(thread.unwrap().join().unwrap(), ["m: hostPID"]);
}

#[test]
fn calls_and_comparisons_in_a_loop_take_no_memory() {
    let set = template(
        r#"violation contains {"msg": "m"} if { some a in numbers.range(1, 300); some b in numbers.range(1, 2); c := a + b
           some d in input.parameters.many; is_far(c, d) }
           is_far(a, b) if [a, b] > [1000, b]"#,
    );
    let cluster = cluster(&set, "Only", &json!({"many": Value::from_iter(0..200)}), &[]).unwrap();
    let (review, mut scratch) = (review("CREATE"), Scratch::limited(256 << 10));
    assert!(set.evaluator(&cluster).review(review.as_bytes(), &mut scratch).unwrap().allowed());
}
