//! Kyverno's MutatingPolicy: its course, its generated rules, and what is refused.

use celadmit::Request;
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

use crate::repository::{Repository, Run};

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web}}, \
                   spec: {containers: [{name: app, image: 'app:1', args: [a]}]}}";
const WORKLOADS: &str = "
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'app:1'}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: web, namespace: shop}, spec: {schedule: '@daily',
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}}}}}}
";
const BROKEN: &str = "[JSONPatch{op: 'remove', path: '/spec/hostname'}]";
const SIDECAR: &str =
    "Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: 'init', image: 'init:1'}]}}";

fn label(key: &str, value: &str) -> String {
    format!("[JSONPatch{{op: 'add', path: '/metadata/labels/{key}', value: {value}}}]")
}

/// A policy for Pods alone, with `more` in its spec. An expression that begins with `[` is a JSONPatch.
fn policy(name: &str, expressions: &[&str], more: Value) -> Value {
    let mutation = |text: &&str| match text.starts_with('[') {
        true => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": text}}),
        false => json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": text}}),
    };
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let mut spec = json!({
        "matchConstraints": {"resourceRules": [rule]},
        "autogen": {"podControllers": {"controllers": []}},
        "mutations": Vec::from_iter(expressions.iter().map(mutation)),
    });
    spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"apiVersion": "policies.kyverno.io/v1", "kind": "MutatingPolicy", "metadata": {"name": name}, "spec": spec})
}

fn repository(policies: &[Value], objects: &str) -> Repository {
    let text = Vec::from_iter(policies.iter().map(|policy| format!("{policy:#}"))).join("\n---\n");
    Repository::with(&[("policies.yaml", &format!("---\n{text}")), ("objects.yaml", objects)])
}

fn check(policies: &[Value], objects: &str) -> Run {
    repository(policies, objects).run("check --policies policies.yaml --diff objects.yaml")
}

fn lint(policies: &[Value]) -> Run {
    repository(policies, "").run("lint policies.yaml")
}

