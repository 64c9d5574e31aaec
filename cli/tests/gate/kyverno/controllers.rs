//! The rules that Kyverno generates for pod controllers.

use super::loading::{NO_HOST_PID, PODS, codes, lint, policy};
use crate::repository::{Repository, Run};

const KINDS: [&str; 8] =
    ["Pod", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet", "Job", "CronJob", "ReplicationController"];

/// Its Pods break the policies here, on line 7.
fn workload(kind: &str) -> String {
    let pod = "\n  {hostPID: true, restartPolicy: Always, containers: [{name: c, image: i}]}";
    let template = format!("template: {{metadata: {{labels: {{app: a}}}}, spec:{pod}}}");
    let of_job = template.replace("Always", "Never");
    let (api_version, spec) = match kind {
        "Pod" => ("v1", pod.to_owned()),
        "ReplicationController" => ("v1", format!("{{{template}}}")),
        "Job" => ("batch/v1", format!("{{{of_job}}}")),
        "CronJob" => ("batch/v1", format!("{{schedule: '1 * * * *', jobTemplate: {{spec: {{{of_job}}}}}}}")),
        _ => ("apps/v1", format!("{{selector: {{matchLabels: {{app: a}}}}, {template}}}")),
    };
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: w\n  namespace: shop\nspec: {spec}\n")
}

fn check(policies: &str, manifests: &str, flags: &str) -> Run {
    Repository::with(&[("p.yaml", policies), ("in.yaml", manifests)])
        .run(&format!("check --policies p.yaml in.yaml {flags}"))
}

fn denied(policies: &str) -> Vec<&'static str> {
    let run = check(policies, &KINDS.map(workload).join("---\n"), "");
    let is_denied = |kind: &&str| {
        run.stdout.lines().any(|line| line.contains(&format!(" {kind} shop/w")) && line.contains("broken"))
    };
    KINDS.into_iter().filter(is_denied).collect()
}

fn validating(expression: &str) -> String {
    policy(PODS, &["validations:", "- expression: |-", &format!("    {expression}")])
}

#[test]
fn they_are_for_the_listed_controllers_or_for_six() {
    let listing = |list| policy(PODS, &[NO_HOST_PID, &format!("autogen: {{podControllers: {{controllers: {list}}}}}")]);
    assert_eq!(denied(&policy(PODS, &[NO_HOST_PID])), KINDS[..7]);
    assert_eq!(denied(&listing("null")), KINDS[..7]);
    assert_eq!(denied(&listing("[cronjobs, deployments]")), ["Pod", "Deployment", "CronJob"]);
    for list in ["[]", "[none]", "[Deployment]"] {
        assert_eq!(denied(&listing(list)), ["Pod"], "{list}");
    }
    lint(&listing("[Deployment]")).says(0, &["no rule for `Deployment`", "did you mean `deployments`?"]);
}

#[test]
fn only_a_policy_for_all_pods_and_nothing_else_gets_them() {
    let plain = policy(PODS, &[NO_HOST_PID]);
    let beside = |field: &str| plain.replace("{resourceRules", &format!("{{{field}, resourceRules"));
    for text in [
        plain.replace("[pods]", "[pods, pods/status]"),
        plain.replace("[v1]", "['*']"),
        plain.replace("[pods]", "[pods], resourceNames: [w]"),
        policy(&format!("{PODS}, {PODS}"), &[NO_HOST_PID]),
        beside("objectSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}"),
        beside(&format!("excludeResourceRules: [{}]", PODS.replace("CREATE", "UPDATE"))),
    ] {
        assert_eq!(denied(&text), ["Pod"], "{text}");
        let asking = format!("{text}  autogen: {{podControllers: {{controllers: [jobs]}}}}\n");
        lint(&asking).says(0, &["generates no rules for pod controllers"]);
    }
    assert_eq!(denied(&beside("objectSelector: {matchLabels: {}}")), KINDS[..7]);
    assert_eq!(denied(&beside("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: bank}}")), [""; 0]);
}

#[test]
fn text_is_replaced_in_messages_too_but_for_the_namespace() {
    let message = "message: 'object.spec, oldObject.metadata.namespaces, object.metadata.namespace, Object.spec'";
    let text = policy(PODS, &[&NO_HOST_PID.replace("message: broken", message)]);
    let expected = "object.spec.template.spec, oldObject.spec.template.metadata.namespaces, object.metadata.namespace, \
                    Object.spec";
    check(&text, &workload("Job"), "").says(1, &[expected]);
}

#[test]
fn evidence_names_the_workloads_own_field() {
    let text = policy(PODS, &[NO_HOST_PID]);
    check(&text, &workload("CronJob"), "--format json").says(1, &["\"spec.jobTemplate.spec.template.spec.hostPID\""]);
    check(&text, &workload("Deployment"), "--explain").says(1, &["in.yaml:7:", "p.yaml:5"]);
}

#[test]
fn a_mistake_is_told_once_where_it_was_written() {
    for (expression, code, at) in [
        ("has(object.spec.hostPID) || object.spec.hostPid", "unknown-field", "hostPid"),
        ("has(object.spec.hostPID) || object.spec.hostIPC", "unguarded-read", "hostIPC"),
        ("has(object.spec.hostPID) || nothing", "type", "nothing"),
        ("has(object.spec.hostPID) || true", "never-fails", "has"),
        ("has(object.spec.hostPID) || object.?spec.?hostIPC.orValue(false)", "kyverno-pitfall", "object.?"),
        ("has(object.spec.hostPID) || has(object['spec'].hostIPC)", "kyverno-pitfall", "has(object["),
        ("has(object.spec.hostPID) || object.?metadata.?labels.hasValue()", "kyverno-pitfall", "object.?"),
        ("has(object.spec.hostPID) || has(object.metadata.ownerReferences)", "kyverno-pitfall", "has(object.m"),
        ("has(object.spec.hostPID) || object.metadata.?namespace.hasValue()", "kyverno-pitfall", "object.m"),
        ("has(object.spec.hostPID) || [object].all(o, has(o.spec.hostIPC))", "kyverno-pitfall", "hostIPC"),
    ] {
        let run = lint(&validating(expression));
        assert_eq!(codes(&run), [code], "{expression}: {}", run.stdout);
        let found = &run.json_lines()[0];
        assert_eq!([&found["line"], &found["column"]], [7, 7 + expression.find(at).unwrap()], "{expression}");
    }
}

#[test]
fn what_is_right_for_the_controllers_draws_nothing() {
    for expression in [
        "object.metadata.namespace != 'a' && object.metadata.?labels.hasValue()",
        "object.?metadata.?name.orValue('') != 'a'",
        "object.kind != 'Job' || has(object.spec.activeDeadlineSeconds)",
    ] {
        assert_eq!(codes(&lint(&validating(expression))), [""; 0], "{expression}");
    }
    let without =
        validating("!object.?spec.?hostIPC.orValue(false)") + "  autogen: {podControllers: {controllers: []}}\n";
    assert_eq!(codes(&lint(&without)), [""; 0]);
}
