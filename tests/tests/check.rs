//! The `check` command of an admission binary, run as a process.
#![cfg(test)]

mod process;

use process::{EXAMPLE, Run, run_in};
use serde_json::{Value, json};

const GOOD: &str = "registry.k8s.io/pause:3.10";
const UNTRUSTED: &str = "docker.io/nginx:1.27";

impl Run {
    fn lines(&self) -> Vec<Value> {
        self.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn each(&self, pointer: &str) -> Value {
        self.lines().iter().map(|line| line.pointer(pointer).cloned().unwrap_or_default()).collect()
    }
}

fn check_in(files: &[(&str, &str)], arguments: &str, input: &str) -> Run {
    run_in(EXAMPLE, &format!("check {arguments}"), files, input)
}

fn check(arguments: &str, input: &str) -> Run {
    check_in(&[], arguments, input)
}

/// Seven lines, and the separator.
fn pod(name: &str, image: &str) -> String {
    let image = json!(image);
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec:\n  containers:\n  - name: c\n    image: {image}\n---\n"
    )
}

fn deployment(replicas: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  replicas: {replicas}\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web}}}}\n    \
         spec: {{containers: [{{name: c, image: '{UNTRUSTED}'}}]}}\n---\n"
    )
}

#[test]
fn text_gives_every_violation_its_place_and_ends_in_a_summary() {
    let pods = pod("a", GOOD) + &pod("b", "nginx");
    let run = check_in(&[("k8s/pods.yaml", &pods), ("k8s/notes.txt", "[")], "k8s k8s/pods.yaml", "");
    assert_eq!(
        (run.status, run.output.as_str(), run.errors.as_str()),
        (
            1,
            "warning: k8s/pods.yaml:9: Pod default/b: pin each image to a version or a digest [pinned-images]\n\
             denied: k8s/pods.yaml:9: Pod default/b: untrusted images: nginx [trusted-registries]\n\
             2 objects checked: 1 passed, 1 denied\n",
            ""
        )
    );
}

#[test]
fn the_status_tells_passed_from_denied_from_not_checked() {
    let unknown = pod("a", GOOD).replace("spec:\n", "spec:\n  hostPid: true\n");
    let repeated = pod("a", GOOD).replace("kind: Pod\n", "kind: Pod\nkind: Pod\n");
    for (arguments, input, status, said) in [
        ("-", pod("a", GOOD), 0, "1 object checked: 1 passed"),
        ("-", pod("a", "registry.k8s.io/pause"), 0, "1 with warnings"),
        ("-", pod("a", UNTRUSTED), 1, "denied: <stdin>:1:"),
        ("-", unknown.clone(), 0, "warning: <stdin>:5: Pod default/a: unknown field \"spec.hostPid\""),
        ("- --strict", unknown, 1, "error: <stdin>:5:"),
        ("- --strict", repeated, 1, "duplicate field \"kind\""),
        ("-", deployment("1"), 0, "matched nothing (--explain says why): no-privileged, pinned-images"),
        ("-", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}".into(), 0, "example.com/v1 Widget"),
        ("-", "# Source: empty.yaml\n---\n".into(), 2, "nothing to check"),
        (".", String::new(), 2, "nothing to check"),
        ("-", "replicas: 3\n".into(), 2, "error: <stdin>:1:"),
        ("-", deployment("1").replace("apps/v1", "extensions/v1beta1"), 2, "removed in Kubernetes 1.16; use apps/v1"),
        ("-", deployment("1").replace("apps/v1", "app/v1"), 2, "has no kind \"Deployment\" in version \"app/v1\""),
        ("-", deployment("1").replace("Deployment", "Deploymnet"), 2, "has no kind \"Deploymnet\""),
        ("- absent.yaml", pod("a", UNTRUSTED), 2, "absent.yaml: cannot be read"),
    ] {
        check(arguments, &input).assert(status, &[said]);
    }
}