/// The webhook's response for a Pod with no defaults.
fn review(policies: &[Value]) -> Value {
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": []}});
    let request = json!({
        "uid": "1", "name": "web", "namespace": "shop", "operation": "CREATE", "userInfo": {}, "object": pod,
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let repository = repository(policies, &review.to_string());
    let input = std::fs::File::open(repository.path().join("objects.yaml")).unwrap();
    let run = Run::of(repository.command("review --mutating --policies policies.yaml").stdin(input));
    run.says(0, &[]).json_lines()[0]["response"].clone()
}

#[test]
fn every_version_binds_itself_and_a_namespaced_policy_keeps_to_its_namespace() {
    for (version, namespace, applies) in [("v1", "", true), ("v1beta1", "shop", true), ("v1alpha1", "other", false)] {
        let mut own = policy("team", &[&label("team", "'a'")], json!({}));
        own["apiVersion"] = format!("policies.kyverno.io/{version}").into();
        if !namespace.is_empty() {
            (own["kind"], own["metadata"]["namespace"]) = ("NamespacedMutatingPolicy".into(), namespace.into());
        }
        let run = check(&[own], POD);
        assert_eq!(run.says(0, &[]).stdout.contains(r#"+ metadata.labels.team: "a""#), applies, "{}", run.stdout);
    }
}

#[test]
fn a_variable_keeps_its_first_value_while_the_object_changes() {
    let more = json!({
        "variables": [{"name": "count", "expression": "string(size(object.metadata.labels))"}],
        "matchConditions": [{"name": "one", "expression": "variables.count == '1'"}],
    });
    let now = label("now", "string(size(object.metadata.labels))");
    check(&[policy("count", &[&label("a", "'a'"), &label("kept", "variables.count"), &now], more)], POD)
        .says(0, &[r#"labels.kept: "1""#, r#"labels.now: "3""#]);
}

#[test]
fn a_variable_can_build_a_patch() {
    let more = json!({"variables": [{"name": "patch", "expression": label("a", "'b'")}]});
    check(&[policy("built", &["[] + variables.patch"], more)], POD).says(0, &[r#"labels.a: "b""#]);
}

#[test]
fn defaults_come_after_the_last_mutation_and_the_stock_plugins_run_again() {
    let seen = label("pull", "object.spec.initContainers[0].?imagePullPolicy.orValue('none')");
    check(&[policy("init", &[SIDECAR, &seen], json!({}))], POD)
        .says(0, &[r#"labels.pull: "none""#, r#"imagePullPolicy: "IfNotPresent""#, "initContainers[0].volumeMounts"]);
}

#[test]
fn the_webhook_leaves_defaults_to_the_api_server() {
    let response = review(&[policy("host", &["Object{spec: Object.spec{hostname: 'h'}}"], json!({}))]);
    // [{"op":"add","path":"/spec/hostname","value":"h"}]
    assert_eq!(response["patch"], "W3sib3AiOiJhZGQiLCJwYXRoIjoiL3NwZWMvaG9zdG5hbWUiLCJ2YWx1ZSI6ImgifV0=");
}

#[test]
fn an_error_denies_in_kyvernos_words() {
    let response = review(&[policy("bad", &["Object{spec: Object.spec{hostname: object.spec.subdomain}}"], json!({}))]);
    let message =
        "Resource: shop/web, Kind: Pod, Errors: [Policy bad: failed to evaluate policy: no such key: subdomain]";
    assert_eq!((&response["status"]["code"], &response["status"]["message"]), (&json!(400), &json!(message)));
}

#[test]
fn an_ignored_error_takes_back_the_whole_policy_and_no_other() {
    let annotation = json!([{"key": "host", "valueExpression": "string(object.spec.hostname)"}]);
    let lost = label("lost", "'x'");
    for broken in [
        policy("a", &[&lost, BROKEN], json!({"failurePolicy": "Ignore"})),
        policy("a", &[&lost], json!({"failurePolicy": "Ignore", "auditAnnotations": annotation})),
    ] {
        check(&[broken, policy("b", &[&label("kept", "'x'")], json!({}))], POD)
            .says(0, &["+ metadata.labels.kept", "failurePolicy: Ignore", "hostname"])
            .lacks("+ metadata.labels.lost");
    }
}

#[test]
fn a_policy_runs_once_after_the_api_servers_own() {
    let append = |text: &str| format!("[JSONPatch{{op: 'add', path: '/spec/containers/0/args/-', value: '{text}'}}]");
    let kyverno = policy("a", &[&append("kyverno")], json!({"reinvocationPolicy": "IfNeeded"}));
    let mut native = policy("z", &[&append("native")], json!({"reinvocationPolicy": "Never"}));
    native["spec"].as_object_mut().unwrap().remove("autogen");
    let version = "admissionregistration.k8s.io/v1";
    (native["apiVersion"], native["kind"]) = (version.into(), "MutatingAdmissionPolicy".into());
    let kind = "MutatingAdmissionPolicyBinding";
    let binding = json!({"apiVersion": version, "kind": kind, "metadata": {"name": "z"}, "spec": {"policyName": "z"}});
    check(&[kyverno, native, binding], POD)
        .says(0, &[r#"args[1]: "native""#, r#"args[2]: "kyverno""#])
        .lacks("args[3]")
        .lacks("conflicting-mutations");
}

#[test]
fn only_server_side_apply_replaces_an_atomic_list() {
    let args = "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', args: ['b']}]}}";
    check(&[policy("args", &[args], json!({}))], POD).says(2, &["atomic-field"]);
    check(&[policy("args", &[args], json!({"evaluation": {"useServerSideApply": true}}))], POD)
        .says(0, &["spec.containers[0].args", r#""b""#]);
}

#[test]
fn generated_rules_nest_an_apply_configuration_in_the_template() {
    let more = json!({"autogen": null, "matchConditions": [{"name": "one", "expression": "size(object.spec.containers) == 1"}]});
    check(&[policy("init", &[SIDECAR], more)], WORKLOADS)
        .says(0, &["+ spec.template.spec.initContainers", "+ spec.jobTemplate.spec.template.spec.initContainers"])
        .lacks("warning");
}

#[test]
fn a_generated_rule_that_comes_out_wrong_draws_one_warning_and_fails_as_in_kyverno() {
    for (expression, warning, error) in [
        (
            "Object{metadata: Object.metadata{labels: {'a': 'b'}}}",
            "this type's name does not spell its path",
            "type mismatch",
        ),
        ("[JSONPatch{op: 'add', path: '/spec/containers/0/tty', value: true}]", "a Pod's paths", "missing path"),
        ("true ? Object{spec: Object.spec{hostname: 'h'}} : Object{}", "for pod controllers", "type mismatch"),
    ] {
        let own = [policy("own", &[expression], json!({"autogen": null}))];
        lint(&own).says(0, &[warning]);
        check(&own, POD).says(0, &["1 mutated", "1 warning (1 kyverno-pitfall)"]);
        check(&own, WORKLOADS).says(1, &[error, "2 denied"]);
    }
}

#[test]
fn an_exception_takes_an_object_out_of_the_policy() {
    let exception = json!({
        "apiVersion": "policies.kyverno.io/v1", "kind": "PolicyException", "metadata": {"name": "web", "namespace": "shop"},
        "spec": {
            "policyRefs": [{"kind": "MutatingPolicy", "name": "team"}],
            "matchConditions": [{"name": "web", "expression": "object.metadata.name == 'web'"}],
        },
    });
    let policies = [policy("team", &[&label("team", "'a'")], json!({})), exception];
    check(&policies, POD).says(0, &["an exception"]).lacks("labels.team");
    check(&policies, &POD.replace("name: web", "name: api")).says(0, &["+ metadata.labels.team"]);
}

#[test]
fn an_explanation_counts_generated_rules_as_their_policy() {
    let repository = repository(&[policy("init", &[SIDECAR], json!({"autogen": null}))], POD);
    let run = repository.run("check --policies policies.yaml --explain=init objects.yaml");
    assert_eq!(run.says(0, &[]).stdout.matches(SIDECAR).count(), 1, "{}", run.stdout);
}

#[test]
fn what_changes_existing_objects_is_refused_by_name() {
    for (more, field) in [
        (json!({"evaluation": {"mutateExisting": {"enabled": true}}}), "`evaluation.mutateExisting`"),
        (json!({"targetMatchConstraints": {"resourceRules": [{}]}}), "`targetMatchConstraints`"),
        (json!({"targetMatchConstraints": {"expression": "{}"}}), "`targetMatchConstraints`"),
        (json!({"targetMatchConditions": [{"name": "a", "expression": "true"}]}), "`targetMatchConditions`"),
    ] {
        check(&[policy("old", &[SIDECAR], more)], POD).says(2, &[field, "leave the policy to Kyverno"]);
    }
    check(&[policy("new", &[SIDECAR], json!({"evaluation": {"mutateExisting": {"enabled": false}}}))], POD)
        .says(0, &["1 mutated"]);
}

#[test]
fn a_mutation_that_kyverno_leaves_out_draws_a_warning() {
    let mutations = json!([{"patchType": "JSONPatch", "applyConfiguration": {"expression": SIDECAR}}]);
    let own = [policy("mixed", &[], json!({"mutations": mutations}))];
    lint(&own).says(0, &["Kyverno leaves this mutation out"]);
    check(&own, POD).says(0, &[]).lacks("1 mutated");
}

#[test]
fn a_placeholder_that_a_filter_takes_out_is_no_mistake() {
    let patch =
        "[JSONPatch{op: 'test', path: '/', value: null}, JSONPatch{op: 'add', path: '/spec/hostname', value: 'h'}]";
    check(&[policy("host", &[&format!("{patch}.filter(p, p.op != 'test')")], json!({}))], POD).says(0, &["1 mutated"]);
    lint(&[policy("host", &[&format!("{patch}.filter(p, p.op != 'add')")], json!({}))]).says(1, &["unknown-field"]);
}

#[test]
fn from_rust_the_result_is_decoded_as_the_api_server_does() {
    let set = |expression: &str| {
        let text = policy("own", &[expression], json!({})).to_string();
        let options = Options { allow: vec!["unknown-field".into(), "type-mismatch".into()], ..Options::default() };
        driver::load(&[Input::Inline { name: "policy.json".into(), text }], &options).1.unwrap()
    };
    let spec = json!({"containers": [{"name": "app", "image": "app:1"}]});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    let request = Request::create(&pod);

    let mutated: Value = set(SIDECAR).mutate(&request).unwrap().object().unwrap();
    assert_eq!(mutated["spec"]["initContainers"][0]["imagePullPolicy"], "IfNotPresent");
    assert!(set(SIDECAR).admit(&request).unwrap().object["spec"]["initContainers"][0]["volumeMounts"].is_array());

    let unknown = set("[JSONPatch{op: 'add', path: '/spec/colour', value: 'red'}]").mutate(&request).unwrap();
    assert!(unknown.allowed() && !unknown.is_changed());
    let mistyped = set("[JSONPatch{op: 'add', path: '/spec/hostname', value: 1}]").mutate(&request).unwrap();
    assert_eq!(mistyped.code(), 500);
    assert_eq!(set(BROKEN).mutate(&request).unwrap().into_result().unwrap_err().code(), 400);
}
