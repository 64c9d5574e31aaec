//! `check --pods`, and the ReplicaSet or Job between a workload and its Pod.

use serde_json::{Value, json};

use crate::apply::policy;
use crate::repository::{Repository, Run};

const CRON_JOB: &str = "apiVersion: batch/v1
kind: CronJob
metadata: {name: c}
spec:
  schedule: '1 * * * *'
  jobTemplate:
    metadata: {labels: {team: a}}
    spec:
      backoffLimit: 9
      template:
        spec:
          restartPolicy: Never
          containers: [{name: c, image: bad}]
";
const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {own: a}, annotations: {note: b}}
spec:
  replicas: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      hostPID: true
      containers: [{name: c, image: bad}]
";

fn check(policies: &str, manifest: &str, flags: &str) -> Run {
    Repository::with(&[("policy.yaml", policies), ("in.yaml", manifest)])
        .run(&format!("check --policies policy.yaml in.yaml {flags}"))
}

fn each(run: &Run, key: &str) -> Value {
    run.json_lines().iter().map(|line| line[key].clone()).collect()
}

#[test]
fn the_job_and_the_pod_of_a_cron_job_are_judged_at_their_lines() {
    let policies = policy("retries", "jobs", "object.spec.backoffLimit < 3")
        + &policy("images", "pods", "object.spec.containers.all(c, c.image != 'bad')");
    check(&policies, CRON_JOB, "--pods")
        .says(1, &["in.yaml:9: Job of CronJob default/c: broken", "in.yaml:13: Pod of CronJob default/c: broken"]);
    let run = check(&policies, CRON_JOB, "--pods --format json");
    assert_eq!(each(&run, "workload"), json!([null, "CronJob default/c", "CronJob default/c"]));
}

#[test]
fn a_replica_set_has_the_labels_of_the_template() {
    check(
        &policy("own", "deployments, replicasets", "object.metadata.labels.all(key, key != 'app')"),
        DEPLOYMENT,
        "--pods",
    )
    .says(1, &["in.yaml:9: ReplicaSet of Deployment default/web: broken", "3 objects checked: 2 passed"]);
}

#[test]
fn each_object_is_made_from_its_admitted_owner() {
    let objects = |manifest| {
        each(&check(&policy("p", "secrets", "true"), manifest, "--pods --with-object --format json"), "object")
    };
    let (web, cron) = (objects(DEPLOYMENT), objects(CRON_JOB));
    for chain in [&web, &cron] {
        for made in [1, 2] {
            let (reference, owner) = (&chain[made]["metadata"]["ownerReferences"][0], &chain[made - 1]);
            assert_eq!((&reference["kind"], &reference["uid"]), (&owner["kind"], &owner["metadata"]["uid"]));
        }
    }
    let hash = web[2]["metadata"]["labels"]["pod-template-hash"].as_str().unwrap();
    assert_eq!(web[1]["metadata"]["name"], format!("web-{hash}"));
    assert_eq!(web[1]["spec"]["selector"]["matchLabels"], json!({"app": "web", "pod-template-hash": hash}));
    let annotations = json!({
        "note": "b", "deployment.kubernetes.io/revision": "1",
        "deployment.kubernetes.io/desired-replicas": "5", "deployment.kubernetes.io/max-replicas": "7",
    });
    assert_eq!(web[1]["metadata"]["annotations"], annotations);
    assert_eq!(cron[1]["metadata"]["labels"], json!({"team": "a"}));
    assert_eq!(cron[2]["metadata"]["labels"]["batch.kubernetes.io/controller-uid"], cron[1]["metadata"]["uid"]);
}

#[test]
fn a_replica_set_does_not_repeat_its_deployment() {
    let both = policy("few", "deployments, replicasets", "object.spec.replicas < 3");
    for flags in ["", "--pod-security baseline"] {
        let run = check(&both, DEPLOYMENT, &format!("--pods --format json {flags}"));
        assert_eq!((run.status, each(&run, "kind")), (1, json!(["Deployment", "Pod"])));
    }
    let run = check(&(both + &policy("never", "replicasets", "false")), DEPLOYMENT, "--pods");
    assert_eq!(run.says(1, &["[never]"]).stdout.matches("[few]").count(), 1);
}

#[test]
fn pods_are_suggested_only_where_a_policy_would_be_missed() {
    for (resources, manifest, flags, is_suggested) in [
        ("pods", DEPLOYMENT, "", true),
        ("replicasets", DEPLOYMENT, "", true),
        ("jobs", CRON_JOB, "", true),
        ("pods, deployments", CRON_JOB, "", true),
        ("pods, deployments", DEPLOYMENT, "", false),
        ("'*'", DEPLOYMENT, "", false),
        ("pods/status", DEPLOYMENT, "", false),
        ("pods", DEPLOYMENT, "--pods", false),
    ] {
        let run = check(&policy("p", resources, "true"), manifest, flags);
        assert_eq!(run.says(0, &[]).stdout.contains("(add --pods)"), is_suggested, "{resources} {flags}");
    }
}

#[test]
fn pods_are_not_suggested_for_a_policy_that_does_not_run() {
    let bound = policy("p", "pods", "true");
    let unbound = bound.split("---").next().unwrap();
    check(unbound, DEPLOYMENT, "").says(0, &["--bind-unbound"]).lacks("(add --pods)");
    check(unbound, DEPLOYMENT, "--bind-unbound").says(0, &["(add --pods)"]);
}