#[test]
fn a_wrong_type_or_broken_document_hides_no_other() {
    let input = pod("a", GOOD) + &deployment("\"3\"") + "a: b: c\n---\n" + &pod("b", UNTRUSTED);
    let run = check("- --format json", &input);
    assert_eq!((run.status, run.each("/response/allowed")), (2, json!([true, null, null, false])));
    assert_eq!(run.each("/errors/0/line"), json!([null, 13, 19, null]));
    assert!(run.errors.contains("error: <stdin>:13: Deployment web: spec.replicas"), "{}", run.errors);
}

#[test]
fn checked_objects_are_state_wherever_they_stand_unless_isolated() {
    let fields = "metadata: {name: trusted-registries}, data: {registries: docker.io}";
    for param in [
        format!("{{apiVersion: v1, kind: ConfigMap, {fields}}}"),
        format!("{{apiVersion: v1, kind: \"\\x43onfigMap\", {fields}}}"),
        format!("{{apiVersion: v1, kind: List, items: [{{apiVersion: v1, kind: ConfigMap, {fields}}}]}}"),
    ] {
        let input = pod("a", UNTRUSTED) + &param;
        for (arguments, status) in [("- -n policy", 0), ("- -n policy --isolated", 1), ("- -n other", 1)] {
            assert_eq!(check(arguments, &input).status, status, "{arguments} {param}");
        }
    }
}

#[test]
fn a_later_service_account_shapes_a_pod() {
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}, imagePullSecrets: [{name: key}]}";
    let run = check("- --format json --with-object", &(pod("a", GOOD) + account));
    assert_eq!(run.lines()[0]["object"]["spec"]["imagePullSecrets"], json!([{"name": "key"}]));
}

#[test]
fn an_invalid_binding_is_an_error_in_its_place() {
    let binding = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n\
                   metadata: {name: b}\nspec: {policyName: pinned-images, validationActions: [Denied]}\n";
    let run = check("- --format json", &(pod("a", GOOD) + binding));
    assert_eq!((run.status, run.each("/errors/0/line")), (2, json!([null, 9])));
}

#[test]
fn old_objects_make_updates_and_deletes() {
    let (old, input) = (pod("a", GOOD), pod("a", UNTRUSTED) + &pod("b", GOOD));
    for (arguments, operations, status) in [
        ("- --format json", ["CREATE", "CREATE"], 1),
        ("- --format json --old old.yaml", ["UPDATE", "CREATE"], 1),
        ("- --format json --delete", ["DELETE", "DELETE"], 0),
    ] {
        let run = check_in(&[("old.yaml", &old)], arguments, &input);
        assert_eq!((run.status, run.each("/operation")), (status, json!(operations)), "{arguments}");
    }
}

#[test]
fn pods_of_workloads_are_checked_on_request() {
    let run = check("- --pods -n shop", &deployment("1"));
    assert_eq!(run.status, 1);
    assert!(run.output.starts_with("denied: <stdin>:1: Pod of Deployment shop/web: untrusted"), "{}", run.output);
}

#[test]
fn explain_says_what_became_of_each_policy() {
    let run = check("- --explain -n kube-system", &pod("a", UNTRUSTED));
    for said in [
        "  1 policy skipped: no-privileged (the namespaceSelector does not match)\n",
        "policy pinned-images: matched\n    pass: object.spec",
        "    fail: size(variables.untrusted) == 0\n      gave: untrusted images",
    ] {
        assert!(run.output.contains(said), "{said}: {}", run.output);
    }
    let run = check("- --explain --format json", &deployment("1"));
    assert_eq!(run.each("/explanation/2/reason"), json!(["no rule matches the request"]));
}

#[test]
fn the_order_of_a_long_input_is_kept() {
    let input: String = (0..2000).map(|at| pod(&format!("p{at}"), GOOD)).collect();
    let run = check("- --format json", &input);
    assert_eq!(run.each("/line"), (0..2000).map(|at| at * 8 + 1).collect::<Value>());
}

