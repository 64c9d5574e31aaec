//! `celadmit impact`.

use std::fs::File;

use serde_json::json;

use crate::repository::{Repository, Run};
use crate::samples::{PINNED, document, pinned, pod, policy, yaml};

const IMPACT: &str = "impact --before old --policies new apps";

fn changing(old: &str, new: &str) -> Repository {
    let manifests = pod("latest", "a:latest") + &pod("dev", "a:dev") + &pod("fine", "a:1");
    Repository::with(&[("old/all.yaml", old), ("new/all.yaml", new), ("apps/all.yaml", &manifests)])
}

fn no_tag(name: &str, tag: &str, message: &str) -> String {
    policy(name, "pods", &["Deny"], json!([{"expression": PINNED.replace("latest", tag), "message": message}]))
}

#[test]
fn it_shows_what_is_newly_denied_and_what_newly_passes() {
    let repository = changing(&pinned("Deny"), &no_tag("pinned", "dev", "no dev images"));
    let texts = [
        "newly passes: apps/all.yaml:2: Pod default/latest: pin each image [pinned]",
        "newly denied: apps/all.yaml:4: Pod default/dev: no dev images [pinned]",
        "impact: 1 newly denied, 1 newly passing, 1 unchanged\n",
    ];
    repository.run(IMPACT).says(1, &texts).lacks("default/fine");
    let lines = repository.run(&format!("{IMPACT} --format json")).json_lines();
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["change"])), ["newly-passes", "newly-denied"]);
    assert_eq!(lines[1]["findings"][0]["after"]["fields"], json!(["spec.containers[0].image"]));
    let input = File::open(repository.path().join("apps/all.yaml")).unwrap();
    Run::of(repository.command(&IMPACT.replace("apps", "-")).stdin(input)).says(1, &texts[2..]);
}

#[test]
fn each_change_of_a_policy_has_its_outcome() {
    let also = no_tag("other", "test", "no test images").replace("endsWith(':test')", "contains('test')");
    for (old, new, status, text) in [
        (pinned("Deny"), pinned("Deny"), 0, "0 newly denied, 0 newly passing, 3 unchanged"),
        (pinned("Warn"), pinned("Deny"), 1, "newly denied (was Warn, now Deny)"),
        (pinned("Deny"), pinned("Audit"), 0, "newly passes (was Deny, now Audit)"),
        (pinned("Audit"), pinned("Warn"), 0, "newly warned (was Audit, now Warn)"),
        (pinned("Deny"), no_tag("pinned", "latest", "other words"), 0, "1 with only other messages"),
        (pinned("Deny"), no_tag("renamed", "latest", "pin each image"), 0, "3 unchanged"),
        (pinned("Deny"), pinned("Deny") + &also, 1, "1 denied already and for a new reason"),
        (pinned("Deny") + &also, pinned("Deny"), 0, "no longer a reason"),
    ] {
        changing(&old, &new).run(IMPACT).says(status, &[text]);
    }
}

#[test]
fn changed_params_and_bindings_show_even_when_they_lie_among_the_manifests() {
    let with = |tag: &str, action: &str| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
        let expression = "object.spec.containers.all(c, !c.image.endsWith(params.data.tag))";
        let spec = json!({
            "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": expression, "message": "bad tag"}],
        });
        let reference = json!({"name": "tags", "namespace": "default", "parameterNotFoundAction": "Deny"});
        let binding = json!({"policyName": "tags", "validationActions": [action], "paramRef": reference});
        let metadata = json!({"name": "tags", "namespace": "default"});
        document("ValidatingAdmissionPolicy", "tags", spec)
            + &document("ValidatingAdmissionPolicyBinding", "tags", binding)
            + &yaml(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"tag": tag}}))
    };
    for (old, text) in [(with("latest", "Deny"), "1 newly denied, 1 newly passing"), (with("dev", "Warn"), "was Warn")]
    {
        let repository = changing(&old, &with("dev", "Deny"));
        for paths in ["apps", "apps new", "."] {
            repository.run(&IMPACT.replace("apps", paths)).says(1, &[text]);
        }
    }
}

#[test]
fn it_tells_when_an_object_is_mutated_differently() {
    let labelling = |team: &str| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
        let expression = format!("Object{{metadata: Object.metadata{{labels: {{'team': '{team}'}}}}}}");
        let mutation = json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}});
        let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "reinvocationPolicy": "Never", "mutations": [mutation]});
        let binding = document("MutatingAdmissionPolicyBinding", "team", json!({"policyName": "team"}));
        (document("MutatingAdmissionPolicy", "team", spec) + &binding).replace("k8s.io/v1", "k8s.io/v1beta1")
    };
    changing(&labelling("red"), &labelling("blue"))
        .run(IMPACT)
        .says(0, &["3 mutated differently", "  now: + metadata.labels", "blue"]);
    changing(&labelling("red"), &labelling("red")).run(IMPACT).says(0, &["3 unchanged"]);
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let repository = changing(&pinned("Deny"), &pinned("Deny"));
    repository.run(&format!("{IMPACT} --baseline b.yaml")).says(2, &["--baseline is an option of check"]);
    repository.run(&format!("{IMPACT} --format sarif")).says(2, &["text and json"]);
    repository.write("apps/broken.yaml", "apiVersion: v1\nkind: Pod\nspec: [\n");
    repository.run(IMPACT).says(2, &["error: apps/broken.yaml", "1 not compared"]);
    repository.write("old/all.yaml", pinned("Deny").replace("endsWith", "endWith"));
    repository.run(IMPACT).says(2, &["in the policies of --before"]);
}

#[test]
fn it_takes_the_options_of_check_from_the_configuration() {
    let repository = changing(&pinned("Warn"), &pinned("Deny"));
    let check = "{paths: [apps], baseline: missing.yaml, format: github, diff: true}";
    repository.write(
        "celadmit.yaml",
        format!("apiVersion: celadmit.dev/v1\nkind: Configuration\npolicies: [new]\ncheck: {check}\n"),
    );
    repository.run("impact --before old").says(1, &["1 newly denied"]);
}
