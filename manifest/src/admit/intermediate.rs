//! The ReplicaSet or Job that stands between a workload and its Pods.

use serde_json::{Value, json};

use super::edit::{copy, set, text, within};
use super::workload::{SCHEDULED_MINUTE, controller_reference, template_hash};

/// The longest name of a ReplicaSet.
const MAX_NAME: usize = 253;
/// [`SCHEDULED_MINUTE`] as a time.
const SCHEDULED_TIME: &str = "2027-01-15T08:00:00Z";
/// The annotations of a Deployment that its controller neither copies nor sets on a first ReplicaSet.
const NOT_COPIED: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision-history",
    "deprecated.deployment.rollback.to",
];

/// The manifest of the ReplicaSet that an admitted Deployment would create, or of the Job that a CronJob would. `None` for
/// any other kind. Once that is [admitted](super::Admitter::admit_value) in turn, [`pod_of`](super::pod_of) gives its Pod.
///
/// Hashes and times have the right form, but not the values that a cluster would choose.
pub fn intermediate_of(workload: &Value) -> Option<Value> {
    let (api_version, kind) = (text(&workload["apiVersion"]), text(&workload["kind"]));
    let (made_kind, mut metadata, spec) = match (api_version, kind) {
        ("apps/v1", "Deployment") => replica_set(workload)?,
        ("batch/v1", "CronJob") => job(workload)?,
        _ => return None,
    };
    let [name, uid] = ["name", "uid"].map(|key| text(&workload["metadata"][key]));
    copy(&mut metadata, "namespace", &workload["metadata"]);
    set(&mut metadata, "ownerReferences", vec![controller_reference(api_version, kind, name, uid)]);
    Some(json!({"apiVersion": api_version, "kind": made_kind, "metadata": metadata, "spec": spec}))
}

/// A kind, with the metadata and the spec of an object.
type Made = (&'static str, Value, Value);

fn replica_set(deployment: &Value) -> Option<Made> {
    let (own, hash) = (&deployment["spec"], template_hash(deployment));
    own["template"]["spec"].as_object()?;
    let mut spec = json!({});
    for field in ["replicas", "minReadySeconds", "selector", "template"] {
        copy(&mut spec, field, own);
    }
    let label = |labels: &mut Value| set(labels, "pod-template-hash", hash.as_str());
    within(&mut spec, "selector", |selector| within(selector, "matchLabels", label));
    within(&mut spec, "template", |template| within(template, "metadata", |it| within(it, "labels", label)));

    let mut annotations = deployment["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.retain(|key, _| !NOT_COPIED.contains(&key.as_str()));
    let replicas = own["replicas"].as_i64().unwrap_or(1);
    let most = replicas.saturating_add(surge(&own["strategy"]["rollingUpdate"]["maxSurge"], replicas));
    for (key, number) in [("revision", 1), ("desired-replicas", replicas), ("max-replicas", most)] {
        annotations.insert(format!("deployment.kubernetes.io/{key}"), number.to_string().into());
    }
    let name = text(&deployment["metadata"]["name"]);
    let prefix = name[..name.floor_char_boundary(MAX_NAME - 1 - hash.len())].trim_end_matches('.');
    let labels = &spec["template"]["metadata"]["labels"];
    let metadata = json!({"name": format!("{prefix}-{hash}"), "labels": labels, "annotations": annotations});
    Some(("ReplicaSet", metadata, spec))
}

/// A percentage is rounded up.
fn surge(max_surge: &Value, replicas: i64) -> i64 {
    match text(max_surge).strip_suffix('%').and_then(|digits| digits.parse::<i64>().ok()) {
        Some(percent) => percent.saturating_mul(replicas).saturating_add(99) / 100,
        None => max_surge.as_i64().unwrap_or(0),
    }
}

fn job(cron_job: &Value) -> Option<Made> {
    let template = &cron_job["spec"]["jobTemplate"];
    template["spec"]["template"]["spec"].as_object()?;
    let mut metadata = json!({"name": format!("{}-{SCHEDULED_MINUTE}", text(&cron_job["metadata"]["name"]))});
    for field in ["labels", "annotations"] {
        copy(&mut metadata, field, &template["metadata"]);
    }
    within(&mut metadata, "annotations", |annotations| {
        set(annotations, "batch.kubernetes.io/cronjob-scheduled-timestamp", SCHEDULED_TIME);
    });
    Some(("Job", metadata, template["spec"].clone()))
}