#[test]
fn users_text_stays_text() {
    let input = pod(&json!("<b>&\"\u{1b}[2J\n::error::100%[x](y):1").to_string(), UNTRUSTED).repeat(2);
    for (format, said) in [
        ("text", "<b>&\"\\u{1b}[2J\n      | ::error::100%[x](y):1"),
        ("json", r#"<b>&\"\u001b[2J\n::error::100%[x](y):1"#),
        ("junit", "&lt;b&gt;&amp;&quot;\\u{1b}[2J&#10;::error::100%"),
        ("junit", r#"<testsuites tests="2" failures="2" errors="0">"#),
        ("sarif", r"100%\\[x\\](y)"),
        ("sarif", r#""uri":"a%2C%20b.yaml""#),
        ("github", "::error file=a%2C b.yaml,line=9,title=trusted-registries::"),
        ("github", "\\u{1b}[2J%0A::error::100%25[x]"),
    ] {
        let run = check_in(&[("a, b.yaml", &input)], &format!(". --format {format}"), "");
        assert!(run.output.contains(said) && !run.output.contains('\u{1b}'), "{format}: {}", run.output);
    }
}

#[test]
fn sarif_is_one_document_with_any_number_of_results() {
    for count in 0..3 {
        let run = check("- --format sarif", &pod("a", UNTRUSTED).repeat(count));
        let log: Value = serde_json::from_str(&run.output).unwrap();
        assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), count);
    }
}

#[test]
fn each_sarif_result_has_a_rule_with_what_code_scanning_requires() {
    let input =
        pod("a", UNTRUSTED) + "apiVersion: v1\nkind: Secret\nkind: Secret\nmetadata: {name: s}\ntypo: 1\n---\n[";
    let log: Value = serde_json::from_str(&check("- --pod-security baseline --format sarif", &input).output).unwrap();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert!(results.len() >= 4, "{results:?}");
    for id in results.iter().map(|result| result["ruleId"].as_str().unwrap()).chain(["PodSecurity"]) {
        assert_eq!(rules.iter().filter(|rule| rule["id"] == id).count(), 1, "{id}");
    }
    for (rule, key) in
        rules.iter().flat_map(|rule| ["shortDescription", "fullDescription", "help"].map(|key| (rule, key)))
    {
        assert!(!rule[key]["text"].as_str().unwrap().is_empty(), "{rule}");
    }
}

#[test]
fn a_secrets_data_is_printed_only_on_request() {
    let secret = |data| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{data}\n");
    for data in [
        "stringData: {key: hunter2000}",
        "stringData: hunter2000",
        "stringData: {key: 20002000}",
        "data: {key: hunter2000!}",
        "data: {key: !!int hunter2000}",
    ] {
        for format in ["text", "json", "junit", "sarif", "github"] {
            let all = check(&format!("- --explain --format {format}"), &secret(data)).all();
            assert!(!all.contains("2000") && !all.contains("aHVudGVy"), "{all}");
        }
    }
    assert!(check("- --with-object", &secret("stringData: {key: hunter2000}")).output.contains("aHVudGVyMjAwMA=="));
}

#[test]
fn a_suite_is_passed_over() {
    let suite = "apiVersion: celadmit.dev/v1\nkind: Suite\ncases: []\n";
    let run = check("-", &(pod("a", GOOD) + suite));
    assert_eq!((run.status, run.output.as_str()), (0, "1 object checked: 1 passed, 0 denied\n"));
    assert_eq!(check("-", suite).status, 2);
}

#[test]
fn only_a_few_policies_are_named_as_not_compiled_in() {
    let head = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy";
    let policies = ["a", "b", "c", "d", "e"].map(|name| format!("{head}\nmetadata: {{name: {name}}}\n---\n"));
    let run = check("-", &policies.concat());
    assert!(run.output.contains("not enforced: a, b, c and 2 more (--verbose names them)\n"), "{}", run.output);
}

#[test]
fn a_version_that_the_crd_does_not_serve_is_an_error() {
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "geese.farm.example"},
        "spec": {
            "group": "farm.example", "scope": "Cluster", "names": {"kind": "Goose", "plural": "geese"},
            "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
        },
    });
    let goose = "apiVersion: farm.example/v2\nkind: Goose\nmetadata: {name: a}\n";
    let run = check_in(&[("crd.json", &crd.to_string())], "--cluster crd.json -", &(pod("a", GOOD) + goose));
    assert_eq!(run.status, 2);
    assert!(run.errors.contains(r#"does not serve "farm.example/v2""#), "{}", run.errors);
}
